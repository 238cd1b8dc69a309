/* What every Check program shares. One program serves a folder; each file adds a suite to it. */
#ifndef KILN_TESTS_SUPPORT_SUPPORT_H
#define KILN_TESTS_SUPPORT_SUPPORT_H

#include <check.h>
#include <kiln.h>

/* TEST_SUITE(copies) { tcase_add_test(tests, copy_moves_every_byte); } */
#define TEST_SUITE(name)                                           \
    static void fill_##name(TCase *tests);                         \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register_suite(#name, fill_##name);                   \
    }                                                              \
    static void fill_##name(TCase *tests)

void test_register_suite(const char *name, void (*fill)(TCase *tests));

/* Ends the test as skipped, saying what to install. In CI that counts as a failure. */
_Noreturn void test_skip(const char *what_to_install);

/* Absolute paths inside the source tree, the build tree and this test's own empty folder.
 * They last until the test ends. */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);
const char *test_scratch_path(const char *relative);

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
} test_result;

/* Runs a program to its end, with no shell. The text lasts until the test ends. */
test_result test_run_argv(const char *const *argv);
#define TEST_RUN(...) test_run_argv((const char *const[]){__VA_ARGS__, NULL})

#define ASSERT_OK(call) ck_assert_msg((call) == KILN_OK, "%s: %s", #call, kiln_error_message())

#endif
