/* Holds the table against what LLVM does, and the manual against the table. */
#include "arch/arch.h"
#include "tests/support/support.h"

#include <glib.h>

static void assert_same_processors(const char *triple, const char *pattern)
{
    test_result help = TEST_RUN(test_llvm_tool("llc"), "-mtriple", triple, "-mcpu=help");
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, help.err, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        ck_assert_msg(kiln_processor_find(name), "the table lacks %s", name);
        g_hash_table_add(known, name);
    }
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (g_str_equal(row->triple, triple) && !g_str_equal(row->name, "cpu"))
            ck_assert_msg(g_hash_table_contains(known, row->name), "LLVM lacks %s", row->name);
    }
}

START_TEST(table_lists_the_processors_that_llvm_knows)
{
    assert_same_processors("nvptx64-nvidia-cuda", "^ +(sm_\\S+) +- Select the");
    assert_same_processors("amdgcn-amd-amdhsa", "^ +(gfx\\S+) +- Select the");
    assert_same_processors("x86_64-unknown-linux-gnu", "^ +(x86-64\\S*) +- Select the");
}
END_TEST

static test_result compile(const kiln_processor *row, const char *features, const char *path)
{
    return TEST_RUN(test_llvm_tool("llc"), "-O0", "-mtriple", row->triple, "-mcpu", row->name,
                    test_format("-mattr=%s", features), path, "-o", "-");
}

START_TEST(ptx_versions_are_the_oldest_that_llvm_allows_from_6_3)
{
    const char *path = test_write_file("empty.ll", "");
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (row->family != KILN_FAMILY_NVIDIA)
            continue;
        const char *floor = row->version < 75 ? "+ptx63" : "";
        ASSERT_CONTAINS(compile(row, floor, path).out,
                        test_format(".version %u.%u\n.target %s\n", row->ptx_version / 10,
                                    row->ptx_version % 10, row->name));
    }
}
END_TEST

/* On gfx125x the back end knows features that a target id may not name. Starting clang for every
 * processor would be slow, so it is asked only where the back end and the table differ. */
static bool has_feature(const kiln_processor *row, const char *assembly, const char *feature,
                        bool in_table)
{
    if (!strstr(assembly, feature))
        return false;
    return in_table ||
           TEST_RUN(test_llvm_tool("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib",
                    test_format("-mcpu=%s%s", row->name, feature), "-E", "-xc", "/dev/null")
                   .status == 0;
}

/* LLVM names the limit that this kernel breaks, and drops features that a processor lacks. */
START_TEST(amd_features_wave_sizes_and_local_memory_agree_with_llvm)
{
    const char *path =
        test_write_file("greedy.ll", "@lds = addrspace(3) global [1000000 x i8] undef\n"
                                     "define amdgpu_kernel void @greedy() {\n"
                                     "  store volatile i8 0, ptr addrspace(3) @lds\n"
                                     "  ret void\n"
                                     "}\n");
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (row->family != KILN_FAMILY_AMD)
            continue;
        test_result result = compile(row, "+sramecc,+xnack", path);
        ck_assert_msg(has_feature(row, result.out, ":sramecc+", row->has_sramecc) ==
                          row->has_sramecc,
                      "%s", row->name);
        ck_assert_msg(has_feature(row, result.out, ":xnack+", row->has_xnack) == row->has_xnack,
                      "%s", row->name);
        ASSERT_CONTAINS(result.out, test_format(".wavefront_size: %u\n", row->subgroup_size));
        ASSERT_CONTAINS(result.err, test_format("exceeds limit (%u)", row->max_local_bytes));
    }
}
END_TEST

START_TEST(feature_strings_are_in_llvms_form)
{
    static const char *const cases[][2] = {
        {"sm_86", "+ptx71"},
        {"gfx908", ""},
        {"gfx908:xnack+", "+xnack"},
        {"gfx90a:xnack-:sramecc+", "+sramecc,-xnack"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        kiln_arch arch;
        kiln_arch_error error;
        ck_assert(kiln_arch_parse(cases[i][0], &arch, &error));
        kiln_arch_name features = kiln_arch_features(&arch);
        ck_assert_str_eq(features.text, cases[i][1]);
    }
}
END_TEST

static char *describe(const kiln_processor *row)
{
    if (row->family == KILN_FAMILY_SPIRV)
        return g_strdup("| 1 | the device's | the device's | | |");
    const char *features = row->has_sramecc ? "sramecc, xnack " : (row->has_xnack ? "xnack " : "");
    return g_strdup_printf("| %u | %u | %u | %s| %s%s|", row->subgroup_size, row->max_group_size,
                           row->max_local_bytes / 1024, features, row->generic ? row->generic : "",
                           row->generic ? " " : "");
}

/* A Markdown table, in which neighbours that are alike share a line. */
static const char *support_list(bool supported)
{
    g_autoptr(GString) text = g_string_new(
        "| Architectures | Sub-group | Group size | Local KiB | Features | Generic target |\n"
        "|---|---|---|---|---|---|\n");
    g_autofree char *open_line = NULL;
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (row->supported != supported)
            continue;
        char *facts = describe(row);
        if (open_line && !g_str_equal(facts, open_line))
            g_string_append_printf(text, " %s\n", open_line);
        g_string_append_printf(text, "%s `%s`", g_strcmp0(facts, open_line) ? "|" : "", row->name);
        g_free(open_line);
        open_line = facts;
    }
    return test_format("\n\n%s %s\n\n", text->str, open_line);
}

START_TEST(manual_lists_what_the_table_holds)
{
    const char *manual = test_read_file(test_source_path("docs/architectures.md"), NULL);
    ASSERT_CONTAINS(manual, test_format("### Supported%s", support_list(true)));
    ASSERT_CONTAINS(manual, test_format("### Unsupported%s", support_list(false)));
}
END_TEST

TEST_SUITE(table)
{
    tcase_add_test(tests, table_lists_the_processors_that_llvm_knows);
    tcase_add_test(tests, ptx_versions_are_the_oldest_that_llvm_allows_from_6_3);
    tcase_add_test(tests, amd_features_wave_sizes_and_local_memory_agree_with_llvm);
    tcase_add_test(tests, feature_strings_are_in_llvms_form);
    tcase_add_test(tests, manual_lists_what_the_table_holds);
}
