/* The hydro sample under MPICH, on this machine alone. */
#include "tests/applications/samples.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define MPIRUN(ranks, ...)                                                                     \
    (use_mpi(), TEST_RUN("mpirun.mpich", "-launcher", "fork", "-hosts", "localhost", "-iface", \
                         "lo", "-n", test_format("%d", ranks), __VA_ARGS__))

static void use_mpi(void)
{
    if (!g_file_test(HYDRO_MPI, G_FILE_TEST_EXISTS))
        test_skip("install mpich and libmpich-dev");
    g_setenv("UCX_TLS", "self,sm", TRUE);
    g_setenv("MPIEXEC_TIMEOUT", "110", TRUE);
    /* MPICH and its plugins do not free all that they allocate. */
    const char *options = getenv("ASAN_OPTIONS");
    g_setenv("ASAN_OPTIONS", test_format("%s:detect_leaks=0", options ? options : ""), TRUE);
}

static test_result succeeded(test_result run)
{
    ck_assert_msg(run.status == 0, "status %d:\n%.2000s%.2000s", run.status, run.err, run.out);
    return run;
}

static int count(const char *text, const char *part)
{
    int found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

static int threads_of_rank_0(test_result run)
{
    return (int)strtol(text_after(succeeded(run).out, "rank 0 is on cpu:0 with "), NULL, 10);
}

/* Six rows of patches: four ranks get unequal shares, and two have inner rows. */
START_TEST(one_two_and_four_ranks_give_the_same_bits)
{
    const char *alone = fingerprint(TEST_RUN_OK(HYDRO, "blast", "--cells=24", "--patch=4"));
    for (int ranks = 1; ranks <= 4; ranks *= 2) {
        test_result run = succeeded(MPIRUN(ranks, HYDRO_MPI, "blast", "--cells=24", "--patch=4"));
        ASSERT_CONTAINS(run.out, test_format("%d rank(s)", ranks));
        ck_assert_str_eq(fingerprint(run), alone);
    }
}
END_TEST

/* MPICH loads libstdc++, and Intel's OpenCL runtime cannot make do with Debian's. */
static void prefer_the_runtimes_libstdcxx(void)
{
    const char *newer = test_format("%s/../../../lib/libstdc++.so.6", getenv("OCL_ICD_VENDORS"));
    if (!strstr(newer, "/intel/"))
        return;
    TEST_RUN_OK("ln", "-s", newer, test_scratch_path(""));
    const char *path = getenv("LD_LIBRARY_PATH");
    const char *folder = test_scratch_path("");
    g_setenv("LD_LIBRARY_PATH", path && *path ? test_format("%s:%s", folder, path) : folder, TRUE);
}

START_TEST(halos_cross_between_ranks_on_every_device)
{
    test_use_device(_i);
    prefer_the_runtimes_libstdcxx();
    test_result run = succeeded(MPIRUN(2, HYDRO_MPI, "sod", "--cells=16", "--time=0.1"));
    ASSERT_CONTAINS(run.out, "exact density");
    ck_assert_str_eq(fingerprint(run), fingerprint(TEST_RUN_OK(HYDRO, "sod", "--cells=16",
                                                               "--patch=8", "--time=0.1")));
}
END_TEST

START_TEST(each_rank_takes_its_own_gpu)
{
    test_use_fake_gpu("sm_86,sm_86");
    test_result run = succeeded(MPIRUN(2, HYDRO_MPI, "sod", "--cells=16", "--time=0.01"));
    ASSERT_CONTAINS(run.out, "rank 0 is on cuda:0");
    ASSERT_CONTAINS(run.out, "rank 1 is on cuda:1");
}
END_TEST

/* mpirun mixes the ranks' output wherever a write ends. This socket keeps writes apart. */
START_TEST(a_rank_writes_whole_lines)
{
    use_mpi();
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
    const char *argv[] = {HYDRO_MPI, "sod", "--cells=16", "--time=0.01", NULL};
    ck_assert(g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                     NULL, NULL, -1, ends[1], -1, NULL));
    close(ends[1]);
    char written[BUFSIZ];
    int writes = 0;
    for (ssize_t size; (size = read(ends[0], written, sizeof written)) > 0; writes++)
        ck_assert_msg(written[size - 1] == '\n', "a write of \"%.*s\"", (int)size, written);
    ck_assert_int_ge(writes, 4);
}
END_TEST

static int count_entries(const char *cache)
{
    g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
    int entries = 0;
    for (const char *name; (name = g_dir_read_name(folder));)
        entries += g_regex_match_simple("^[0-9a-f]{32}", name, 0, 0);
    return entries;
}

START_TEST(ranks_divide_the_cores_and_compile_each_kernel_once)
{
    const char *cache = test_scratch_path("empty cache");
    g_unsetenv("KILN_THREADS");
    int all = threads_of_rank_0(TEST_RUN(HYDRO, "sod", "--cells=16", "--patch=8"));
    g_setenv("KILN_LOG", "info", TRUE);
    g_setenv("KILN_CACHE_DIR", cache, TRUE);
    test_result cold = MPIRUN(2, HYDRO_MPI, "sod", "--cells=16");
    test_result warm = MPIRUN(2, HYDRO_MPI, "sod", "--cells=16");
    ck_assert_int_eq(threads_of_rank_0(cold), MAX(all / 2, 1));
    int compiles = count(warm.err, "cache hit for") - count(cold.err, "cache hit for");
    ck_assert_int_ge(compiles, 3);
    ck_assert_int_eq(compiles, count_entries(cache));
}
END_TEST

START_TEST(one_rank_explains_a_bad_command_line)
{
    test_result run = MPIRUN(2, HYDRO_MPI, "sod", "--cells=16", "--patch=16");
    ck_assert_int_eq(run.status, 2);
    ck_assert_int_eq(count(run.err, "2 ranks need as many rows of patches"), 1);
}
END_TEST

TEST_SUITE(mpi)
{
    tcase_add_test(tests, one_two_and_four_ranks_give_the_same_bits);
    tcase_add_loop_test(tests, halos_cross_between_ranks_on_every_device, 0, test_device_count());
    tcase_add_test(tests, each_rank_takes_its_own_gpu);
    tcase_add_test(tests, a_rank_writes_whole_lines);
    tcase_add_test(tests, ranks_divide_the_cores_and_compile_each_kernel_once);
    tcase_add_test(tests, one_rank_explains_a_bad_command_line);
}
