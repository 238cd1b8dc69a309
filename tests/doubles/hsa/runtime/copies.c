/* Copies, which belong to no queue. */
#include "tests/doubles/hsa/runtime/bus.h"
#include "tests/doubles/hsa/runtime/engine.h"

typedef struct {
    job job;
    fake_agent *agent; /* that does it */
    GQueue *lane;
    uint64_t to, from;
    size_t size;
    hsa_signal_value_t final_value;
    bool is_timed, must_fail;
} fake_copy;

/* Each agent has one engine for each direction, which works in order. */
enum { TO_CARD, FROM_CARD, WITHIN, DIRECTIONS };
static GQueue lanes[MAX_AGENTS][DIRECTIONS];
static unsigned pending;
static bool timing_is_on;

/* Where the agent finds the range, or NULL. */
static uint8_t *reach(const fake_agent *agent, const fake_block *block, uint64_t address,
                      size_t size)
{
    if (!agent->is_card && !block)
        return (uint8_t *)address;
    if (!block || !block_allows(block, agent))
        return NULL;
    return fake_block_bytes(block, address, size);
}

static void end_copy(void *ended)
{
    fake_copy *copy = ended;
    job_end(&copy->job);
    g_free(copy);
    pending--;
}

static void take_turn(job *job)
{
    fake_copy *copy = (fake_copy *)job;
    g_autoptr(fake_block) to_block = fake_block_find(copy->to);
    g_autoptr(fake_block) from_block = fake_block_find(copy->from);
    uint8_t *to = reach(copy->agent, to_block, copy->to, copy->size);
    const uint8_t *from = reach(copy->agent, from_block, copy->from, copy->size);
    if (!to || !from) {
        uint64_t address = to ? copy->from : copy->to;
        fake_note("page fault: %#" PRIx64 " was freed or unlocked before a copy of it ran",
                  address);
        engine_lose_card(copy->agent, address);
        return;
    }
    system_unlock();
    bus_note_copy(copy->to, copy->from, copy->size);
    if (!copy->must_fail)
        memcpy(to, from, copy->size);
    system_lock();
    job_complete(job, copy->is_timed, copy->must_fail ? -1 : copy->final_value);
    end_copy(g_queue_pop_head(copy->lane));
}

void copies_advance(void)
{
    for (unsigned i = 0; pending > 0 && i < MAX_AGENTS * DIRECTIONS; i++) {
        fake_copy *first = g_queue_peek_head(&lanes[i / DIRECTIONS][i % DIRECTIONS]);
        if (first && !first->job.start_ns && job_poll(&first->job) == 0)
            job_start(&first->job);
    }
}

void copies_abandon(const fake_agent *card)
{
    for (int direction = 0; direction < DIRECTIONS; direction++)
        g_queue_clear_full(&lanes[card->index][direction], end_copy);
}

void copies_stop(void)
{
    for (unsigned i = 0; i < MAX_AGENTS; i++)
        copies_abandon(agent_at(i));
    timing_is_on = false;
}

static void check_reach(const fake_agent *agent, const void *address, size_t size)
{
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)address);
    if (!reach(agent, block, (uintptr_t)address, size))
        fake_broken_rule("a copy's agent cannot reach the %zu bytes at %p: %s", size, address,
                         !block                       ? "they are neither allocated nor locked"
                         : block_allows(block, agent) ? "they pass the allocation's end"
                                                      : "it has not been allowed access");
}

static void check_completion(const fake_signal *signal, const GQueue *lane)
{
    for (GList *link = signal->watches.head; link; link = link->next) {
        const signal_watch *watch = link->data;
        if (!watch->wake)
            fake_broken_rule("a copy shares its completion signal with %s", watch->who);
        for (GList *earlier = lane->head; earlier; earlier = earlier->next) {
            const job *job = earlier->data;
            for (unsigned i = 0; i < job->dependency_count; i++)
                if (watch == &job->dependencies[i])
                    fake_broken_rule("a copy depends on a later one, which is stuck behind it");
        }
    }
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t *dep_signals,
                                       hsa_signal_t completion_signal)
{
    ENTER();
    HOLD_LOCK();
    fake_agent *to = agent_from_handle(dst_agent), *from = agent_from_handle(src_agent);
    const fake_signal *signal = signal_from_handle(completion_signal);
    REQUIRE(dst && src && !num_dep_signals == !dep_signals, INVALID_ARGUMENT);
    REQUIRE(to && from, INVALID_AGENT);
    REQUIRE(signal, INVALID_SIGNAL);
    for (uint32_t i = 0; i < num_dep_signals; i++)
        REQUIRE(signal_from_handle(dep_signals[i]), INVALID_SIGNAL);
    fake_agent *agent = from->is_card ? from : to;
    if (size == 0 || agent->is_lost)
        return HSA_STATUS_SUCCESS;

    const fake_agent *other = to->is_card ? to : from;
    check_reach(agent, dst, size), check_reach(agent, src, size);
    check_reach(other, dst, size), check_reach(other, src, size);
    if ((uintptr_t)dst - (uintptr_t)src < size || (uintptr_t)src - (uintptr_t)dst < size)
        fake_broken_rule("a copy's %zu bytes at %p overlap those at %p", size, dst, src);
    GQueue *lane = &lanes[agent->index][to == from ? WITHIN : from->is_card ? FROM_CARD : TO_CARD];
    check_completion(signal, lane);

    fake_copy *copy = g_new(fake_copy, 1);
    *copy = (fake_copy){.job.take_turn = take_turn,
                        .agent = agent,
                        .lane = lane,
                        .to = (uintptr_t)dst,
                        .from = (uintptr_t)src,
                        .size = size,
                        .final_value = signal->value - 1,
                        .is_timed = timing_is_on,
                        .must_fail = fake_event("copy") != 0};
    job_submit(&copy->job, "a copy", dep_signals, num_dep_signals, completion_signal);
    g_queue_push_tail(lane, copy);
    pending++;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable)
{
    ENTER();
    HOLD_LOCK();
    timing_is_on = enable;
    return HSA_STATUS_SUCCESS;
}

/* It blocks, takes any host memory, and heeds no queue. */
hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size)
{
    ENTER();
    REQUIRE(dst && src, INVALID_ARGUMENT);
    g_autoptr(fake_block) to_block = fake_block_find((uintptr_t)dst);
    g_autoptr(fake_block) from_block = fake_block_find((uintptr_t)src);
    void *to = to_block ? fake_block_bytes(to_block, (uintptr_t)dst, size) : dst;
    const void *from = from_block ? fake_block_bytes(from_block, (uintptr_t)src, size) : src;
    if (!to || !from)
        fake_broken_rule("a copy of %zu bytes from %p to %p passes an allocation's end", size, src,
                         dst);
    memcpy(to, from, size);
    return HSA_STATUS_SUCCESS;
}
