#include "tests/doubles/hsa/runtime/signals.h"

#include "tests/doubles/hsa/runtime/engine.h"
#include "tests/doubles/hsa/runtime/handlers.h"

enum { MAX_INTERRUPT_SIGNALS = 4096, EARLY_WAKE_PERIOD = 3 };

/* Handles are never used twice, so a stale one is always caught. */
static GHashTable *by_handle;
static uint64_t next_handle = 0x5160000000;
static unsigned interrupt_signals, waits;
static pthread_cond_t waiters_wake = PTHREAD_COND_INITIALIZER;

void signals_start(void)
{
    by_handle = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    interrupt_signals = waits = 0;
}

void signals_stop(void)
{
    g_clear_pointer(&by_handle, g_hash_table_unref);
}

hsa_signal_t signal_create(hsa_signal_value_t value, bool is_gpu_only)
{
    fake_signal *signal = g_new(fake_signal, 1);
    *signal = (fake_signal){.value = value, .is_gpu_only = is_gpu_only};
    interrupt_signals += !is_gpu_only;
    next_handle += 64;
    g_hash_table_insert(by_handle, (void *)next_handle, signal);
    return (hsa_signal_t){next_handle};
}

void signal_destroy(hsa_signal_t handle)
{
    const fake_signal *signal = signal_from_handle(handle);
    if (signal->watches.head)
        fake_broken_rule("a signal was destroyed while %s still uses it",
                         ((signal_watch *)signal->watches.head->data)->who);
    interrupt_signals -= !signal->is_gpu_only;
    g_hash_table_remove(by_handle, (void *)handle.handle);
}

fake_signal *signal_from_handle(hsa_signal_t handle)
{
    return g_hash_table_lookup(by_handle, (void *)handle.handle);
}

static fake_signal *live_signal(hsa_signal_t handle, const char *user)
{
    fake_signal *signal = signal_from_handle(handle);
    if (!signal)
        fake_broken_rule("%s was given the signal %#" PRIx64 ", which does not exist", user,
                         handle.handle);
    return signal;
}

static bool meets(const signal_watch *watch, hsa_signal_value_t value)
{
    switch (watch->condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == watch->value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != watch->value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < watch->value;
    default:
        return value >= watch->value;
    }
}

void signal_set(fake_signal *signal, hsa_signal_value_t value)
{
    for (GList *link = signal->watches.head; link; link = link->next) {
        const signal_watch *watch = link->data;
        if (watch->wake && meets(watch, value))
            pthread_cond_broadcast(watch->wake);
        else if (watch->wake && signal->value == 0 && meets(watch, 0))
            fake_broken_rule("a signal went from 0 to %" PRId64 " before %s had seen the 0", value,
                             watch->who);
    }
    signal->value = value;
}

void watch_start(signal_watch *watch, hsa_signal_t handle, const char *who, pthread_cond_t *wake)
{
    if (!handle.handle)
        return;
    watch->signal = live_signal(handle, who);
    watch->who = who;
    watch->wake = wake;
    watch->link = (GList){.data = watch};
    g_queue_push_tail_link(&watch->signal->watches, &watch->link);
}

bool watch_is_met(const signal_watch *watch)
{
    return watch->signal && meets(watch, watch->signal->value);
}

void watch_end(signal_watch *watch)
{
    if (watch->signal)
        g_queue_unlink(&watch->signal->watches, &watch->link);
    watch->signal = NULL;
}

static hsa_status_t create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                           bool is_gpu_only, hsa_signal_t *handle)
{
    HOLD_LOCK();
    REQUIRE(handle && (consumers || !count), INVALID_ARGUMENT);
    bool only_cards = count > 0;
    for (uint32_t i = 0; i < count; i++) {
        REQUIRE(agent_from_handle(consumers[i]), INVALID_AGENT);
        only_cards &= agent_from_handle(consumers[i])->is_card;
    }
    is_gpu_only |= only_cards;
    REQUIRE(is_gpu_only || interrupt_signals < MAX_INTERRUPT_SIGNALS, OUT_OF_RESOURCES);
    *handle = signal_create(value, is_gpu_only);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t *consumers, hsa_signal_t *signal)
{
    ENTER();
    return create(initial_value, num_consumers, consumers, false, signal);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *signal)
{
    ENTER();
    return create(initial_value, num_consumers, consumers, attributes != 0, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(signal.handle, INVALID_ARGUMENT);
    REQUIRE(!live_signal(signal, __func__)->doorbell_of, INVALID_SIGNAL);
    signal_destroy(signal);
    return HSA_STATUS_SUCCESS;
}

/* ---- Reading and writing. The lock gives every memory order the strongest meaning. */

typedef enum { LOAD, STORE, ADD, SUBTRACT, SWAP_IF } operation;

static hsa_signal_value_t operate(const char *function, hsa_signal_t handle, operation what,
                                  hsa_signal_value_t operand, hsa_signal_value_t expected)
{
    system_enter_or_abort(function);
    HOLD_LOCK();
    fake_signal *signal = live_signal(handle, function);
    hsa_signal_value_t old = signal->value;
    if (signal->doorbell_of && what != STORE)
        fake_broken_rule("%s was given a doorbell, which can only be stored to", function);
    if (signal->doorbell_of)
        queue_ring(signal->doorbell_of, operand);
    else if (what == ADD || what == SUBTRACT)
        signal_set(signal, what == ADD ? old + operand : old - operand);
    else if (what == STORE || (what == SWAP_IF && old == expected))
        signal_set(signal, operand);
    return old;
}

#define DEFINE_LOAD(name)                          \
    hsa_signal_value_t name(hsa_signal_t signal)   \
    {                                              \
        return operate(#name, signal, LOAD, 0, 0); \
    }
#define DEFINE_WRITE(name, what)                             \
    void name(hsa_signal_t signal, hsa_signal_value_t value) \
    {                                                        \
        operate(#name, signal, what, value, 0);              \
    }
#define DEFINE_UPDATES(order)                                                                     \
    DEFINE_WRITE(hsa_signal_add_##order, ADD)                                                     \
    DEFINE_WRITE(hsa_signal_subtract_##order, SUBTRACT)                                           \
    hsa_signal_value_t hsa_signal_exchange_##order(hsa_signal_t signal, hsa_signal_value_t value) \
    {                                                                                             \
        return operate(__func__, signal, STORE, value, 0);                                        \
    }                                                                                             \
    hsa_signal_value_t hsa_signal_cas_##order(hsa_signal_t signal, hsa_signal_value_t expected,   \
                                              hsa_signal_value_t value)                           \
    {                                                                                             \
        return operate(__func__, signal, SWAP_IF, value, expected);                               \
    }

DEFINE_LOAD(hsa_signal_load_relaxed)
DEFINE_LOAD(hsa_signal_load_scacquire)
DEFINE_WRITE(hsa_signal_store_relaxed, STORE)
DEFINE_WRITE(hsa_signal_store_screlease, STORE)
DEFINE_WRITE(hsa_signal_silent_store_relaxed, STORE)
DEFINE_WRITE(hsa_signal_silent_store_screlease, STORE)
DEFINE_UPDATES(relaxed)
DEFINE_UPDATES(scacquire)
DEFINE_UPDATES(screlease)
DEFINE_UPDATES(scacq_screl)

/* ---- Waiting */

static uint32_t first_met(const signal_watch *watches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (watch_is_met(&watches[i]))
            return i;
    return UINT32_MAX;
}

/* Gives the index of a watch that is met, or UINT32_MAX once the time is up. */
static uint32_t wait_for_any(const signal_watch *watches, uint32_t count, uint64_t timeout_ticks)
{
    uint64_t now = system_now_ns();
    uint64_t deadline = timeout_ticks < UINT64_MAX / 100 ? now + timeout_ticks * NS_PER_TICK : 0;
    uint32_t met;
    while ((met = first_met(watches, count)) == UINT32_MAX &&
           (!deadline || system_now_ns() < deadline)) {
        handlers_forbid_blocking("a wait for a signal");
        engine_hurry();
        system_wait(&waiters_wake, deadline);
    }
    return met;
}

static const fake_signal *start_waiting(signal_watch *watch, hsa_signal_t handle,
                                        const char *function)
{
    const fake_signal *signal = live_signal(handle, function);
    watch_start(watch, handle, "a waiting thread", &waiters_wake);
    return signal;
}

static hsa_signal_value_t wait_for_one(const char *function, hsa_signal_t handle,
                                       hsa_signal_condition_t condition, hsa_signal_value_t value,
                                       uint64_t timeout_ticks)
{
    system_enter_or_abort(function);
    HOLD_LOCK();
    signal_watch watch = {.condition = condition, .value = value};
    const fake_signal *signal = start_waiting(&watch, handle, function);
    if (!watch_is_met(&watch) && waits++ % EARLY_WAKE_PERIOD != 0)
        wait_for_any(&watch, 1, timeout_ticks);
    watch_end(&watch);
    return signal->value;
}

#define DEFINE_WAIT(name)                                                            \
    hsa_signal_value_t name(hsa_signal_t signal, hsa_signal_condition_t condition,   \
                            hsa_signal_value_t compare_value, uint64_t timeout_hint, \
                            hsa_wait_state_t wait_state_hint)                        \
    {                                                                                \
        (void)wait_state_hint;                                                       \
        return wait_for_one(#name, signal, condition, compare_value, timeout_hint);  \
    }

DEFINE_WAIT(hsa_signal_wait_relaxed)
DEFINE_WAIT(hsa_signal_wait_scacquire)

uint32_t hsa_amd_signal_wait_any(uint32_t signal_count, hsa_signal_t *signals,
                                 hsa_signal_condition_t *conds, hsa_signal_value_t *values,
                                 uint64_t timeout_hint, hsa_wait_state_t wait_hint,
                                 hsa_signal_value_t *satisfying_value)
{
    (void)wait_hint;
    system_enter_or_abort(__func__);
    HOLD_LOCK();
    g_autofree signal_watch *watches = g_new0(signal_watch, signal_count);
    for (uint32_t i = 0; i < signal_count; i++) {
        watches[i] = (signal_watch){.condition = conds[i], .value = values[i]};
        start_waiting(&watches[i], signals[i], __func__);
    }
    uint32_t met = wait_for_any(watches, signal_count, timeout_hint);
    if (met != UINT32_MAX && satisfying_value)
        *satisfying_value = watches[met].signal->value;
    for (uint32_t i = 0; i < signal_count; i++)
        watch_end(&watches[i]);
    return met;
}

/* ---- Profiling */

static hsa_status_t get_times(hsa_signal_t handle, uint64_t *start, uint64_t *end)
{
    HOLD_LOCK();
    const fake_signal *signal = signal_from_handle(handle);
    REQUIRE(signal, INVALID_SIGNAL);
    if (!signal->end_ticks)
        fake_broken_rule("times were read from a signal whose work is unfinished or was not timed");
    *start = signal->start_ticks;
    *end = signal->end_ticks;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time)
{
    ENTER();
    REQUIRE(time, INVALID_ARGUMENT);
    REQUIRE(agent_from_handle(agent) && agent_from_handle(agent)->is_card, INVALID_AGENT);
    return get_times(signal, &time->start, &time->end);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *time)
{
    ENTER();
    REQUIRE(time, INVALID_ARGUMENT);
    return get_times(signal, &time->start, &time->end);
}
