/* Vectorised code, scalar code and host C give the same bits. */
#include "tests/support/support.h"
#include "tests/vectorise/compare.h"

#include <glib.h>

static const char *const files[] = {"control.c", "indices.c", "memory.c", "barriers.c",
                                    "bundles.c"};

/* A ragged row of ragged groups, and rows that fill their vectors. */
static const test_range ranges[] = {{{301, 1, 1}, {43, 1, 1}}, {{64, 4, 2}, {32, 2, 2}}};

/* 64 lanes is the widest that AVX-512 gets, and x86-64 has neither masks nor gathers. */
static const test_variant variants[] = {
    {"cpu", 1, 0}, {"cpu", 0, 0}, {"cpu", 8, 0}, {"cpu", 64, 0}, {"x86-64", 4, 0}};

START_TEST(kernels_match_host_c_at_every_width)
{
    const char *file =
        test_format("tests/vectorise/kernels/%s", files[_i / G_N_ELEMENTS(variants)]);
    test_compare_with_host(test_source_path(file), ranges, G_N_ELEMENTS(ranges),
                           &variants[_i % G_N_ELEMENTS(variants)], 1);
}
END_TEST

START_TEST(vectors_within_an_item_match_host_c)
{
    static const test_variant chosen[] = {{"cpu", 0, 0}, {"x86-64", 0, 0}};
    test_compare_with_host(test_source_path("tests/vectorise/kernels/within.c"), ranges,
                           G_N_ELEMENTS(ranges), chosen, G_N_ELEMENTS(chosen));
}
END_TEST

START_TEST(groups_narrower_than_a_vector_match_host_c)
{
    static const test_range narrow[] = {{{6, 9, 4}, {3, 3, 2}}, {{2, 64, 1}, {1, 32, 1}}};
    test_compare_with_host(test_source_path("tests/vectorise/kernels/barriers.c"), narrow,
                           G_N_ELEMENTS(narrow), &(test_variant){"cpu", 0, 0}, 1);
}
END_TEST

START_TEST(shapes_that_trouble_back_ends_match_host_c)
{
    test_use_device(_i);
    test_compare_with_host(test_source_path("tests/vectorise/kernels/back_ends.c"),
                           &(test_range){{5, 6, 5}, {5, 3, 5}}, 1, &(test_variant){NULL, 0, 0}, 1);
}
END_TEST

TEST_SUITE(results)
{
    tcase_add_loop_test(tests, kernels_match_host_c_at_every_width, 0,
                        G_N_ELEMENTS(files) * G_N_ELEMENTS(variants));
    tcase_add_test(tests, vectors_within_an_item_match_host_c);
    tcase_add_test(tests, groups_narrower_than_a_vector_match_host_c);
    tcase_add_loop_test(tests, shapes_that_trouble_back_ends_match_host_c, 0, test_device_count());
}
