/* What an installation holds. */
#include "config.h"
#include "tests/cc/building.h"

static const char *const tools[] = {"kiln-cc", "kiln-info", "kiln-jit"};

/* Fails unless the first group of each match in one text is in the other. Gives their number. */
static int assert_all_named(const char *pattern, const char *text, const char *other,
                            const char *others_name)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); count++) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        ck_assert_msg(strstr(other, name), "%s does not mention %s", others_name, name);
        g_match_info_next(match, NULL);
    }
    return count;
}

START_TEST(a_moved_tool_gives_its_help_and_version)
{
    const char *root = move_installation();
    const char *tool = test_format("%s" BINDIR "/%s", root, tools[_i]);
    const char *help = TEST_RUN_OK(tool, "--help").out;
    ASSERT_CONTAINS(help, test_format("Usage: %s ", tools[_i]));
    ASSERT_CONTAINS(TEST_RUN_OK(tool, "--version").out, PACKAGE_VERSION);
}
END_TEST

START_TEST(every_option_is_in_the_man_page_and_the_manual)
{
    require_program("help2man", "help2man");
    require_program("groff", "groff-base");
    static const char option[] = "^ +(--(?!help|version)[a-z-]+)";
    const char *help =
        TEST_RUN_OK(test_format("%s/%s", INSTALLED(BINDIR), tools[_i]), "--help").out;
    test_result page = TEST_RUN_OK("groff", "-man", "-Tascii", "-P-cbu", "-ww",
                                   test_format("%s/man1/%s.1", INSTALLED(MANDIR), tools[_i]));
    ck_assert_str_eq(page.err, "");
    ASSERT_CONTAINS(page.out, "EXIT STATUS");
    ck_assert_int_ge(assert_all_named(option, help, page.out, "the man page"), 2);
    assert_all_named(option, help, test_read_file(INSTALLED(DOCDIR "/docs/tools.md"), NULL),
                     "docs/tools.md");
}
END_TEST

START_TEST(the_manual_gives_the_licence_of_every_library_in_use)
{
    const char *needs =
        TEST_RUN_OK("readelf", "--dynamic", INSTALLED(LIBDIR "/libkiln.so"),
                    INSTALLED(LIBDIR "/kiln/kiln-worker"),
                    INSTALLED(LIBDIR "/kiln/kiln-cc-plugin.so"), INSTALLED(BINDIR "/kiln-cc"),
                    INSTALLED(BINDIR "/kiln-info"), INSTALLED(BINDIR "/kiln-jit"))
            .out;
    const char *page = test_read_file(INSTALLED(DOCDIR "/docs/installing.md"), NULL);
    const char *licences = strstr(page, "## Other projects");
    ck_assert_ptr_nonnull(licences);
    ck_assert_int_gt(assert_all_named("NEEDED.*\\[(lib(?!kiln)[A-Za-z_+]+)", needs, licences,
                                      "docs/installing.md"),
                     6);
}
END_TEST

START_TEST(nothing_leads_back_to_the_build_tree)
{
    const char *root = INSTALLED("");
    const char *links = TEST_RUN_OK("find", root, "-lname", "/*", "-o", "-name", "*.la").out;
    ck_assert_str_eq(links, "");
    test_result texts = TEST_RUN("grep", "-rlIF", "-e", test_build_path(""), root);
    ck_assert_str_eq(texts.out, "");
    const char *paths = TEST_RUN_OK("readelf", "--dynamic", INSTALLED(BINDIR "/kiln-info")).out;
    ASSERT_CONTAINS(paths, "path: [$ORIGIN/");
}
END_TEST

TEST_SUITE(files)
{
    tcase_add_loop_test(tests, a_moved_tool_gives_its_help_and_version, 0, G_N_ELEMENTS(tools));
    tcase_add_loop_test(tests, every_option_is_in_the_man_page_and_the_manual, 0,
                        G_N_ELEMENTS(tools));
    tcase_add_test(tests, the_manual_gives_the_licence_of_every_library_in_use);
    tcase_add_test(tests, nothing_leads_back_to_the_build_tree);
}
