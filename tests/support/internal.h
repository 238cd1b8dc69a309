/* Shared by the support library's own files. */
#ifndef KILN_TESTS_SUPPORT_INTERNAL_H
#define KILN_TESTS_SUPPORT_INTERNAL_H

#include "tests/support/support.h"

/* Takes memory from GLib and holds it until the process ends. */
void *test_keep(void *memory);

/* Makes this run's folder, and an environment in which nothing of the user's is read or written. */
void test_sandbox_open(const char *program);
/* The machine's GPUs start hidden. Revealing them restores the user's own settings. */
void test_sandbox_reveal_gpus(void);
void test_sandbox_hide_gpus(void);
/* Removes the folder, unless there is a failure to look into. */
void test_sandbox_close(bool keep);

#endif
