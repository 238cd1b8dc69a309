#include "lib/compiler/inputs.h"
#include "tests/compiler/fixture.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const char *cache_dir(void)
{
    return test_scratch_path("the cache/kiln");
}

/* Whether a new start needs a worker for the job. */
static bool misses(kiln_prepare_job job)
{
    g_autoptr(fixture) f = FIXTURE(.cache_dir = cache_dir());
    ASSERT_OK(try_job(f, job));
    ck_assert_msg(!f->warnings, "%s", f->warning);
    return f->workers_started;
}

static bool ir_misses(void)
{
    return misses(job_for(KILN_LANGUAGE_IR, two_kernels));
}

static const char *only_entry(void)
{
    g_autoptr(GDir) folder = g_dir_open(cache_dir(), 0, NULL);
    const char *path = NULL;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (g_str_equal(name, "tally.kiln"))
            continue;
        ck_assert_msg(!path, "there is also %s", name);
        path = test_format("%s/%s", cache_dir(), name);
    }
    ck_assert_ptr_nonnull(path);
    return path;
}

static void overwrite(const char *path, const char *data, size_t size)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static int compile_first(kiln_binary *binary)
{
    g_autoptr(fixture) f = FIXTURE(.cache_dir = cache_dir());
    g_auto(kiln_prepared) prepared = {0};
    kiln_prepare_job job = job_for(KILN_LANGUAGE_IR, two_kernels);
    ASSERT_OK(kiln_compiler_prepare(f->compiler, &job, &prepared));
    kiln_compile_job compile = {"sample", prepared.bitcode, "first", "cpu", {0}, NULL, {0}};
    ASSERT_OK(kiln_compiler_compile(f->compiler, &compile, binary));
    return f->workers_started;
}

START_TEST(hit_gives_the_same_code_and_starts_no_worker)
{
    g_auto(kiln_binary) cold = {0};
    g_auto(kiln_binary) warm = {0};
    ck_assert_int_eq(compile_first(&cold), 1);
    ck_assert_int_eq(chdir("/"), 0);
    ck_assert_int_eq(compile_first(&warm), 0);
    ck_assert_uint_eq(warm.code.size, cold.code.size);
    ck_assert_mem_eq(warm.code.data, cold.code.data, cold.code.size);
    ck_assert_str_eq(warm.entries[0].symbol, cold.entries[0].symbol);
}
END_TEST

START_TEST(entries_are_private_whatever_the_umask)
{
    umask(0);
    ck_assert(ir_misses());
    struct stat info;
    ck_assert(stat(cache_dir(), &info) == 0 && (info.st_mode & ALLPERMS) == 0700);
    ck_assert(stat(only_entry(), &info) == 0 && (info.st_mode & ALLPERMS) == 0600);
}
END_TEST

START_TEST(damaged_entry_is_rebuilt)
{
    ck_assert(ir_misses());
    size_t size = 0;
    const char *whole = test_read_file(only_entry(), &size);
    g_autofree char *altered = g_memdup2(whole, size);
    altered[size / 2] ^= 1;
    const kiln_bytes damaged[] = {
        {altered, 0}, {(char *)whole, size - 1}, {(char *)whole, size + 1}, {altered, size}};
    overwrite(only_entry(), damaged[_i].data, damaged[_i].size);
    ck_assert(ir_misses());
    ck_assert(!ir_misses());
}
END_TEST

START_TEST(entry_under_another_name_is_a_miss)
{
    size_t size = 0;
    ck_assert(misses(job_for(KILN_LANGUAGE_IR, "define void @other() {\n ret void\n}")));
    const char *other = test_read_file(only_entry(), &size);
    ck_assert_int_eq(g_remove(only_entry()), 0);
    ck_assert(ir_misses());
    overwrite(only_entry(), other, size);
    ck_assert(ir_misses());
}
END_TEST

START_TEST(entry_that_others_can_write_is_a_miss)
{
    ck_assert(ir_misses());
    ck_assert_int_eq(chmod(only_entry(), 0666), 0);
    ck_assert(ir_misses());
    ck_assert(!ir_misses());
}
END_TEST

static void assert_works_with_one_warning(const char *folder, const char *why)
{
    g_autoptr(fixture) f = FIXTURE(.cache_dir = folder);
    ASSERT_OK(try_ir(f));
    ASSERT_OK(try_ir(f));
    ck_assert_int_eq(f->workers_started, 1);
    ck_assert_int_eq(f->warnings, 1);
    ASSERT_CONTAINS(f->warning, folder);
    ASSERT_CONTAINS(f->warning, why);
}

START_TEST(folder_that_others_can_write_is_not_trusted)
{
    ck_assert(ir_misses());
    ck_assert_int_eq(chmod(cache_dir(), _i ? 0770 : 01707), 0);
    assert_works_with_one_warning(cache_dir(), "other users can write");
}
END_TEST

START_TEST(folder_that_cannot_be_made_gives_one_warning)
{
    test_write_file("file", "");
    assert_works_with_one_warning(test_scratch_path("file/cache"), "Not a directory");
}
END_TEST

START_TEST(entry_with_no_room_gives_one_warning_and_leaves_nothing)
{
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const char *padded = test_format("%s@table = constant [9000 x i8] c\"%9000s\"\n"
                                     "define void @third(ptr %%to, i64 %%i) {\n"
                                     "  %%at = getelementptr i8, ptr @table, i64 %%i\n"
                                     "  %%byte = load i8, ptr %%at\n"
                                     "  store i8 %%byte, ptr %%to\n  ret void\n}",
                                     two_kernels, "x");
    g_autoptr(fixture) f = FIXTURE(.cache_dir = cache_dir());
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    kiln_status status = try_job(f, job_for(KILN_LANGUAGE_IR, padded));
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_OK(status);
    ck_assert_int_eq(f->warnings, 1);
    ck_assert_msg(g_rmdir(cache_dir()) == 0, "the folder is not empty");
}
END_TEST

START_TEST(one_of_the_processes_that_miss_together_compiles)
{
    enum { PROCESSES = 8 };
    const char *folder = cache_dir();
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            fixture *f = FIXTURE(.cache_dir = folder);
            bool good = try_ir(f) == KILN_OK && !f->warnings;
            int workers = f->workers_started;
            fixture_close(f);
            _exit(good ? workers : PROCESSES);
        }
    }
    int workers = 0;
    for (int i = 0, status = 0; i < PROCESSES; i++) {
        ck_assert(wait(&status) > 0 && WIFEXITED(status));
        workers += WEXITSTATUS(status);
    }
    ck_assert_int_eq(workers, 1);
    only_entry();
    ck_assert(!ir_misses());
}
END_TEST

START_TEST(dump_bypasses_the_cache_and_stays_in_its_folder)
{
    kiln_prepare_job job = job_for(KILN_LANGUAGE_IR, two_kernels);
    job.name = "../up/.. $(odd)\n";
    ck_assert(misses(job));
    job.dump_dir = test_scratch_path("dumps/here");
    ck_assert(misses(job));
    ck_assert(misses(job));
    g_autoptr(GDir) dumps = g_dir_open(job.dump_dir, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(dumps)); count++)
        ck_assert_msg(g_str_has_prefix(name, "_.___odd__-prepare-"), "%s", name);
    ck_assert_int_eq(count, 2);
}
END_TEST

/* ---- Source, whose header names its kernel */

static kiln_prepare_job named_by(const char *header)
{
    static const char *const options[] = {"-Inear", "-I", "far"};
    kiln_prepare_job job = job_for(
        KILN_LANGUAGE_C, test_format("#include \"%s\"\nvoid NAME(int *x) { *x = 1; }", header));
    job.options = options;
    job.option_count = G_N_ELEMENTS(options);
    return job;
}

static void define_name(const char *header, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(test_scratch_path(header));
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    const char *text = test_format("#define NAME %s\n", name);
    overwrite(test_scratch_path(header), text, strlen(text));
}

static void assert_named(const char *header, const char *name, int workers)
{
    g_autoptr(fixture) f = FIXTURE(.cache_dir = cache_dir());
    g_auto(kiln_prepared) prepared = {0};
    kiln_prepare_job job = named_by(header);
    ASSERT_OK(kiln_compiler_prepare(f->compiler, &job, &prepared));
    ck_assert_str_eq(prepared.kernels[0].name, name);
    ck_assert_int_eq(f->workers_started, workers);
}

START_TEST(edited_header_is_noticed)
{
    define_name("far/name.h", "old");
    assert_named("name.h", "old", 1);
    assert_named("name.h", "old", 0);
    define_name("far/name.h", "new");
    assert_named("name.h", "new", 1);
    assert_named("name.h", "new", 0);
}
END_TEST

START_TEST(saving_a_header_unchanged_or_other_files_still_hits)
{
    define_name("far/name.h", "same");
    assert_named("name.h", "same", 1);
    define_name("far/name.h", "same");
    define_name("unrelated.h", "other");
    define_name("near/unrelated.h", "other");
    assert_named("name.h", "same", 0);
}
END_TEST

START_TEST(header_that_hides_another_is_noticed)
{
    static const char *const nearer[] = {"sub/name.h", "near/sub/name.h"};
    if (_i % 2) /* So that only the inner folder changes. */
        define_name(test_format("%s.old", nearer[_i / 2]), "unused");
    define_name("far/sub/name.h", "far");
    assert_named("sub/name.h", "far", 1);
    define_name(nearer[_i / 2], "near");
    assert_named("sub/name.h", "near", 1);
}
END_TEST

START_TEST(include_path_variable_is_followed_and_watched)
{
    setenv("CPATH", test_format("%s:%s", test_scratch_path("one"), test_scratch_path("two")), true);
    define_name("two/name.h", "second");
    assert_named("name.h", "second", 1);
    assert_named("name.h", "second", 0);
    define_name("one/name.h", "first");
    assert_named("name.h", "first", 1);
}
END_TEST

START_TEST(link_to_another_header_is_noticed)
{
    const char *link = test_scratch_path("far/name.h");
    define_name("far/a.h", "a");
    define_name("far/b.h", "b");
    ck_assert_int_eq(symlink("a.h", link), 0);
    assert_named("name.h", "a", 1);
    ck_assert(unlink(link) == 0 && symlink("b.h", link) == 0);
    assert_named("name.h", "b", 1);
}
END_TEST

START_TEST(header_edited_during_the_job_is_not_recorded)
{
    const kiln_compiler_setup setup = {0};
    const kiln_prepare_job job = named_by("name.h");
    char *includes[] = {(char *)test_write_file("name.h", "")};
    const kiln_prepared prepared = {.includes = includes, .include_count = 1};
    kiln_wire wire = {0};
    struct timespec before = {.tv_sec = time(NULL) - 5};
    struct timespec after = {.tv_sec = time(NULL) + 5};
    ck_assert(!kiln_inputs_record(&setup, &job, &prepared, before, &wire));
    ck_assert(kiln_inputs_record(&setup, &job, &prepared, after, &wire));
    free(wire.bytes.data);
}
END_TEST

START_TEST(source_that_may_differ_each_time_is_not_cached)
{
    static const char *const headers[] = {
        "static const char when[] = __TIME__;\n#define NAME k\n",
        "#if !__has_include(\"optional.h\")\n#define NAME k\n#endif\n",
    };
    test_write_file("name.h", headers[_i]);
    assert_named("name.h", "k", 1);
    assert_named("name.h", "k", 1);
}
END_TEST

START_TEST(source_with_system_headers_is_cached)
{
    kiln_prepare_job job = job_for(KILN_LANGUAGE_C, "#include <kiln.h>\n#include <math.h>\n"
                                                    "#include <stdint.h>\n#include <unistd.h>\n"
                                                    "KILN_KERNEL void k(float *x) { *x = 1; }");
    ck_assert(misses(job));
    ck_assert(!misses(job));
}
END_TEST

TEST_SUITE(cache)
{
    tcase_add_test(tests, hit_gives_the_same_code_and_starts_no_worker);
    tcase_add_test(tests, entries_are_private_whatever_the_umask);
    tcase_add_loop_test(tests, damaged_entry_is_rebuilt, 0, 4);
    tcase_add_test(tests, entry_under_another_name_is_a_miss);
    tcase_add_test(tests, entry_that_others_can_write_is_a_miss);
    tcase_add_loop_test(tests, folder_that_others_can_write_is_not_trusted, 0, 2);
    tcase_add_test(tests, folder_that_cannot_be_made_gives_one_warning);
    tcase_add_test(tests, entry_with_no_room_gives_one_warning_and_leaves_nothing);
    tcase_add_test(tests, one_of_the_processes_that_miss_together_compiles);
    tcase_add_test(tests, dump_bypasses_the_cache_and_stays_in_its_folder);
    tcase_add_test(tests, edited_header_is_noticed);
    tcase_add_test(tests, saving_a_header_unchanged_or_other_files_still_hits);
    tcase_add_loop_test(tests, header_that_hides_another_is_noticed, 0, 4);
    tcase_add_test(tests, include_path_variable_is_followed_and_watched);
    tcase_add_test(tests, link_to_another_header_is_noticed);
    tcase_add_test(tests, header_edited_during_the_job_is_not_recorded);
    tcase_add_loop_test(tests, source_that_may_differ_each_time_is_not_cached, 0, 2);
    tcase_add_test(tests, source_with_system_headers_is_cached);
}
