/* The packet processor: a packet is fetched when its doorbell rings, starts when the barrier rules
 * let it, and completes. */
#include "tests/doubles/hsa/runtime/bus.h"
#include "tests/doubles/hsa/runtime/dispatches.h"
#include "tests/doubles/hsa/runtime/executables.h"
#include "tests/doubles/hsa/runtime/handlers.h"
#include "tests/doubles/hsa/runtime/queues.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    job job;
    fake_queue *queue;
    uint64_t index;
    aql_packet aql;
    hsa_status_t error; /* to report when it starts */

    /* For a barrier: it completes once no more than this many of its signals are unseen. */
    unsigned may_remain;

    const loaded_symbol *kernel;
    GBytes *arguments;
    gfx_grid *grid; /* NULL if kernels are skipped */
    bool must_fault;
} fake_packet;

static hsa_packet_type_t type_of(const fake_packet *packet)
{
    return packet->aql.header & 0xff;
}

static hsa_fence_scope_t scope_of(const fake_packet *packet, hsa_packet_header_t fence)
{
    return packet->aql.header >> fence & 3;
}

static bool is_system_wide(const fake_packet *packet, hsa_packet_header_t fence)
{
    return scope_of(packet, fence) == HSA_FENCE_SCOPE_SYSTEM;
}

static aql_packet *slot_of(const fake_queue *queue, uint64_t index)
{
    return (aql_packet *)queue->ring->bytes + index % queue->public.size;
}

static void end_packet(void *ended)
{
    fake_packet *packet = ended;
    job_end(&packet->job);
    if (packet->kernel)
        packet->kernel->object->pending_dispatches--;
    g_bytes_unref(packet->arguments);
    gfx_grid_free(packet->grid);
    g_free(packet);
}

void packets_abandon(fake_queue *queue)
{
    queue->is_suspended = true;
    g_queue_clear_full(&queue->waiting, end_packet);
    g_queue_clear_full(&queue->running, end_packet);
}

static void deliver_error(void *failed)
{
    fake_queue *queue = failed;
    if (!queue->on_error) {
        fprintf(stderr, "Queue error %#x, and the queue has no callback\n", queue->error);
        abort();
    }
    queue->on_error(queue->error, &queue->public, queue->on_error_data);
}

static void fail_queue(fake_queue *queue, hsa_status_t error)
{
    queue->error = error;
    packets_abandon(queue);
    handlers_post(deliver_error, queue);
}

static void complete(fake_packet *packet)
{
    const fake_agent *card = packet->queue->card;
    if (is_system_wide(packet, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE))
        bus_release(card);
    const fake_signal *signal = packet->job.completion.signal;
    if (signal) {
        bus_hide_writes(card);
        job_complete(&packet->job, packet->queue->is_timed, signal->value - 1);
    }
    g_queue_remove(&packet->queue->running, packet);
    end_packet(packet);
}

/* ---- Dispatches */

static void check_arguments_unchanged(const fake_packet *packet)
{
    g_autoptr(GBytes) now = dispatch_read_arguments(&packet->aql.dispatch, packet->kernel);
    if (now && !g_bytes_equal(now, packet->arguments))
        fake_broken_rule("%s's arguments changed before its dispatch completed",
                         packet->kernel->name);
}

static gfx_outcome run_grid(fake_packet *packet)
{
    if (packet->must_fault)
        return GFX_PAGE_FAULT;
    if (!packet->grid)
        return GFX_FINISHED;
    bus_port port;
    system_unlock();
    bus_open(&port, packet->queue->card, packet->kernel->name,
             is_system_wide(packet, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE));
    gfx_outcome outcome = gfx_grid_run(packet->grid, &port.memory);
    bus_close(&port);
    system_lock();
    return outcome;
}

static void take_turn(job *job)
{
    fake_packet *packet = (fake_packet *)job;
    gfx_outcome outcome = run_grid(packet);
    if (outcome != GFX_RUNNING)
        check_arguments_unchanged(packet);
    switch (outcome) {
    case GFX_RUNNING:
        break;
    case GFX_FINISHED:
        complete(packet);
        break;
    case GFX_PAGE_FAULT:
        packet->queue->had_page_fault = true;
        engine_lose_card(packet->queue->card,
                         packet->grid ? gfx_grid_fault_address(packet->grid) : 0);
        break;
    case GFX_BAD_ADDRESS:
        fail_queue(packet->queue, (hsa_status_t)HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
        break;
    case GFX_BAD_INSTRUCTION:
        fail_queue(packet->queue, (hsa_status_t)HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
        break;
    case GFX_TRAPPED:
        fail_queue(packet->queue, HSA_STATUS_ERROR_EXCEPTION);
        break;
    }
}

static void start_dispatch(fake_packet *packet)
{
    const loaded_symbol *kernel = packet->kernel;
    check_arguments_unchanged(packet);
    if (is_system_wide(packet, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE))
        bus_acquire(packet->queue->card);
    job_start(&packet->job);
    if (fake_setting_number("FAKE_GPU_SKIP_KERNELS", 0))
        return;
    if (!kernel->object->code)
        fake_unsupported("%s's code object and packet are valid, but the double cannot execute %s "
                         "code: set FAKE_GPU_SKIP_KERNELS=1 to go on without it",
                         kernel->name, packet->queue->card->processor.name);
    packet->grid =
        gfx_grid_create(&(gfx_launch){kernel->name, kernel->object->code, &kernel->descriptor,
                                      &packet->aql.dispatch, packet->index});
}

static void fetch_dispatch(fake_packet *packet)
{
    const hsa_kernel_dispatch_packet_t *dispatch = &packet->aql.dispatch;
    const loaded_symbol *kernel = executables_find_kernel(dispatch->kernel_object);
    job_submit(&packet->job, "a dispatch", NULL, 0, dispatch->completion_signal);
    packet->error = dispatch_check(dispatch, kernel, packet->queue->card);
    if (packet->error != HSA_STATUS_SUCCESS)
        return;
    if (!scope_of(packet, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE) ||
        !scope_of(packet, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE))
        fake_unsupported("%s's packet lacks a fence, and the caches that would make that show are "
                         "not modelled",
                         kernel->name);
    packet->job.take_turn = take_turn;
    packet->kernel = kernel;
    packet->arguments = dispatch_read_arguments(dispatch, kernel);
    packet->must_fault = fake_event("page_fault") != 0;
    kernel->object->pending_dispatches++;
}

/* ---- Barriers */

static void fetch_barrier(fake_packet *packet)
{
    const hsa_barrier_and_packet_t *barrier = &packet->aql.barrier;
    if (barrier->reserved0 || barrier->reserved1 || barrier->reserved2)
        fake_broken_rule("the reserved bytes of a barrier packet are not 0");
    job_submit(&packet->job, "a barrier packet", barrier->dep_signal,
               G_N_ELEMENTS(barrier->dep_signal), barrier->completion_signal);
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(barrier->dep_signal); i++)
        count += barrier->dep_signal[i].handle != 0;
    if (type_of(packet) == HSA_PACKET_TYPE_BARRIER_OR) {
        if (count == 0)
            fake_broken_rule("a barrier-OR packet has no signals, so it would never complete");
        packet->may_remain = count - 1;
    }
    packet->error = fake_event("barrier");
}

/* ---- The order of packets */

void packets_fetch(fake_queue *queue)
{
    for (; !queue->is_suspended && queue->fetched < queue->rung; queue->fetched++) {
        const aql_packet *slot = slot_of(queue, queue->fetched);
        if ((slot->first_word & 0xff) == HSA_PACKET_TYPE_INVALID)
            return; /* Its producer is still writing it, and will ring. */
        fake_packet *packet = g_new0(fake_packet, 1);
        packet->queue = queue;
        packet->index = queue->fetched;
        packet->aql.dispatch = slot->dispatch;
        if (type_of(packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
            fetch_dispatch(packet);
        } else if (type_of(packet) == HSA_PACKET_TYPE_BARRIER_AND ||
                   type_of(packet) == HSA_PACKET_TYPE_BARRIER_OR) {
            fetch_barrier(packet);
        } else {
            job_submit(&packet->job, "a packet", NULL, 0, (hsa_signal_t){0});
            packet->error = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT;
        }
        g_queue_push_tail(&queue->waiting, packet);
    }
}

static void grow_scratch(void *grown)
{
    HOLD_LOCK();
    ((fake_queue *)grown)->is_growing_scratch = false;
    engine_wake();
}

static bool may_start(fake_queue *queue, fake_packet *packet)
{
    if (packet->aql.header >> HSA_PACKET_HEADER_BARRIER & 1 && queue->running.length > 0)
        return false;
    /* As in ROCm, this waits for whatever handlers are running. */
    if (packet->kernel && packet->aql.dispatch.private_segment_size > queue->scratch_bytes) {
        queue->scratch_bytes = packet->aql.dispatch.private_segment_size;
        queue->is_growing_scratch = true;
        handlers_post(grow_scratch, queue);
    }
    return !queue->is_growing_scratch && job_poll(&packet->job) <= packet->may_remain;
}

bool packets_start_next(fake_queue *queue)
{
    fake_packet *packet = g_queue_peek_head(&queue->waiting);
    if (!packet || !may_start(queue, packet))
        return false;
    if (packet->error != HSA_STATUS_SUCCESS) {
        fail_queue(queue, packet->error);
        return false;
    }
    aql_packet *slot = slot_of(queue, packet->index);
    if (memcmp(&slot->dispatch, &packet->aql.dispatch, sizeof slot->dispatch) != 0)
        fake_broken_rule("packet %" PRIu64 " changed after its header was stored", packet->index);
    slot->first_word = HSA_PACKET_TYPE_INVALID;
    queue->read_index = packet->index + 1;
    g_queue_push_tail(&queue->running, g_queue_pop_head(&queue->waiting));
    if (packet->kernel) {
        start_dispatch(packet);
    } else {
        if (is_system_wide(packet, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE))
            bus_acquire(queue->card);
        complete(packet);
    }
    return true;
}
