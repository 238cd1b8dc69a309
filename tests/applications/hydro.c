#include "tests/applications/samples.h"

#include <math.h>

static const unsigned char *draw_small_blast(size_t *bytes)
{
    const char *path = test_scratch_path("blast.ppm");
    test_result run = TEST_RUN_OK(HYDRO, "blast", "--cells=16", "--patch=8", "--picture", path);
    ASSERT_CONTAINS(run.out, "Sedov's radius");
    return (const unsigned char *)test_read_file(path, bytes);
}

/* Theory allows so coarse a blast much room, so it is held to the CPU's as well. */
START_TEST(sod_and_the_blast_match_theory)
{
    size_t bytes = 0;
    const unsigned char *on_cpu = draw_small_blast(&bytes);
    test_use_device(_i);
    const unsigned char *on_device = draw_small_blast(NULL);
    for (size_t i = 0; i < bytes; i++)
        ck_assert_int_le(abs(on_device[i] - on_cpu[i]), 1);
    ASSERT_CONTAINS(TEST_RUN_OK(HYDRO, "sod", "--cells=16", "--patch=8").out, "exact density");
}
END_TEST

static double sod_error(const char *cells)
{
    return strtod(text_after(TEST_RUN_OK(HYDRO, "Sod", cells).out, "exact density"), NULL);
}

START_TEST(sod_converges)
{
    ck_assert_double_gt(sod_error("--cells=33") / sod_error("--cells=132"), 3.2);
}
END_TEST

/* It runs on past the walls, so that every kind of ghost cell matters. */
START_TEST(patches_and_queues_do_not_change_a_bit)
{
    static const char *const cuts[][2] = {
        {"--patch=2", "--queues=64"}, {"--patch=5", "--queues=3"}, {"--patch=15", "--queues=1"}};
    const char *whole = fingerprint(TEST_RUN_OK(HYDRO, "blast", "--cells=30", "--time=0.4"));
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++)
        ck_assert_str_eq(fingerprint(TEST_RUN_OK(HYDRO, "blast", "--cells=30", "--time=0.4",
                                                 cuts[i][0], cuts[i][1])),
                         whole);
}
END_TEST

START_TEST(picture_shows_a_dense_ring_round_a_hollow)
{
    enum { CELLS = 64 };
    static const char header[] = "P6\n64 64\n255\n";
    const char *path = test_scratch_path("blast wave.ppm");
    TEST_RUN_OK(HYDRO, "blast", "--cells=64", "--picture", path);
    size_t bytes = 0;
    const unsigned char *pixel = (const unsigned char *)test_read_file(path, &bytes);
    ck_assert_uint_eq(bytes, strlen(header) + 3 * CELLS * CELLS);
    ck_assert_mem_eq(pixel, header, strlen(header));
    pixel += strlen(header);
    int brightest = 0;
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++, pixel += 3) {
            double radius = hypot(x + 0.5 - CELLS / 2.0, y + 0.5 - CELLS / 2.0) / CELLS;
            int light = pixel[0] + pixel[1] + pixel[2];
            ck_assert(radius > 0.2 || light < 128);
            ck_assert(light < 600 || fabs(radius - 0.39) < 0.04);
            brightest = MAX(brightest, light);
        }
    ck_assert_int_eq(brightest, 3 * 255);
}
END_TEST

START_TEST(checking_device_finds_no_race_between_queues)
{
    g_setenv("KILN_DEVICE", "check", TRUE);
    const char *log = TEST_RUN_OK(HYDRO, "sod", "--cells=18", "--patch=6").err;
    ck_assert_msg(!strstr(log, "kiln: "), "%s", log);
}
END_TEST

START_TEST(bad_command_lines_are_explained)
{
    static const struct {
        const char *first, *second, *cause;
    } cases[] = {
        {NULL, NULL, "sod or blast"},
        {"sedov", NULL, "no problem 'sedov'"},
        {"sod", "blast", "'blast' follows"},
        {"sod", "--cells=-4", "--cells is '-4'"},
        {"sod", "--cells=67", "multiple of 16"},
        {"sod", "--patch=48", "48 does not divide --cells 256"},
        {"sod", "--queues=", "from 1 to 64"},
        {"sod", "--time=nan", "--time is 'nan'"},
        {"sod", "--picture", "--picture needs a value"},
        {"sod", "--fast", "no option '--fast'"},
        {"sod", "-xy", "no option '-x'"},
    };
    ASSERT_CONTAINS(TEST_RUN_OK(HYDRO, "--help").out, "--picture");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(TEST_RUN(HYDRO, cases[i].first, cases[i].second), 2, cases[i].cause);
    assert_fails(TEST_RUN(HYDRO, "sod", "--picture", test_scratch_path("no/folder.ppm")), 1,
                 "no/folder.ppm': No such file");
}
END_TEST

TEST_SUITE(hydro)
{
    tcase_add_loop_test(tests, sod_and_the_blast_match_theory, 0, test_device_count());
    tcase_add_test(tests, sod_converges);
    tcase_add_test(tests, patches_and_queues_do_not_change_a_bit);
    tcase_add_test(tests, picture_shows_a_dense_ring_round_a_hollow);
    tcase_add_test(tests, checking_device_finds_no_race_between_queues);
    tcase_add_test(tests, bad_command_lines_are_explained);
}
