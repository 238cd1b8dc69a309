/* What the CPU driver offers beyond driver.h: a thread that waits can do some of the work. */
#ifndef KILN_LIB_CPU_CPU_H
#define KILN_LIB_CPU_CPU_H

#include "lib/driver.h"

#include <stdatomic.h>

typedef bool kiln_command_filter(const kiln_command *command, const void *data);

/* Works on commands that pass the filter, until done is set or none has come for a moment. */
void kiln_cpu_help(kiln_device *cpu, const atomic_bool *done, kiln_command_filter *filter,
                   const void *data);

/* Brackets a waiter's sleep, during which its core is free for another thread. */
void kiln_cpu_note_sleeper(kiln_device *cpu, bool asleep);

#endif
