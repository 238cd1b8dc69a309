/* Building programs as a user would, in the build tree or against an installed Kiln. */
#ifndef KILN_TESTS_CC_BUILDING_H
#define KILN_TESTS_CC_BUILDING_H

#include "tests/support/support.h"

#include <glib.h>

#define KILN_CC test_build_path("bin/kiln-cc")
#define PROGRAM_SOURCE(name) test_source_path("tests/cc/programs/" name)

/* The first argument of any link with libkiln: a sanitized one needs its runtime loaded first. */
#define LINK_FIRST (*SANITIZER_RUNTIME ? "-Wl,--no-as-needed," SANITIZER_RUNTIME : "-Wl,-O1")

/* Inside what "make check" has installed under a DESTDIR: INSTALLED(BINDIR "/kiln-cc"). */
#define INSTALLED(path) test_build_path("tests/installed" path)

/* Makes a copy of that, for this test to alter, in a folder whose name has spaces and a comma.
 * Gives what stands in place of the DESTDIR. */
static inline const char *move_installation(void)
{
    const char *root = test_scratch_path("moved, with spaces");
    TEST_RUN_OK("cp", "--archive", "--link", INSTALLED(""), root);
    return root;
}

/* Sets the environment of a user of the installation under that DESTDIR. */
static inline void use_installation(const char *root)
{
    g_setenv("PATH", test_format("%s" BINDIR ":%s", root, g_getenv("PATH")), true);
    g_setenv("PKG_CONFIG_PATH", test_format("%s" PKGCONFIGDIR, root), true);
    g_unsetenv("MAKEFLAGS");
}

/* Skips the test unless the program is on PATH. */
static inline void require_program(const char *name, const char *package)
{
    g_autofree char *found = g_find_program_in_path(name);
    if (!found)
        test_skip(test_format("install %s", package));
}

static inline void assert_runs_right(const char *program)
{
    test_result result = TEST_RUN_OK(program);
    ASSERT_CONTAINS(result.out, ": 0 wrong");
    ck_assert_str_eq(result.err, "");
}

#endif
