/* KILN_EXTERNAL functions in libraries, and printing as the C library's headers spell it. */
#include "tests/cc/building.h"

#define PREAMBLE "#include <kiln.h>\n#include <stdio.h>\n"

static const char app[] =
    PREAMBLE "KILN_EXTERNAL int answer(int);\n"
             "KILN_KERNEL void ask(int n) {\n"
             "    printf(\"answer %d\", answer(n)), putchar('\\n'), fprintf(stderr, \"asked\");\n"
             "}\n"
             "int main(void) {\n"
             "    kiln_queue *queue = NULL;\n"
             "    if (kiln_queue_create(NULL, NULL, &queue) ||\n"
             "        kiln_parallel_for(queue, ask(2), KILN_RANGE(1)) || kiln_queue_wait(queue))\n"
             "        puts(kiln_error_message());\n"
             "    kiln_queue_release(queue);\n"
             "}\n";

static const char *compile(const char *name, const char *flag, const char *code)
{
    const char *object = test_scratch_path(test_format("%s.o", name));
    TEST_RUN_OK(KILN_CC, "-O2", "-D_FORTIFY_SOURCE=2", flag, "-c",
                test_write_file(test_format("%s.c", name), code), "-o", object);
    return object;
}

static const char *answering(const char *definition)
{
    return compile("answer", "-fPIC", test_format(PREAMBLE "KILN_EXTERNAL %s\n", definition));
}

static test_result link_app(const char *library)
{
    return TEST_RUN(KILN_CC, LINK_FIRST, "-no-pie", compile("app", "-fno-pic", app), library, "-o",
                    test_scratch_path("app"));
}

static test_result run_app(void)
{
    return TEST_RUN_OK(test_scratch_path("app"));
}

START_TEST(an_archive_supplies_what_only_kernels_call)
{
    const char *archive = test_scratch_path("libanswer.a");
    TEST_RUN_OK("ar", "rcs", archive,
                compile("base", "-g", PREAMBLE "KILN_EXTERNAL int base(void) { return 40; }"),
                answering("int base(void);\n"
                          "KILN_EXTERNAL int answer(int n) { return base() + n; }"));
    ck_assert_str_eq(link_app(archive).err, "");
    test_result result = run_app();
    ck_assert_str_eq(result.out, "answer 42\n");
    ck_assert_str_eq(result.err, "asked");
}
END_TEST

static const char *build_library(const char *definition)
{
    const char *library = test_scratch_path("libanswer.so");
    TEST_RUN_OK(KILN_CC, "-shared", answering(definition), "-o", library);
    return library;
}

START_TEST(a_changed_shared_library_is_noticed)
{
    ck_assert_str_eq(link_app(build_library("int answer(int n) { return n; }")).err, "");
    ck_assert_str_eq(run_app().out, "answer 2\n");
    build_library("int answer(int n) { return 10 * n; }");
    ck_assert_str_eq(run_app().out, "answer 20\n");
    build_library("float answer(float n) { return n; }");
    ASSERT_CONTAINS(run_app().out, "app.c declares 'answer' as i32 (i32), but answer.c defines");
}
END_TEST

START_TEST(a_definition_without_the_mark_fails_to_link)
{
    test_result result = link_app(compile("plain", "-fPIC", "int answer(int n) { return n; }"));
    ck_assert_int_ne(result.status, 0);
    ASSERT_CONTAINS(result.err, "answer.KILN_EXTERNAL");
}
END_TEST

START_TEST(arch_says_that_it_leaves_such_a_kernel_to_the_jit)
{
    test_result result =
        TEST_RUN_OK(KILN_CC, "--arch", "sm_86", "-c", test_write_file("app.c", app), "-o",
                    test_scratch_path("app.o"));
    ASSERT_CONTAINS(result.err, "warning: kernel 'ask' calls 'answer' of another file");
}
END_TEST

TEST_SUITE(external)
{
    tcase_add_test(tests, an_archive_supplies_what_only_kernels_call);
    tcase_add_test(tests, a_changed_shared_library_is_noticed);
    tcase_add_test(tests, a_definition_without_the_mark_fails_to_link);
    tcase_add_test(tests, arch_says_that_it_leaves_such_a_kernel_to_the_jit);
}
