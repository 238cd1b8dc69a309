#include "tests/doubles/hsa/runtime/queues.h"

#include "tests/doubles/hsa/runtime/handlers.h"

static GQueue queues = G_QUEUE_INIT;
static uint64_t next_id;

hsa_status_t
hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                 void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data), void *data,
                 uint32_t private_segment_size, uint32_t group_segment_size, hsa_queue_t **queue)
{
    (void)private_segment_size, (void)group_segment_size;
    ENTER();
    HOLD_LOCK();
    fake_agent *card = agent_from_handle(agent);
    REQUIRE(queue && size >= MIN_QUEUE_PACKETS && !(size & (size - 1)) &&
                type <= HSA_QUEUE_TYPE_SINGLE,
            INVALID_ARGUMENT);
    REQUIRE(card, INVALID_AGENT);
    REQUIRE(card->is_card, INVALID_QUEUE_CREATION);
    REQUIRE(size <= MAX_QUEUE_PACKETS && card->queues < card->max_queues, OUT_OF_RESOURCES);
    fake_block *ring =
        block_adopt(fake_block_create_host(size * sizeof(aql_packet)), MEMORY_QUEUE, card);
    REQUIRE(ring, OUT_OF_RESOURCES);
    for (uint32_t i = 0; i < size; i++)
        ((aql_packet *)ring->bytes)[i].first_word = HSA_PACKET_TYPE_INVALID;

    fake_queue *created = g_new(fake_queue, 1);
    *created = (fake_queue){.public = {.type = type,
                                       .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                       .base_address = ring->bytes,
                                       .doorbell_signal = signal_create(0, true),
                                       .size = size,
                                       .id = next_id++},
                            .card = card,
                            .ring = ring,
                            .on_error = callback,
                            .on_error_data = data,
                            .is_suspended = card->is_lost};
    signal_from_handle(created->public.doorbell_signal)->doorbell_of = created;
    card->queues++;
    g_queue_push_tail(&queues, created);
    *queue = &created->public;
    return HSA_STATUS_SUCCESS;
}

static void destroy(void *destroyed)
{
    fake_queue *queue = destroyed;
    packets_abandon(queue);
    signal_destroy(queue->public.doorbell_signal);
    fake_block_remove(queue->ring);
    queue->card->queues--;
    g_free(queue);
}

static fake_queue *find_queue(const hsa_queue_t *queue)
{
    return g_queue_find(&queues, queue) ? (fake_queue *)queue : NULL;
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t *queue)
{
    ENTER();
    HOLD_LOCK();
    engine_await_turn();
    REQUIRE(find_queue(queue), INVALID_QUEUE);
    packets_abandon(find_queue(queue));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue)
{
    ENTER();
    HOLD_LOCK();
    /* ROCm waits here for the handlers' thread to let go of the queue. */
    handlers_forbid_blocking(__func__);
    engine_await_turn();
    REQUIRE(queue, INVALID_ARGUMENT);
    REQUIRE(find_queue(queue), INVALID_QUEUE);
    if (find_queue(queue)->had_page_fault)
        fake_broken_rule("a queue was destroyed after its page fault, which in ROCm never returns");
    packets_abandon(find_queue(queue));
    handlers_withdraw(queue);
    g_queue_remove(&queues, queue);
    destroy(queue);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(find_queue(queue), INVALID_QUEUE);
    if (find_queue(queue)->rung == 0) /* The card keeps what it read with the first packet. */
        find_queue(queue)->is_timed = enable;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(find_queue(queue), INVALID_QUEUE);
    REQUIRE(priority <= HSA_AMD_QUEUE_PRIORITY_HIGH, INVALID_ARGUMENT);
    return HSA_STATUS_SUCCESS;
}

void queue_ring(fake_queue *queue, uint64_t index)
{
    if (index >= queue->write_index)
        fake_broken_rule("the doorbell got %" PRIu64 ", but the write index is only %" PRIu64
                         ": it takes the packet's own index",
                         index, (uint64_t)queue->write_index);
    if (queue->public.type == HSA_QUEUE_TYPE_SINGLE && index + 1 < queue->rung)
        fake_broken_rule("the doorbell of a single-producer queue went back to %" PRIu64, index);
    if (queue->is_suspended)
        return;
    if (index >= queue->read_index + queue->public.size)
        fake_broken_rule("packet %" PRIu64 " took a slot that the read index had not passed",
                         index);
    const aql_packet *slot = (aql_packet *)queue->ring->bytes + index % queue->public.size;
    if (index >= queue->fetched && (slot->first_word & 0xff) == HSA_PACKET_TYPE_INVALID)
        fake_broken_rule("the doorbell rang for packet %" PRIu64 " before its header was stored",
                         index);
    queue->rung = MAX(queue->rung, index + 1);
    packets_fetch(queue);
}

bool queues_advance(void)
{
    bool changed = false;
    for (GList *link = queues.head; link; link = link->next)
        while (packets_start_next(link->data))
            changed = true;
    return changed;
}

void queues_abandon(const fake_agent *card)
{
    for (GList *link = queues.head; link; link = link->next)
        if (((fake_queue *)link->data)->card == card)
            packets_abandon(link->data);
}

void queues_stop(void)
{
    g_queue_clear_full(&queues, destroy);
}

/* ---- Indices. Every memory order gets the strongest meaning. */

static fake_queue *enter(const char *function, const hsa_queue_t *queue)
{
    system_enter_or_abort(function);
    HOLD_LOCK();
    if (!find_queue(queue))
        fake_broken_rule("%s was given a queue that does not exist", function);
    return (fake_queue *)queue;
}

#define DEFINE_LOADS(order)                                               \
    uint64_t hsa_queue_load_read_index_##order(const hsa_queue_t *queue)  \
    {                                                                     \
        return enter(__func__, queue)->read_index;                        \
    }                                                                     \
    uint64_t hsa_queue_load_write_index_##order(const hsa_queue_t *queue) \
    {                                                                     \
        return enter(__func__, queue)->write_index;                       \
    }
#define DEFINE_STORE(order)                                                            \
    void hsa_queue_store_write_index_##order(const hsa_queue_t *queue, uint64_t value) \
    {                                                                                  \
        enter(__func__, queue)->write_index = value;                                   \
    }
#define DEFINE_UPDATES(order)                                                                   \
    uint64_t hsa_queue_add_write_index_##order(const hsa_queue_t *queue, uint64_t value)        \
    {                                                                                           \
        return atomic_fetch_add(&enter(__func__, queue)->write_index, value);                   \
    }                                                                                           \
    uint64_t hsa_queue_cas_write_index_##order(const hsa_queue_t *queue, uint64_t expected,     \
                                               uint64_t value)                                  \
    {                                                                                           \
        atomic_compare_exchange_strong(&enter(__func__, queue)->write_index, &expected, value); \
        return expected;                                                                        \
    }

DEFINE_LOADS(relaxed)
DEFINE_LOADS(scacquire)
DEFINE_STORE(relaxed)
DEFINE_STORE(screlease)
DEFINE_UPDATES(relaxed)
DEFINE_UPDATES(scacquire)
DEFINE_UPDATES(screlease)
DEFINE_UPDATES(scacq_screl)
