/* Kiln under load. A wrong result ends the program. */
#ifndef KILN_BENCH_LOAD_LOAD_H
#define KILN_BENCH_LOAD_LOAD_H

#include <glib.h>
#include <kiln.h>

/* The parts. Each prints its findings, and says whether they meet its goal. */
bool load_crowd(unsigned commands);
bool load_modules(unsigned modules);
bool load_soak(unsigned seconds);
bool load_kernels(unsigned kernels);
bool load_flight(unsigned commands);
bool load_instructions(unsigned instructions);

/* Has 16 threads submit about this many commands to the context. Gives the exact number. */
unsigned crowd_run(kiln_context *context, unsigned commands, uint32_t seed);

void must(kiln_status status);
void must_equal(uint32_t got, uint32_t expected, const char *what);

kiln_queue *open_queue(kiln_context *context, bool out_of_order);
uint32_t *new_cells(kiln_queue *queue, size_t count);

/* Adds the IR of a kernel that does *cell = 3 * *cell + value + bias. */
void append_step(GString *ir, const char *name, uint32_t bias);
/* Such a kernel, which alone keeps its module. */
kiln_kernel *new_step(kiln_context *context, uint32_t bias);
void submit_step(kiln_queue *queue, kiln_kernel *step, kiln_arg cell, uint32_t value,
                 kiln_events after, kiln_event **event);

/* The processor time of this process and of the workers that have ended. */
double cpu_seconds(void);

#endif
