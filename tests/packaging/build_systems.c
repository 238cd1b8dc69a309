/* project/ is built in each way that a user might, against an installation that has been moved. */
#include "config.h"
#include "tests/cc/building.h"

#include <glib/gstdio.h>

/* Not move_installation's comma, at which -Wl would split the rpath. */
static const char *enter_project(void)
{
    const char *root = test_scratch_path("moved with spaces"), *copy = test_scratch_path("project");
    TEST_RUN_OK("cp", "--archive", "--link", INSTALLED(""), root);
    TEST_RUN_OK("cp", "--recursive", "--no-preserve=mode",
                test_source_path("tests/packaging/project"), copy);
    ck_assert_int_eq(g_chdir(copy), 0);
    use_installation(root);
    const char *const kilns_own[] = {"CC", "CFLAGS", "CPPFLAGS", "CXX", "CXXFLAGS", "LDFLAGS"};
    for (size_t i = 0; i < G_N_ELEMENTS(kilns_own); i++)
        g_unsetenv(kilns_own[i]);
    return root;
}

static void assert_uses(const char *program, const char *root)
{
    ASSERT_CONTAINS(TEST_RUN_OK("ldd", program).out, root);
}

static void assert_gives_version(const char *program, const char *root)
{
    assert_uses(program, root);
    ck_assert_str_eq(TEST_RUN_OK(program).out, PACKAGE_VERSION "\n");
}

START_TEST(a_makefile_takes_kiln_cc_and_pkg_config)
{
    const char *root = enter_project();
    TEST_RUN_OK("make", "--file=by-hand.mk", "CC=kiln-cc", "main", "version");
    assert_runs_right("./main");
    assert_uses("./main", root);
    ASSERT_CONTAINS(test_read_file("squares.d", NULL), "squares.h");
    assert_gives_version("./version", root);
    TEST_RUN_OK("pkg-config", "--exact-version=" PACKAGE_VERSION, "kiln");
}
END_TEST

START_TEST(autotools_takes_kiln_cc)
{
    enter_project();
    TEST_RUN_OK("autoreconf", "--install");
    ASSERT_CONTAINS(TEST_RUN_OK("./configure", "CC=kiln-cc").out, "style of kiln-cc... gcc3");
    TEST_RUN_OK("make");
    assert_runs_right("./main");
}
END_TEST

static const char *build_with_cmake(const char *compiler, const char *setting)
{
    require_program("cmake", "cmake");
    const char *root = enter_project();
    g_setenv("CC", compiler, true);
    test_result result = TEST_RUN_OK("cmake", "-B", "build", setting,
                                     test_format("-DCMAKE_PREFIX_PATH=%s" PREFIX, root));
    ck_assert_str_eq(result.err, "");
    TEST_RUN_OK("cmake", "--build", "build");
    assert_runs_right("build/main");
    assert_gives_version("build/version", root);
    return root;
}

START_TEST(cmake_builds_kernels_in_a_project_of_gccs)
{
    const char *root = build_with_cmake("gcc", "-DCMAKE_BUILD_TYPE=Release");
    TEST_RUN_OK("grep", "--quiet", "target sm_86", "build/main");

    /* ARCH has embedded the code. */
    ck_assert_int_eq(g_remove(test_format("%s" LIBDIR "/kiln/kiln-worker", root)), 0);
    g_setenv("KILN_CACHE_DIR", test_scratch_path("empty cache"), true);
    assert_runs_right("build/main");
}
END_TEST

START_TEST(cmake_takes_kiln_cc)
{
    build_with_cmake("kiln-cc", "-DBUILD_SHARED_LIBS=ON");
    assert_runs_right("build/plain");
}
END_TEST

START_TEST(cmake_compares_versions)
{
    require_program("cmake", "cmake");
    test_write_file("CMakeLists.txt",
                    "cmake_minimum_required(VERSION 3.19)\n"
                    "project(versions NONE)\n"
                    "foreach(wanted 0.0.1 " PACKAGE_VERSION " 99 0...99 0...<0.0.9)\n"
                    "  find_package(kiln ${wanted} QUIET PATHS ${where} NO_DEFAULT_PATH)\n"
                    "  string(APPEND found ${kiln_FOUND})\n"
                    "endforeach()\n"
                    "message(${found})\n");
    test_result result =
        TEST_RUN_OK("cmake", "-S", test_scratch_path(""), "-B", test_scratch_path("build"),
                    test_format("-Dwhere=%s", INSTALLED(CMAKEDIR)));
    ck_assert_str_eq(result.err, "11010\n");
}
END_TEST

TEST_SUITE(build_systems)
{
    tcase_add_test(tests, a_makefile_takes_kiln_cc_and_pkg_config);
    tcase_add_test(tests, autotools_takes_kiln_cc);
    tcase_add_test(tests, cmake_builds_kernels_in_a_project_of_gccs);
    tcase_add_test(tests, cmake_takes_kiln_cc);
    tcase_add_test(tests, cmake_compares_versions);
}
