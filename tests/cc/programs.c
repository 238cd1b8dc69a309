/* Whole programs: how they are linked, and what their mistakes are told. */
#include "tests/cc/building.h"

static const char *compile(const char *source, const char *name)
{
    const char *object = test_scratch_path(name);
    TEST_RUN_OK(KILN_CC, "-O2", "-fPIC", "-c", source, "-o", object);
    return object;
}

static test_result link_with_gcc(const char *program, const char *object, const char *library)
{
    const char *folder = test_build_path("lib");
    return TEST_RUN("gcc", LINK_FIRST, object, library, "-L", folder, "-Xlinker", "-rpath",
                    "-Xlinker", folder, "-lkiln", "-lm", "-o", program);
}

START_TEST(gcc_links_kernels_from_static_and_shared_libraries)
{
    const char *app = compile(PROGRAM_SOURCE("app.c"), "app.o");
    const char *part = compile(PROGRAM_SOURCE("part.c"), "part.o");
    const char *libraries[] = {test_scratch_path("libpart.a"), test_scratch_path("libpart.so")};
    TEST_RUN_OK("ar", "rcs", libraries[0], part);
    TEST_RUN_OK(KILN_CC, "-shared", "-Wl,-z,defs", part, "-o", libraries[1]);

    for (int i = 0; i < 2; i++) {
        const char *program = test_scratch_path("app");
        ck_assert_str_eq(link_with_gcc(program, app, libraries[i]).err, "");
        assert_runs_right(program);
    }
}
END_TEST

START_TEST(a_kernel_built_without_the_plugin_fails_to_link)
{
    const char *object = test_scratch_path("saxpy.o");
    TEST_RUN_OK(test_llvm_tool("clang"), "-I", test_source_path("include"), "-c",
                test_source_path("tests/contract/saxpy.c"), "-o", object);
    test_result result = link_with_gcc(test_scratch_path("saxpy"), object, "-lm");
    ck_assert_int_ne(result.status, 0);
    ASSERT_CONTAINS(result.err, "kiln_global_id");
}
END_TEST

static const char *line_about(const char *text, const char *start)
{
    const char *line = strstr(text, start);
    ck_assert_msg(line, "no '%s' in: %.2000s", start, text);
    return test_format("%.*s", (int)strcspn(line, "\n"), line);
}

START_TEST(mistaken_launches_are_explained_and_run_nothing)
{
    const char *program = test_scratch_path("mistakes");
    TEST_RUN_OK(KILN_CC, LINK_FIRST, PROGRAM_SOURCE("mistakes.c"), "-o", program);
    test_result result = TEST_RUN_OK(program);
    ASSERT_CONTAINS(result.out, "two: KILN_ERROR_INVALID_ARGUMENT");
    ASSERT_CONTAINS(line_about(result.err, "warning"), "increment");
    ASSERT_CONTAINS(result.out, "increments: 1\n");
}
END_TEST

TEST_SUITE(programs)
{
    tcase_add_test(tests, gcc_links_kernels_from_static_and_shared_libraries);
    tcase_add_test(tests, a_kernel_built_without_the_plugin_fails_to_link);
    tcase_add_test(tests, mistaken_launches_are_explained_and_run_nothing);
}
