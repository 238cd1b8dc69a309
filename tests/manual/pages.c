#include "tests/manual/pages.h"

#include "tests/support/support.h"

const GPtrArray *manual_pages(void)
{
    static GPtrArray *pages;
    if (pages)
        return pages;
    pages = g_ptr_array_new();
    g_ptr_array_add(pages, "README.md");
    g_autoptr(GDir) folder = g_dir_open(test_source_path("docs"), 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (g_str_has_suffix(name, ".md"))
            g_ptr_array_add(pages, g_build_filename("docs", name, NULL));
    return pages;
}
