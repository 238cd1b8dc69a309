/* Sharing a machine among the ranks of a job. tests/applications does it under a real mpirun. */
#include "tests/conformance/fixture.h"

#include <glib.h>

static void set_variables(const char *settings)
{
    g_auto(GStrv) words = g_strsplit(settings, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        g_setenv(sides[0], sides[1], TRUE);
    }
}

static const char *chosen(const char *selector)
{
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .log_level = KILN_LOG_OFF));
    return device_text(selected(context, selector), KILN_DEVICE_SELECTOR);
}

static uint64_t threads(void)
{
    return device_property(selected(new_context(NULL), "cpu"), KILN_DEVICE_COMPUTE_UNITS);
}

static void rehearse_three_gpus(void)
{
    set_variables("KILN_ARCH=sm_80,sm_86,sm_90 KILN_UNSUPPORTED_ARCH=1");
}

START_TEST(each_launcher_gives_the_local_rank_and_inner_ones_win)
{
    static const char *const steps[][2] = {
        {"SLURM_LOCALID=1 SLURM_NODEID=2", "cuda:0"},
        {"SLURM_STEP_TASKS_PER_NODE=1(x2),2,1", "cuda:1"},
        {"MPI_LOCALRANKID=2 MPI_LOCALNRANKS=4", "cuda:2"},
        {"OMPI_COMM_WORLD_LOCAL_RANK=3 OMPI_COMM_WORLD_LOCAL_SIZE=4", "cuda:0"},
        {"KILN_LOCAL_RANK='7'\r KILN_LOCAL_RANKS=8", "cuda:1"},
    };
    rehearse_three_gpus();
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        set_variables(steps[i][0]);
        ck_assert_str_eq(chosen("rank"), steps[i][1]);
        ck_assert_str_eq(chosen("gpu:rank"), steps[i][1]);
        ck_assert_str_eq(chosen(" CUDA : Rank "), steps[i][1]);
        ck_assert_str_eq(chosen(NULL), "cuda:0");
    }
}
END_TEST

START_TEST(plain_rank_follows_the_default_device)
{
    set_variables("KILN_LOCAL_RANK=1 KILN_LOCAL_RANKS=2");
    ck_assert_str_eq(chosen("rank"), "cpu:0");
    rehearse_three_gpus();
    set_variables("KILN_DEVICE=rank");
    ck_assert_str_eq(chosen(NULL), "cuda:1");
    set_variables("KILN_DEVICE=cuda:2");
    ck_assert_str_eq(chosen("rank"), "cuda:2");
    set_variables("KILN_DEVICE=check");
    ck_assert_str_eq(chosen("rank"), "check:1");
}
END_TEST

START_TEST(ranks_pass_over_devices_that_are_ruled_out)
{
    test_use_fake_gpu("sm_86,sm_70,sm_86");
    set_variables("KILN_ARCH=sm_86 KILN_LOCAL_RANK=1 KILN_LOCAL_RANKS=2");
    ck_assert_str_eq(chosen("rank"), "cuda:2");
}
END_TEST

START_TEST(ranks_divide_the_cpus)
{
    g_unsetenv("KILN_THREADS");
    uint64_t all = threads();
    set_variables("SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=3");
    set_variables("SLURM_CPUS_ON_NODE=5");
    ck_assert_uint_eq(threads(), 1);
    set_variables("MPI_LOCALRANKID=0 MPI_LOCALNRANKS=1");
    ck_assert_uint_eq(threads(), all);
    set_variables("MPI_LOCALNRANKS=100000");
    ck_assert_uint_eq(threads(), 1);
    set_variables("KILN_THREADS=3");
    ck_assert_uint_eq(threads(), 3);
}
END_TEST

START_TEST(malformed_ranks_are_named)
{
    static const char *const counts[] = {"2(x", "2(x2)", "1(x9)", "many", "99999999999(x9)"};
    kiln_device *device = NULL;
    size_t count = 0;
    set_variables("SLURM_LOCALID=1 SLURM_NODEID=2");
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_setenv("SLURM_STEP_TASKS_PER_NODE", counts[i], TRUE);
        ASSERT_INVALID(kiln_device_select(new_context(NULL), "rank", &device),
                       "SLURM_STEP_TASKS_PER_NODE", counts[i], "KILN_LOCAL_RANK");
        ck_assert_str_eq(chosen(NULL), "cpu:0");
    }
    ASSERT_INVALID(kiln_device_list(new_context(NULL), "gpu:rank", NULL, 0, &count), "one device");
    set_variables("KILN_LOCAL_RANK=4 KILN_LOCAL_RANKS=4");
    ASSERT_INVALID(kiln_device_select(NULL, NULL, &device), "KILN_LOCAL_RANK is \"4\"");
}
END_TEST

TEST_SUITE(ranks)
{
    tcase_add_test(tests, each_launcher_gives_the_local_rank_and_inner_ones_win);
    tcase_add_test(tests, plain_rank_follows_the_default_device);
    tcase_add_test(tests, ranks_pass_over_devices_that_are_ruled_out);
    tcase_add_test(tests, ranks_divide_the_cpus);
    tcase_add_test(tests, malformed_ranks_are_named);
}
