#include "tests/manual/pages.h"
#include "tests/support/support.h"

/* As GitHub names a heading: lower case, with hyphens for spaces and no other punctuation. */
static bool has_heading(const char *page, const char *anchor)
{
    g_auto(GStrv) lines = g_strsplit(test_read_file(page, NULL), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line != '#')
            continue;
        g_autoptr(GString) name = g_string_new("");
        for (const char *c = *line + strspn(*line, "# "); *c; c++)
            if (g_ascii_isalnum(*c) || strchr(" -_", *c))
                g_string_append_c(name, *c == ' ' ? '-' : g_ascii_tolower(*c));
        if (g_str_equal(name->str, anchor))
            return true;
    }
    return false;
}

static bool leads_somewhere(const char *from, const char *file, const char *anchor)
{
    g_autofree char *folder = g_path_get_dirname(from);
    const char *target = test_source_path(*file ? test_format("%s/%s", folder, file) : from);
    return g_file_test(target, G_FILE_TEST_EXISTS) && (!*anchor || has_heading(target, anchor));
}

START_TEST(every_link_leads_somewhere)
{
    g_autoptr(GRegex) link = g_regex_new("\\[[^]]+\\]\\(([\\w./-]*)#?([\\w-]*)\\)", 0, 0, NULL);
    g_autoptr(GString) broken = g_string_new("");
    int count = 0;
    for (unsigned i = 0; i < manual_pages()->len; i++) {
        const char *page = manual_pages()->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(link, test_read_file(test_source_path(page), NULL), 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL), count++) {
            g_auto(GStrv) parts = g_match_info_fetch_all(match);
            if (!leads_somewhere(page, parts[1], parts[2]))
                g_string_append_printf(broken, "%s: %s\n", page, parts[0]);
        }
    }
    ck_assert_msg(!broken->len, "%s", broken->str);
    ck_assert_int_gt(count, 0);
}
END_TEST

TEST_SUITE(links)
{
    tcase_add_test(tests, every_link_leads_somewhere);
}
