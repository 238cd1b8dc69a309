/* The samples check their own results. These tests run them, and check those checks. */
#ifndef KILN_TESTS_APPLICATIONS_SAMPLES_H
#define KILN_TESTS_APPLICATIONS_SAMPLES_H

#include "tests/support/support.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define POISSON test_build_path("tests/applications/built/poisson/poisson")
#define HYDRO test_build_path("tests/applications/built/hydro/hydro")
#define HYDRO_MPI test_build_path("tests/applications/built/hydro/hydro-mpi")

static inline const char *text_after(const char *text, const char *label)
{
    ASSERT_CONTAINS(text, label);
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

static inline const char *fingerprint(test_result run)
{
    ASSERT_CONTAINS(run.out, "hydro: passed");
    return test_format("%.16s", text_after(run.out, "fingerprint "));
}

static inline void assert_fails(test_result run, int status, const char *cause)
{
    ck_assert_int_eq(run.status, status);
    ASSERT_CONTAINS(run.err, cause);
    ck_assert_str_eq(run.out, "");
}

#endif
