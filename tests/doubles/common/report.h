/* How a double speaks, and the FAKE_GPU_ variables that it reads. */
#ifndef KILN_TESTS_DOUBLES_COMMON_REPORT_H
#define KILN_TESTS_DOUBLES_COMMON_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#define FAKE_PRINTF __attribute__((format(printf, 1, 2)))

/* The caller did what a real driver leaves undefined. Says what, and aborts. */
FAKE_PRINTF _Noreturn void fake_broken_rule(const char *format, ...);
/* The caller may be right, but the double cannot tell or cannot go on. Says why, and aborts. */
FAKE_PRINTF _Noreturn void fake_unsupported(const char *format, ...);
/* A line on standard error, for what a real driver would pass on as a bare code. */
FAKE_PRINTF void fake_note(const char *format, ...);
/* A line in the file that FAKE_GPU_TRACE names, if any. */
FAKE_PRINTF void fake_trace(const char *format, ...);

/* An empty variable counts as unset. */
const char *fake_setting(const char *name, const char *otherwise);
uint64_t fake_setting_number(const char *name, uint64_t otherwise);

#endif
