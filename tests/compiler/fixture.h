/* A compiler whose log the test can read, and small jobs for it. */
#ifndef KILN_TESTS_COMPILER_FIXTURE_H
#define KILN_TESTS_COMPILER_FIXTURE_H

#include "lib/compiler/compiler.h"
#include "tests/support/support.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    kiln_compiler *compiler;
    atomic_int workers_started, last_worker, warnings;
    char warning[1024];
} fixture;

/* Each is a new start, as far as the cache is concerned. */
fixture *fixture_open(kiln_compiler_settings settings);
#define FIXTURE(...) fixture_open((kiln_compiler_settings){__VA_ARGS__})
void fixture_close(fixture *f);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fixture, fixture_close)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_prepared, kiln_prepared_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_binary, kiln_binary_clear)

/* IR with the kernels "first" and "second". */
extern const char two_kernels[];

/* Source starts from the test's own folder. */
kiln_prepare_job job_for(kiln_language language, const char *code);
/* Prepares a job, and throws the result away. */
kiln_status try_job(fixture *f, kiln_prepare_job job);
kiln_status try_ir(fixture *f);

/* Whether a process has ended, or does within a few seconds. */
bool process_ends(int pid);

#endif
