#ifndef KILN_TESTS_CUDA_FIXTURE_H
#define KILN_TESTS_CUDA_FIXTURE_H

#include "tests/conformance/fixture.h"

#include <cuda.h>
#include <glib.h>

/* A function of the double, which only some tests load. It takes the name that cuda.h gives. */
#define DOUBLE(function) ((__typeof__(function) *)double_symbol(G_STRINGIFY(function)))
#define CU(function, ...) ck_assert_int_eq(DOUBLE(function)(__VA_ARGS__), CUDA_SUCCESS)
void *double_symbol(const char *name);

/* See tests/doubles/README.md. */
uint64_t calls(const char *function);
void inject(const char *rules);

/* Poses as these cards, and gives an in-order queue on the first. */
kiln_queue *start(const char *cards);
/* Makes a card's primary context current, as an application's CUDA runtime would. */
CUcontext bind_card(int ordinal);
/* Keeps an in-order queue's stream busy until the semaphore is posted. */
sem_t *hold(CUstream stream);
CUstream stream_of(kiln_queue *queue);

kiln_kernel *opencl_kernel(const char *source);
/* Zeroed device memory. */
uint32_t *device_cells(kiln_queue *queue, size_t count);
uint32_t read_cell(kiln_queue *queue, const uint32_t *cell);

#endif
