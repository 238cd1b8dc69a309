/* What the files of the HSA driver share.
 *
 * Kernels run on rings: the hardware's queues, of which each card has a few. Copies that are not
 * small run on its DMA engines, and are started only once nothing holds them up, because a copy
 * that waits there stalls the engine for the whole process and cannot be taken back. */
#ifndef KILN_LIB_HSA_HSA_H
#define KILN_LIB_HSA_HSA_H

#include "lib/driver.h"
#include "lib/gpu/pool.h"
#include "lib/gpu/range.h"
#include "lib/hsa/slabs.h"
#include "lib/support/base.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

/* ---- loader.c */

#define KILN_HSA_SYMBOLS(X)                      \
    X(hsa_agent_get_info)                        \
    X(hsa_agent_iterate_isas)                    \
    X(hsa_amd_agent_iterate_memory_pools)        \
    X(hsa_amd_agent_memory_pool_get_info)        \
    X(hsa_amd_agents_allow_access)               \
    X(hsa_amd_memory_async_copy)                 \
    X(hsa_amd_memory_pool_allocate)              \
    X(hsa_amd_memory_pool_free)                  \
    X(hsa_amd_memory_pool_get_info)              \
    X(hsa_amd_pointer_info)                      \
    X(hsa_amd_profiling_get_dispatch_time)       \
    X(hsa_amd_profiling_set_profiler_enabled)    \
    X(hsa_amd_register_system_event_handler)     \
    X(hsa_amd_signal_create)                     \
    X(hsa_amd_signal_wait_any)                   \
    X(hsa_code_object_reader_create_from_memory) \
    X(hsa_code_object_reader_destroy)            \
    X(hsa_executable_create_alt)                 \
    X(hsa_executable_destroy)                    \
    X(hsa_executable_freeze)                     \
    X(hsa_executable_get_symbol_by_name)         \
    X(hsa_executable_load_agent_code_object)     \
    X(hsa_executable_symbol_get_info)            \
    X(hsa_init)                                  \
    X(hsa_isa_get_info_alt)                      \
    X(hsa_iterate_agents)                        \
    X(hsa_queue_add_write_index_relaxed)         \
    X(hsa_queue_create)                          \
    X(hsa_queue_destroy)                         \
    X(hsa_queue_inactivate)                      \
    X(hsa_signal_exchange_scacq_screl)           \
    X(hsa_signal_load_scacquire)                 \
    X(hsa_signal_silent_store_relaxed)           \
    X(hsa_signal_store_screlease)                \
    X(hsa_signal_wait_scacquire)                 \
    X(hsa_status_string)                         \
    X(hsa_system_get_info)

#define KILN_HSA_FIELD(name) __typeof__(name) *(name);
typedef struct {
    KILN_HSA_SYMBOLS(KILN_HSA_FIELD)
} kiln_hsa_api;

/* Constant once kiln_hsa_start has succeeded. */
extern kiln_hsa_api kiln_hsa;

/* Opens the library and initialises it, for good. Call it until it succeeds. */
kiln_status kiln_hsa_start(void);

/* Sets the message "WHAT (HSA_STATUS_NAME)", and gives the status. */
__attribute__((format(printf, 3, 4))) kiln_status kiln_hsa_fail(kiln_status status,
                                                                hsa_status_t code, const char *what,
                                                                ...);

/* Adds "; NAME is 'VALUE'" to the error text if that variable is set. */
void kiln_hsa_mention(const char *variable);

#define KILN_HSA_OVERRIDE "HSA_OVERRIDE_GFX_VERSION"

/* Passes one of the runtime's own failures up. */
#define KILN_HSA_TRY(expression)           \
    do {                                   \
        hsa_status_t tried = (expression); \
        if (tried != HSA_STATUS_SUCCESS)   \
            return tried;                  \
    } while (0)

/* ---- agents.c */

/* The facts of a GPU. */
typedef struct {
    hsa_agent_t gpu, cpu;
    hsa_amd_memory_pool_t device_pool, host_pool, kernarg_pool;
    kiln_gpu_limits limits;
    uint64_t ticks_per_ms; /* for time-outs */
    char isa[128];         /* as the runtime reports it, without the triple */
    kiln_device_info info;
} kiln_hsa_agent;

/* Fails, saying why, if Kiln cannot use it. */
kiln_status kiln_hsa_agent_describe(hsa_agent_t gpu, kiln_hsa_agent *agent);

/* ---- cards.c */

/* A GPU, which all contexts share. It lasts as long as the process. */
typedef struct kiln_hsa_card {
    kiln_hsa_agent agent;
    char label[300]; /* for messages: "hsa:0 (AMD Instinct MI100)" */
    struct kiln_hsa_engine *engine;
    struct kiln_hsa_card *next;

    /* The two ways in which memory changes behind the back of the card's caches. */
    atomic_size_t host_allocations;
    _Atomic uint64_t copies;

    /* Rings that were closed by a failure, and how many of those a release has followed. */
    _Atomic uint64_t ring_failures, released_failures;

    atomic_bool used, lost;
    hsa_amd_event_t loss;  /* set before lost is, unless silent is */
    atomic_bool unguarded; /* the runtime would not report its loss: see probe.c */
    atomic_bool silent;
} kiln_hsa_card;

/* Gives the first of them, or says why there are none. */
kiln_status kiln_hsa_cards(const kiln_context *context, kiln_hsa_card **first);

/* Records the loss as the error text, to follow the card's label: "was lost to a page fault". */
void kiln_hsa_describe_loss(const kiln_hsa_card *card);

/* One context's use of a card. */
typedef struct {
    kiln_hsa_card *card;
    bool open;
    kiln_gpu_pool pool;
    kiln_hsa_slabs slabs;
} kiln_hsa_device;

static inline kiln_hsa_device *kiln_hsa_state(const kiln_device *device)
{
    return kiln_device_get_info(device)->state;
}

/* ---- signals.c */

typedef struct kiln_hsa_signal {
    hsa_signal_t handle;
    bool interrupts; /* or else waiting for it on the host would spin */
    atomic_size_t refs;
    struct kiln_hsa_signal *next;
} kiln_hsa_signal;

/* Its value is 1. Whatever is to see it reach 0 must hold a reference until it has. */
kiln_status kiln_hsa_signal_take(bool interrupts, kiln_hsa_signal **signal);
/* Accepts NULL. */
void kiln_hsa_signal_release(kiln_hsa_signal *signal);
/* Ends the only reference to one that a lost card may yet write to, and never reuses it. */
void kiln_hsa_signal_abandon(kiln_hsa_signal *signal);

/* ---- memory.c */

void kiln_hsa_memory_init(kiln_hsa_device *state);
void kiln_hsa_memory_destroy(kiln_hsa_device *state);
kiln_status kiln_hsa_allocate(kiln_allocation *allocation);
void kiln_hsa_deallocate(const kiln_allocation *allocation);

/* Memory from one of the host's pools that the card may reach. */
hsa_status_t kiln_hsa_allocate_host(const kiln_hsa_agent *agent, hsa_amd_memory_pool_t pool,
                                    size_t bytes, void **base);

/* ---- copies.c */

bool kiln_hsa_can_stream(const kiln_command *command);
kiln_status kiln_hsa_transfer(kiln_device *device, const kiln_command *command);
bool kiln_hsa_are_peers(kiln_device *device, kiln_device *source);
kiln_status kiln_hsa_copy_from_peer(kiln_device *device, kiln_device *source,
                                    const kiln_command *command);

/* ---- programs.c */

typedef struct {
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    uint64_t object;
    uint32_t kernarg_bytes, group_bytes, private_bytes;
} kiln_hsa_kernel;

kiln_status kiln_hsa_load(kiln_device *device, kiln_program *program);
void kiln_hsa_unload(kiln_device *device, kiln_program *program);

/* ---- streams.c */

kiln_status kiln_hsa_open_stream(kiln_device *device, bool out_of_order, void **stream);
void kiln_hsa_close_stream(kiln_device *device, void *stream);
kiln_status kiln_hsa_submit(kiln_device *device, void *stream, kiln_command *command);

/* ---- monitor.c */

/* NULL if there is no memory. */
struct kiln_hsa_engine *kiln_hsa_engine_create(kiln_hsa_card *card);
/* These are counted. The card has its rings and its thread while it is open. */
kiln_status kiln_hsa_engine_open(struct kiln_hsa_engine *engine);
void kiln_hsa_engine_close(struct kiln_hsa_engine *engine);
/* Has the thread look at the card. Takes no lock, so the runtime's callbacks may use it. */
void kiln_hsa_engine_wake(struct kiln_hsa_engine *engine);

/* ---- faults.c */

/* Fails, saying what happened, if the card is lost. */
kiln_status kiln_hsa_check(kiln_hsa_card *card);

#endif
