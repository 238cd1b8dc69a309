/* Huge kernels are compiled with fewer passes and less inlining, to the same results. */
#include "tests/support/support.h"
#include "tests/vectorise/compare.h"

#include <glib.h>

static const struct {
    const char *step;
    int count;
} kernels[] = {
    {"x = x * 3 + in[ID + k]; if (x & 64) OUT(k % SLOTS) = x;", 130},
    /* Long enough to get a single version, which must then mind the end of the row. */
    {"x = (x ^ x >> 7) * (2 * k + 33) + n; x ^= x << 9; x += x >> 3;", 700},
    {"shared[ME] = x; kiln_barrier(); x = x * 3 + shared[(ME + k) % GROUP]; kiln_barrier();", 9},
};

START_TEST(huge_kernels_match_host_c)
{
    g_autoptr(GString) source = g_string_new("#include \"common.h\"\n"
                                             "KERNEL(huge) {\n"
                                             "KILN_LOCAL uint32_t shared[MAX_GROUP];\n"
                                             "uint32_t x = MINE;\n");
    for (int k = 0; k < kernels[_i].count; k++)
        g_string_append_printf(source, "{ const int k = %d; %s }\n", k, kernels[_i].step);
    g_string_append(source, "OUT(0) = x;\n}\n");
    test_compare_with_host(test_write_file("huge.c", source->str),
                           &(test_range){{129, 1, 1}, {43, 1, 1}}, 1,
                           &(test_variant){.arch = "cpu"}, 1);
}
END_TEST

TEST_SUITE(huge)
{
    tcase_add_loop_test(tests, huge_kernels_match_host_c, 0, G_N_ELEMENTS(kernels));
}
