/* These tests call the fake driver directly, with no part of Kiln between. */
#ifndef KILN_TESTS_DOUBLES_CUDA_TESTS_FIXTURE_H
#define KILN_TESTS_DOUBLES_CUDA_TESTS_FIXTURE_H

#include "tests/doubles/common/calls.h"
#include "tests/doubles/common/memory.h"
#include "tests/support/support.h"

#include <cuda.h>
#include <glib.h>
#include <semaphore.h>
#include <signal.h>

#define CU(call) ck_assert_int_eq(call, CUDA_SUCCESS)
#define FAILS(call, error) ck_assert_int_eq(call, CUDA_ERROR_##error)

#define PTX_HEADER ".version 7.1\n.target sm_86\n.address_size 64\n"

void pose_as(const char *cards);
/* Makes that card's primary context current. */
CUcontext use_card(int ordinal);
/* The same for a single sm_86. */
CUcontext start(void);

CUstream new_stream(void);
CUevent new_event(void);
CUdeviceptr new_device_memory(size_t bytes);
/* Pinned and zeroed. */
void *new_host_memory(size_t bytes);
/* Stops the stream until the semaphore is posted. */
sem_t *hold(CUstream stream);
/* Posts it a little later, and sets the flag just before. */
void release_later(sem_t *gate, _Atomic bool *released);

/* The body starts with its pointer in %out and its thread's global index in %id, both 64 bits. It
 * has the registers %p0, %h0, %r0 and %d0 of 1, 16, 32 and 64 bits, and seven more of each. */
CUfunction kernel_of(const char *declarations, const char *body);
CUresult launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream, void *out);
/* The same, and waits. */
CUresult run(CUfunction kernel, unsigned blocks, unsigned threads, void *out);

#endif
