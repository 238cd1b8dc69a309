/* A correct use of HSA, for each test to depart from in one way. */
#ifndef KILN_TESTS_DOUBLES_HSA_TESTS_FIXTURE_H
#define KILN_TESTS_DOUBLES_HSA_TESTS_FIXTURE_H

#include "tests/support/support.h"

#include <glib.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <signal.h>
#include <stdlib.h>

#define ASSERT_HSA(call) ck_assert_int_eq(call, HSA_STATUS_SUCCESS)
#define ASSERT_HSA_ERROR(call, name) ck_assert_int_eq(call, HSA_STATUS_ERROR_##name)

enum { GROUP_ITEMS = 256, ITEMS = 2 * GROUP_ITEMS, BYTES = ITEMS * sizeof(uint32_t) };
#define POISON 0x7ff5deadU
#define NO_SIGNAL ((hsa_signal_t){0})

typedef struct {
    hsa_agent_t cpu, cards[4];
    unsigned card_count;
    hsa_amd_memory_pool_t kernarg_pool, host_pool, card_pool;
    hsa_queue_t *queue;
    hsa_signal_t queue_error; /* 0 until the queue's callback stores its status */
    uint32_t *in, *out;       /* ITEMS each, on the host; in[i] is random */
} fixture;

extern fixture the;

/* Starts the runtime, and fills in the agents. */
void find_agents(void);
/* That and all the rest, with kernels.cl loaded. */
void set_up(void);

typedef struct {
    char *bytes;
    size_t size;
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
} program;

extern program loaded;

/* Of the code objects beside the test program. Each replaces `loaded`; only the last freezes it. */
void read_code(const char *name);
hsa_status_t try_to_load(void);
void load(const char *name);
hsa_executable_symbol_t find_symbol(const char *name);

/* The first card has access. */
void *allocate(hsa_amd_memory_pool_t pool, size_t size);
hsa_signal_t new_signal(hsa_signal_value_t value);
/* Until it differs from that. Gives the new value. */
hsa_signal_value_t wait_while(hsa_signal_t signal, hsa_signal_value_t value);

/* ITEMS work-items in groups of GROUP_ITEMS, in order, with fences at system scope. */
hsa_kernel_dispatch_packet_t new_dispatch(const char *kernel, void *out, const void *in,
                                          uint32_t n);
hsa_barrier_and_packet_t new_barrier(hsa_signal_t dependency);
uint16_t packet_header(hsa_packet_type_t type, bool in_order, hsa_fence_scope_t acquire,
                       hsa_fence_scope_t release);
/* Fills the next slot, and gives its index. */
uint64_t write_packet(const void *packet);
/* That, and rings the doorbell. */
void submit(const void *packet);
/* That, and waits for it or for the queue's error. */
hsa_status_t try_to_run(hsa_kernel_dispatch_packet_t packet);
void run(hsa_kernel_dispatch_packet_t packet);
/* Holds the queue until the signal that it gives is set to 0. */
hsa_signal_t close_gate(void);
hsa_signal_t submit_behind_gate(hsa_kernel_dispatch_packet_t packet);
/* Starts a copy by the first card, and gives its signal. */
hsa_signal_t start_copy(void *to, const void *from, size_t size, hsa_signal_t dependency);

/* Runs it in a child, which must die of that signal with this on its standard error. */
void assert_dies(void (*scenario)(void), int signal, const char *message);

/* A test whose body, run after set_up, must abort with the message. */
#define ABORTS(name, message)                           \
    static void name##_body(void);                      \
    static void name##_scenario(void)                   \
    {                                                   \
        set_up();                                       \
        name##_body();                                  \
    }                                                   \
    START_TEST(name)                                    \
    {                                                   \
        assert_dies(name##_scenario, SIGABRT, message); \
    }                                                   \
    END_TEST                                            \
    static void name##_body(void)

#endif
