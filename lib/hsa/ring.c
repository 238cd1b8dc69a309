/* Writes AQL packets. A step is a barrier packet, a dispatch, or the one and then the other. */
#include "lib/hsa/ring.h"

#include "lib/support/thread.h"

#include <hsa/amd_hsa_queue.h>
#include <string.h>

enum {
    /* Twice what the steps can fill. By the time that a slot comes round again, hundreds of later
     * packets have completed, so there is no need to look at the read index. */
    PACKETS = 4 * KILN_HSA_STEPS,
    /* So that a backlog is topped up well before the ring runs dry. */
    INTERRUPT_INTERVAL = KILN_HSA_STEPS / 4,
    EXPLICIT_BYTES = 4096,
    HIDDEN_BYTES = 256,
    KERNARG_BYTES = EXPLICIT_BYTES + HIDDEN_BYTES,
};

/* Runs on the runtime's thread, which hsa_queue_destroy waits for, so it takes no lock. */
static void note_error(hsa_status_t code, hsa_queue_t *queue, void *data)
{
    (void)queue;
    kiln_hsa_ring *ring = data;
    atomic_store(&ring->error, code);
    kiln_hsa_engine_wake(ring->card->engine);
}

kiln_status kiln_hsa_ring_open(kiln_hsa_ring *ring, kiln_hsa_card *card)
{
    const kiln_hsa_agent *agent = &card->agent;
    void *kernargs = NULL;
    hsa_queue_t *queue = NULL;
    ring->card = card;
    hsa_status_t code = kiln_hsa_allocate_host(agent, agent->kernarg_pool,
                                               (size_t)KILN_HSA_STEPS * KERNARG_BYTES, &kernargs);
    if (code != HSA_STATUS_SUCCESS)
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code, "no memory for kernel arguments on %s",
                             card->label);
    code = kiln_hsa.hsa_queue_create(agent->gpu, PACKETS, HSA_QUEUE_TYPE_MULTI, note_error, ring,
                                     UINT32_MAX, UINT32_MAX, &queue);
    if (code != HSA_STATUS_SUCCESS) {
        kiln_hsa.hsa_amd_memory_pool_free(kernargs);
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                             "%s has no hardware queue to spare; stop other processes that use it",
                             card->label);
    }
    ring->queue = queue;
    ring->kernargs = kernargs;
    /* The card reads this switch with the queue's first packet, and may miss a later change. */
    ring->timed = kiln_hsa.hsa_amd_profiling_set_profiler_enabled(queue, 1) == HSA_STATUS_SUCCESS;
    ring->copies_seen = UINT64_MAX;
    return KILN_OK;
}

static void retire_oldest(kiln_hsa_ring *ring)
{
    kiln_hsa_step *step = &ring->steps[ring->retired++ % KILN_HSA_STEPS];
    kiln_hsa_signal_release(step->done);
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        kiln_hsa_signal_release(step->awaited[i]);
}

void kiln_hsa_ring_close(kiln_hsa_ring *ring)
{
    if (!ring->queue)
        return;
    /* Destroying waits for the runtime's handler of errors, which a page fault ends unannounced. */
    if (atomic_load(&ring->card->lost))
        kiln_hsa.hsa_queue_inactivate(ring->queue);
    else
        kiln_hsa.hsa_queue_destroy(ring->queue);
    kiln_hsa.hsa_amd_memory_pool_free(ring->kernargs);
    ring->queue = NULL;
    atomic_store(&ring->error, HSA_STATUS_SUCCESS);
    while (ring->retired < ring->written)
        retire_oldest(ring);
}

/* ---- Packets */

/* Without the barrier bit, a packet would overlap those before it. */
static uint16_t header(hsa_packet_type_t type, hsa_fence_scope_t acquire, hsa_fence_scope_t release)
{
    return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
           acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
           release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

/* The card may take a packet the moment that its first word is there, so that goes last. */
static void publish(kiln_hsa_ring *ring, const void *packet)
{
    const size_t bytes = sizeof(hsa_kernel_dispatch_packet_t);
    hsa_queue_t *queue = ring->queue;
    uint64_t index = kiln_hsa.hsa_queue_add_write_index_relaxed(queue, 1);
    char *slot = (char *)queue->base_address + (index % queue->size * bytes);
    uint32_t first;
    memcpy(&first, packet, sizeof first);
    memcpy(slot + sizeof first, (const char *)packet + sizeof first, bytes - sizeof first);
    atomic_store_explicit((_Atomic uint32_t *)(void *)slot, first, memory_order_release);
    kiln_hsa.hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

/* A barrier before a dispatch leaves the fences and the signal to that. */
static void write_barrier(kiln_hsa_ring *ring, const kiln_hsa_step *step, bool ends_step)
{
    hsa_barrier_and_packet_t packet = {
        .header = header(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_NONE,
                         ends_step ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_NONE),
        .completion_signal = ends_step ? step->done->handle : (hsa_signal_t){0},
    };
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        if (step->awaited[i])
            packet.dep_signal[i] = step->awaited[i]->handle;
    publish(ring, &packet);
}

/* What follows the explicit arguments in code objects v5 and v6, as LLVM lays it out. Kiln's code
 * reads its range from its own arguments, but gfx8 finds the apertures and the queue here. */
typedef struct {
    uint32_t groups[3];
    uint16_t group_size[3], remainder[3];
    char reserved0[16];
    uint64_t global_offset[3];
    uint16_t dimensions;
    char services[54];
    uint32_t dynamic_lds_bytes;
    char reserved1[68];
    uint32_t private_base, shared_base;
    const hsa_queue_t *queue;
    char reserved2[48];
} hidden_arguments;
_Static_assert(sizeof(hidden_arguments) == HIDDEN_BYTES, "the layout is LLVM's");

static void write_hidden(const kiln_hsa_ring *ring, const kiln_command *command,
                         const kiln_gpu_box *box, void *to)
{
    const amd_queue_t *queue = (const amd_queue_t *)(const void *)ring->queue;
    hidden_arguments hidden = {.dimensions = 3,
                               .dynamic_lds_bytes = (uint32_t)command->launch.local_bytes,
                               .private_base = queue->private_segment_aperture_base_hi,
                               .shared_base = queue->group_segment_aperture_base_hi,
                               .queue = ring->queue};
    for (unsigned dim = 0; dim < 3; dim++) {
        hidden.groups[dim] = box->groups[dim];
        hidden.group_size[dim] = (uint16_t)box->range.local_size[dim];
    }
    memcpy(to, &hidden, sizeof hidden);
}

/* A fence at system scope empties the card's largest cache. Kernels that can only be reading what
 * other kernels wrote do without. */
static hsa_fence_scope_t acquire_scope(kiln_hsa_ring *ring)
{
    uint64_t copies = atomic_load(&ring->card->copies);
    if (copies == ring->copies_seen && atomic_load(&ring->card->host_allocations) == 0)
        return HSA_FENCE_SCOPE_AGENT;
    ring->copies_seen = copies;
    return HSA_FENCE_SCOPE_SYSTEM;
}

static void write_dispatch(kiln_hsa_ring *ring, const kiln_hsa_step *step,
                           const kiln_command *command, const kiln_gpu_box *box)
{
    const kiln_hsa_kernel *kernel = command->launch.program->state;
    char *kernargs = ring->kernargs + (ring->written % KILN_HSA_STEPS * KERNARG_BYTES);
    size_t explicit_bytes = kiln_gpu_write_parameters(command, box, kernargs);
    if (kernel->kernarg_bytes > explicit_bytes)
        write_hidden(ring, command, box, kernargs + explicit_bytes);

    const uint32_t *local = box->range.local_size;
    hsa_kernel_dispatch_packet_t packet = {
        .header = header(HSA_PACKET_TYPE_KERNEL_DISPATCH, acquire_scope(ring),
                         step->reported ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_AGENT),
        .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
        .workgroup_size_x = (uint16_t)local[0],
        .workgroup_size_y = (uint16_t)local[1],
        .workgroup_size_z = (uint16_t)local[2],
        .grid_size_x = box->groups[0] * local[0],
        .grid_size_y = box->groups[1] * local[1],
        .grid_size_z = box->groups[2] * local[2],
        .private_segment_size = kernel->private_bytes, /* The runtime grows scratch to suit. */
        .group_segment_size = kernel->group_bytes + (uint32_t)command->launch.local_bytes,
        .kernel_object = kernel->object,
        .kernarg_address = kernargs,
        .completion_signal = step->done->handle,
    };
    publish(ring, &packet);
}

kiln_status kiln_hsa_ring_write(kiln_hsa_ring *ring, kiln_hsa_step step,
                                const kiln_command *command, const kiln_gpu_box *box)
{
    bool interrupts = step.reported || (ring->written + 1) % INTERRUPT_INTERVAL == 0;
    KILN_TRY(kiln_hsa_signal_take(interrupts, &step.done));
    if (!ring->timed)
        step.times = NULL;
    bool waits = false, launches = command->kind == KILN_COMMAND_LAUNCH;
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        if (step.awaited[i]) {
            kiln_ref(&step.awaited[i]->refs);
            waits = true;
        }
    if (waits || !launches)
        write_barrier(ring, &step, !launches);
    if (launches)
        write_dispatch(ring, &step, command, box);
    ring->steps[ring->written++ % KILN_HSA_STEPS] = step;
    return KILN_OK;
}

/* ---- Progress */

/* The runtime gives times on its system clock, which is read beside the host's to convert them. */
static void read_times(const kiln_hsa_agent *agent, const kiln_hsa_step *step)
{
    hsa_amd_profiling_dispatch_time_t ticks = {0};
    uint64_t now_ticks = 0;
    if (kiln_hsa.hsa_amd_profiling_get_dispatch_time(agent->gpu, step->done->handle, &ticks) !=
            HSA_STATUS_SUCCESS ||
        kiln_hsa.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now_ticks) != HSA_STATUS_SUCCESS ||
        ticks.start == 0 || ticks.end < ticks.start)
        return;
    uint64_t now = kiln_now_ns();
    double tick_ns = 1e6 / (double)agent->ticks_per_ms;
    step->times->ended_ns =
        now - (uint64_t)((double)(now_ticks - kiln_min(ticks.end, now_ticks)) * tick_ns);
    if (!step->times->started_ns)
        step->times->started_ns =
            step->times->ended_ns - (uint64_t)((double)(ticks.end - ticks.start) * tick_ns);
}

uint64_t kiln_hsa_ring_retire(kiln_hsa_ring *ring)
{
    uint64_t ended = 0;
    while (ring->retired < ring->written) {
        const kiln_hsa_step *step = &ring->steps[ring->retired % KILN_HSA_STEPS];
        if (kiln_hsa.hsa_signal_load_scacquire(step->done->handle) != 0)
            break;
        if (step->times)
            read_times(&ring->card->agent, step);
        ended = kiln_max(ended, step->ends_job);
        retire_oldest(ring);
    }
    return ended;
}

kiln_hsa_signal *kiln_hsa_ring_end_of(const kiln_hsa_ring *ring, uint64_t job)
{
    for (uint64_t i = ring->written; i-- > ring->retired;)
        if (ring->steps[i % KILN_HSA_STEPS].ends_job == job)
            return ring->steps[i % KILN_HSA_STEPS].done;
    return NULL;
}

kiln_hsa_signal *kiln_hsa_ring_next_interrupt(const kiln_hsa_ring *ring)
{
    for (uint64_t i = ring->retired; i < ring->written; i++)
        if (ring->steps[i % KILN_HSA_STEPS].done->interrupts)
            return ring->steps[i % KILN_HSA_STEPS].done;
    return NULL;
}
