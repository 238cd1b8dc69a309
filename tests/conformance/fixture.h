/* What the runtime's tests share. Whatever these return lasts until the test ends. */
#ifndef KILN_TESTS_CONFORMANCE_FIXTURE_H
#define KILN_TESTS_CONFORMANCE_FIXTURE_H

#include "tests/support/support.h"

#include <semaphore.h>
#include <stdatomic.h>

#define ADD_DEVICE_TEST(tests, name) tcase_add_loop_test(tests, name, 0, test_device_count())

/* The call must give this status, and a message that holds each of the parts. */
#define ASSERT_FAILS(call, status, ...) \
    fixture_assert_fails(call, status, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define ASSERT_INVALID(call, ...) ASSERT_FAILS(call, KILN_ERROR_INVALID_ARGUMENT, __VA_ARGS__)
void fixture_assert_fails(kiln_status got, kiln_status status, const char *const *parts,
                          const char *file, int line);

#define SUBMIT(...) KILN_DESC(kiln_submit_desc, __VA_ARGS__)
#define LAUNCH(...) KILN_DESC(kiln_launch_desc, .global = __VA_ARGS__)

kiln_context *new_context(const kiln_context_desc *desc);
kiln_device *selected(kiln_context *context, const char *selector);
/* The CPU; or in a rehearsal, which rules that out, the last GPU. */
kiln_device *second_device(void);
kiln_queue *in_order_queue(kiln_device *device);
kiln_queue *out_of_order_queue(kiln_device *device);
/* Zeroed memory that the host and kernels share. It is host memory, because managed memory can
 * hang a real card: only a few small tests use kiln_malloc_shared. */
void *shared_zeros(kiln_queue *queue, size_t bytes);
/* Somewhere to receive an event. */
kiln_event **event_slot(void);
kiln_module *new_module(kiln_context *context, kiln_language language, const char *code);
kiln_kernel *new_kernel(kiln_context *context, kiln_language language, const char *code,
                        const char *name);

/* step(uint32_t *to, const uint32_t *from, uint32_t bias) does to[i] = 3 * to[i] + from[i] + bias,
 * so its result depends on the order of launches. */
extern const char step_ir[];
kiln_kernel *step_kernel(kiln_context *context);
kiln_status launch_step(kiln_queue *queue, kiln_kernel *step, uint32_t *to, const uint32_t *from,
                        uint32_t bias, const kiln_launch_desc *desc);
/* Checks that the queue works, by running a kernel on it. */
void assert_queue_works(kiln_queue *queue);

/* A host task that holds up its dependants until the gate is posted. */
sem_t *add_gate(kiln_queue *queue, kiln_event **event);

/* Host tasks. The first adds 1 to an atomic_int; the second gives KILN_ERROR_KERNEL. */
kiln_status count_task(void *counter);
kiln_status failing_task(void *unused);

uint64_t device_property(const kiln_device *device, kiln_device_key key);
const char *device_text(const kiln_device *device, kiln_device_text_key key);

/* A log callback that gathers the messages, one to a line. */
void gather_log(void *unused, kiln_log_level level, const char *message);
const char *gathered_log(void);
unsigned count_in(const char *text, const char *part);

#endif
