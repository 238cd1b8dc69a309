/* What the CPU driver offers beyond driver.h. */
#ifndef KILN_LIB_CPU_CPU_H
#define KILN_LIB_CPU_CPU_H

#include "lib/driver.h"

#include <stdatomic.h>

/* ---- A thread that waits can do some of the work. */

typedef bool kiln_command_filter(const kiln_command *command, const void *data);

/* Works on commands that pass the filter, until done is set or none has come for a moment. */
void kiln_cpu_help(kiln_device *cpu, const atomic_bool *done, kiln_command_filter *filter,
                   const void *data);

/* Brackets a waiter's sleep, during which its core is free for another thread. */
void kiln_cpu_note_sleeper(kiln_device *cpu, bool asleep);

/* ---- A graph's commands, made ready once. Any number of replays may share a step. */

typedef struct kiln_cpu_step {
    kiln_command command;
    size_t args_at; /* the offset of a launch's block */
    atomic_bool quick, was_slow;
} kiln_cpu_step;

void kiln_cpu_step_init(kiln_cpu_step *step, const kiln_device *cpu, const kiln_command *command,
                        size_t args_at);

/* ---- Copies these rows of a box, counting through all its slices, on this thread. */

void kiln_cpu_copy_rows(const kiln_box *box, size_t first, size_t end);

#endif
