/* What every Check program shares. One program serves a folder; each file adds a suite to it.
 * Every test runs in a process of its own, so it may change the environment freely. */
#ifndef KILN_TESTS_SUPPORT_SUPPORT_H
#define KILN_TESTS_SUPPORT_SUPPORT_H

#include <check.h>
#include <kiln.h>

/* ---- Suites */

/* TEST_SUITE(copies) { tcase_add_test(tests, copy_moves_every_byte); } */
#define TEST_SUITE(name)                                           \
    static void fill_##name(TCase *tests);                         \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register_suite(#name, fill_##name);                   \
    }                                                              \
    static void fill_##name(TCase *tests)

void test_register_suite(const char *name, void (*fill)(TCase *tests));

/* Check can neither select single tests nor name their results, so its tcase_add_ macros, which
 * all end in this function, are led through the runner. */
#define _tcase_add_test test_add /* NOLINT(bugprone-reserved-identifier) */
void test_add(TCase *tests, const TTest *test, int signal, int exit_status, int first, int end);

/* Ends the test as skipped, saying what to install. In CI that counts as a failure. */
_Noreturn void test_skip(const char *what_to_install);
/* The same for want of hardware, such as a GPU, which CI forgives. */
_Noreturn void test_skip_without_hardware(const char *what_is_needed);

#define ASSERT_OK(call) ck_assert_msg((call) == KILN_OK, "%s: %s", #call, kiln_error_message())

/* Shows the start of the text on failure: Check's messages are limited in size. */
#define ASSERT_CONTAINS(text, part) test_assert_contains(text, part, __FILE__, __LINE__)
void test_assert_contains(const char *text, const char *part, const char *file, int line);

/* ---- Text and files. What these return lasts until the test ends. */

__attribute__((format(printf, 1, 2))) const char *test_format(const char *format, ...);

/* Absolute paths inside the source tree, the build tree and this test's own empty folder.
 * KILN_TEST_TREE names a folder that stands for both trees, for tests that have been moved. */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);
const char *test_scratch_path(const char *relative);

/* The contents, with a NUL after them. size may be NULL. */
const char *test_read_file(const char *path, size_t *size);
/* Writes a file into the test's own folder, and gives its path. */
const char *test_write_file(const char *relative, const char *text);

/* The number in an environment variable, or else the usual one. */
unsigned test_setting(const char *name, unsigned usual);

/* ---- Other programs */

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
} test_result;

/* Runs a program to its end, with no shell. The text lasts until the test ends. */
test_result test_run_argv(const char *const *argv);
#define TEST_RUN(...) test_run_argv((const char *const[]){__VA_ARGS__, NULL})

/* The same, but fails the test, showing the program's errors, unless the status is 0. */
test_result test_run_ok_argv(const char *const *argv);
#define TEST_RUN_OK(...) test_run_ok_argv((const char *const[]){__VA_ARGS__, NULL})

/* fork, for a test that has other threads. */
pid_t test_fork(void);

/* The path of a tool of Kiln's LLVM, by its plain name: "clang", "llc", "llvm-readelf". */
const char *test_llvm_tool(const char *name);
/* The path of a tool of the CUDA toolkit, such as "ptxas". Skips the test if there is none. */
const char *test_cuda_tool(const char *name);
/* Makes "pocl" or "intel" the one OpenCL runtime that this test and its children see. Skips the
 * test if it is not installed. Until this is called they see none. */
void test_use_opencl(const char *runtime);
/* Gives this test and its children a double with these cards, such as "sm_86" or "gfx908,gfx1030".
 * Set its FAKE_GPU_ variables first. Skips the test if it is not built. */
void test_use_fake_gpu(const char *cards);

/* ---- Every device: tcase_add_loop_test(tests, name, 0, test_device_count()) */

int test_device_count(void);
/* Whether it was found on this machine or named by KILN_TEST_DEVICE, and not set up by the tests.
 */
bool test_device_is_the_machines(int index);
/* Makes that device the default of this test and its children, or skips the test. Call it before
 * anything else of Kiln's. Gives a label for messages. */
const char *test_use_device(int index);
/* The same, but gives the device, which lasts until the test ends. Needs libkiln. */
kiln_device *test_device(int index);

#endif
