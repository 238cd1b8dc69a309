/* What the HSA driver's tests share. Set the double's variables before the first of these. */
#ifndef KILN_TESTS_HSA_FIXTURE_H
#define KILN_TESTS_HSA_FIXTURE_H

#include "tests/conformance/fixture.h"

#include <glib.h>

/* A queue on the first of these cards. */
kiln_queue *queue_on(const char *cards);

/* How often the double has had a call or an event, and what it is to fail from now on. */
uint64_t calls_of(const char *name);
void inject(const char *rules);

/* Launches one of the kernels in fixture.c, all of which take one pointer. */
kiln_status run(kiln_queue *queue, const char *kernel, void *memory, const kiln_launch_desc *desc);

/* Launches a kernel that keeps its ring busy until it is let go. */
int *hold(kiln_queue *queue, kiln_event **event);
void let_go(int *held);

void *device_memory(kiln_queue *queue, size_t bytes);

#endif
