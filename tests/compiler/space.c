/* The cache's size, and many processes at once. Results are made up, so no worker is needed. */
#include "lib/compiler/space.h"
#include "lib/compiler/cache.h"
#include "tests/compiler/fixture.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

/* With its framing such an entry takes 64 KiB, so 16 fill a cache of 1 MiB. */
enum { CODE_BYTES = 63 << 10, ENTRY_BYTES = 64 << 10, FITTING = KILN_MIB / ENTRY_BYTES };

static kiln_compiler_setup setup;
static kiln_cache cache;
static int warnings;

static void count_warning(G_GNUC_UNUSED void *data, bool warning, G_GNUC_UNUSED const char *text)
{
    warnings += warning;
}

static void open_cache(void)
{
    const kiln_compiler_settings settings = {.log = count_warning, .limits.cache_mib = 1};
    ASSERT_OK(kiln_compiler_setup_init(&setup, &settings));
    ck_assert(kiln_cache_init(&cache, &setup, test_scratch_path("cache")));
}

typedef enum { MISS, HIT, WRONG } finding;

/* Looks job number n up, and stores its result after a miss. Uses no assertion, for children. */
static finding use(uint32_t n, size_t bytes, kiln_cache_slot *slot)
{
    const kiln_job job = {KILN_JOB_COMPILE,
                          .compile = {.name = "m", .bitcode = {&n, sizeof n}, .arch = "sm_86"}};
    g_autofree uint32_t *code = g_malloc(bytes);
    for (uint32_t i = 0; i < bytes / sizeof *code; i++)
        code[i] = n ^ i;
    kiln_result result = {0};
    if (!kiln_cache_load(&cache, &job, slot, &result)) {
        result = (kiln_result){KILN_JOB_COMPILE, .binary.code = {code, bytes}};
        kiln_cache_store(&cache, &job, slot, &result);
        return MISS;
    }
    bool right = result.binary.code.size == bytes && !memcmp(result.binary.code.data, code, bytes);
    kiln_result_clear(&result);
    return right ? HIT : WRONG;
}

static void make_old(const char *path, int hours)
{
    const struct timespec then = {.tv_sec = time(NULL) - ((time_t)hours * 3600)};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static const char *add(uint32_t n, int hours_ago)
{
    kiln_cache_slot slot;
    ck_assert_int_eq(use(n, CODE_BYTES, &slot), MISS);
    make_old(slot.path, hours_ago);
    return test_format("%s", slot.path);
}

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static uint64_t bytes_used(void)
{
    kiln_space space;
    ck_assert(kiln_space_trim(cache.folder, UINT64_MAX, &space));
    return space.bytes;
}

START_TEST(least_recently_used_entries_go_first)
{
    open_cache();
    const char *paths[FITTING + 1];
    for (int n = 0; n < FITTING; n++)
        paths[n] = add(n, 100 - n);
    ck_assert_uint_eq(bytes_used(), KILN_MIB);
    ck_assert_int_eq(use(1, CODE_BYTES, &(kiln_cache_slot){0}), HIT);

    paths[FITTING] = add(FITTING, 0);
    ck_assert_uint_eq(bytes_used(), (uint64_t)KILN_MIB / 8 * 7);
    for (int n = 0; n <= FITTING; n++)
        ck_assert_msg(exists(paths[n]) == (n == 1 || n > 3), "entry %d", n);
    ck_assert_int_eq(warnings, 0);
}
END_TEST

/* As when the clock has been set back, or is too coarse to tell the files apart. */
START_TEST(new_entry_is_kept_even_if_no_other_seems_older)
{
    open_cache();
    for (int n = 0; n < FITTING; n++)
        add(n, -1);
    ck_assert_int_eq(use(FITTING, CODE_BYTES, &(kiln_cache_slot){0}), MISS);
    ck_assert_int_eq(use(FITTING, CODE_BYTES, &(kiln_cache_slot){0}), HIT);
    ck_assert_uint_eq(bytes_used(), (uint64_t)KILN_MIB / 8 * 7);
}
END_TEST

START_TEST(limit_holds_whatever_becomes_of_the_tally)
{
    open_cache();
    const char *tally = test_format("%s/tally.kiln", cache.folder);
    for (int n = 0; n < 3 * FITTING; n++) {
        add(n, 0);
        ck_assert_uint_le(bytes_used(), KILN_MIB);
        ck_assert_uint_ge(bytes_used(), (uint64_t)MIN(n + 1, FITTING / 8 * 7) * ENTRY_BYTES);
        if (n == FITTING / 2) {
            ck_assert_int_eq(_i == 0 ? truncate(tally, 1 << 30) : g_remove(tally), 0);
            ck_assert(_i != 2 || g_mkdir(tally, S_IRWXU) == 0);
            ck_assert(_i != 3 || mkfifo(tally, S_IRWXU) == 0);
        }
    }
}
END_TEST

START_TEST(code_for_debuggers_and_leftovers_are_evicted_too)
{
    open_cache();
    g_autofree char *zeros = g_malloc0(CODE_BYTES);
    g_autofree char *code =
        kiln_cache_keep_code(&cache, "other.1", (kiln_bytes){zeros, CODE_BYTES});
    g_autofree char *wanted = kiln_cache_keep_code(&cache, "k", (kiln_bytes){zeros, CODE_BYTES});
    const char *leftover = test_format("%s.a1B2c3", add(0, 1));
    ck_assert(g_file_set_contents(leftover, "half", -1, NULL));
    make_old(leftover, 50);
    make_old(code, 50);
    make_old(wanted, 50);
    free(kiln_cache_keep_code(&cache, "k", (kiln_bytes){zeros, CODE_BYTES}));
    for (int n = 1; n < FITTING; n++)
        add(n, 1);
    ck_assert(!exists(leftover) && !exists(code) && exists(wanted));
}
END_TEST

START_TEST(files_of_the_users_own_are_never_removed)
{
#define DIGITS "0123456789abcdef0123456789abcdef"
    static const char *const names[] = {
        "cache/" DIGITS,    "cache/" DIGITS ".so",         "cache/" DIGITS ".kilns",
        "cache/notes.kiln", "cache/" DIGITS ".kiln/inner", "elsewhere/k-" DIGITS ".so",
    };
    open_cache();
    add(0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        make_old(test_write_file(names[i], "mine"), 50);
    ck_assert_int_eq(symlink("../elsewhere", test_scratch_path("cache/symbols")), 0);
    ck_assert_uint_eq(bytes_used(), ENTRY_BYTES);
    kiln_space left;
    ck_assert(kiln_space_trim(cache.folder, 0, &left) && left.files == 0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_str_eq(test_read_file(test_scratch_path(names[i]), NULL), "mine");
}
END_TEST

START_TEST(huge_entry_is_passed_over_and_evicts_nothing)
{
    open_cache();
    const char *small = add(0, 1);
    kiln_cache_slot slot;
    ck_assert_int_eq(use(1, KILN_MIB, &slot), MISS);
    ck_assert(exists(small) && !exists(slot.path));
    ck_assert_int_eq(warnings, 1);
}
END_TEST

/* ---- Many processes */

enum { PROCESSES = 16, KEYS = 100 };

static pid_t start_user(uint32_t seed, int steps)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    GRand *random = g_rand_new_with_seed(seed);
    for (int step = 0; step < steps; step++) {
        uint32_t n = g_rand_int_range(random, 0, KEYS);
        kiln_cache_slot slot;
        if (use(n, 400 * (size_t)(n + 1), &slot) == WRONG || warnings)
            _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
}

START_TEST(processes_together_keep_near_the_limit)
{
    open_cache();
    for (int i = 0; i < PROCESSES; i++)
        start_user(i, 40);
    for (int i = 0, status = 0; i < PROCESSES; i++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_uint_le(bytes_used(), KILN_MIB + (KILN_MIB / 4));
    ck_assert_uint_ge(bytes_used(), KILN_MIB / 2);
}
END_TEST

static void damage_some_file(GRand *random)
{
    g_autoptr(GDir) folder = g_dir_open(cache.folder, 0, NULL);
    const char *name = g_dir_read_name(folder);
    for (int skip = g_rand_int_range(random, 0, 20); name && skip > 0; skip--)
        name = g_dir_read_name(folder);
    g_autofree char *path = g_build_filename(cache.folder, name, NULL);
    int file = open(path, O_WRONLY);
    if (file < 0)
        return;
    off_t at = g_rand_int_range(random, 0, (int)lseek(file, 0, SEEK_END) + 1);
    ck_assert(g_rand_boolean(random) ? ftruncate(file, at) == 0 : pwrite(file, "?", 1, at) == 1);
    close(file);
}

/* KILN_TEST_SEEDS=N makes it N times as long. */
START_TEST(no_result_is_wrong_amid_kills_damage_and_clearing)
{
    const char *seeds = getenv("KILN_TEST_SEEDS");
    uint32_t rounds = 60 * (seeds ? strtoul(seeds, NULL, 10) : 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    open_cache();
    add(KEYS, 0);
    pid_t users[PROCESSES];
    for (uint32_t round = 0; round < rounds + PROCESSES; round++) {
        pid_t *user = &users[round % PROCESSES];
        int status = 0;
        if (round >= PROCESSES) {
            kill(*user, SIGKILL);
            ck_assert_int_eq(waitpid(*user, &status, 0), *user);
            ck_assert_msg(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL),
                          "a process found a wrong result, or gave a warning");
        }
        if (round < rounds)
            *user = start_user(round, 100);
        damage_some_file(random);
        if (round % 25 == 24)
            ck_assert(kiln_space_trim(cache.folder, 0, &(kiln_space){0}));
    }
    for (uint32_t n = 0; n < KEYS; n++) {
        kiln_cache_slot slot;
        ck_assert_int_ne(use(n, 400 * (size_t)(n + 1), &slot), WRONG);
        ck_assert_int_eq(use(n, 400 * (size_t)(n + 1), &slot), HIT);
    }
    ck_assert_uint_le(bytes_used(), KILN_MIB);
}
END_TEST

TEST_SUITE(space)
{
    tcase_add_test(tests, least_recently_used_entries_go_first);
    tcase_add_test(tests, new_entry_is_kept_even_if_no_other_seems_older);
    tcase_add_loop_test(tests, limit_holds_whatever_becomes_of_the_tally, 0, 4);
    tcase_add_test(tests, code_for_debuggers_and_leftovers_are_evicted_too);
    tcase_add_test(tests, files_of_the_users_own_are_never_removed);
    tcase_add_test(tests, huge_entry_is_passed_over_and_evicts_nothing);
    tcase_add_test(tests, processes_together_keep_near_the_limit);
    tcase_add_test(tests, no_result_is_wrong_amid_kills_damage_and_clearing);
}
