/* Copies on the card's DMA engines. Each runs on a runtime thread, after the kernels before it have
 * released their writes at system scope, and the next kernel on each ring acquires at that scope.
 */
#include "lib/gpu/transfer.h"
#include "lib/hsa/hsa.h"
#include "lib/memory/move_kernels.h"
#include "lib/queue/queue.h"

#include <string.h>

enum {
    /* Below this, leaving the ring and coming back takes longer than the copy. */
    LARGEST_KERNEL_COPY = 1 << 20,
    LOSS_POLL_MS = 20,
    MAX_PEERS = 256,
};

bool kiln_hsa_can_stream(const kiln_command *command)
{
    if (command->kind == KILN_COMMAND_FILL)
        return KILN_MOVE_BYTES % command->fill.pattern_bytes == 0;
    return !command->copy.to_ordinary && !command->copy.from_ordinary &&
           command->copy.bytes <= LARGEST_KERNEL_COPY;
}

typedef struct {
    kiln_context *context;
    kiln_hsa_card *card, *source; /* the same, unless the copy is between two */
    kiln_hsa_signal *done;        /* NULL if no copy is under way */
    size_t bytes;
} copier;

static bool is_on_card(const copier *self, const void *address)
{
    kiln_allocation found;
    return kiln_allocation_find(self->context, address, &found) && found.kind == KILN_MEMORY_DEVICE;
}

static kiln_status start_engine(copier *self, void *to, hsa_agent_t target, const void *from,
                                hsa_agent_t source, size_t bytes)
{
    kiln_hsa_signal *done = NULL;
    KILN_TRY(kiln_hsa_signal_take(true, &done));
    hsa_status_t code =
        kiln_hsa.hsa_amd_memory_async_copy(to, target, from, source, bytes, 0, NULL, done->handle);
    if (code != HSA_STATUS_SUCCESS) {
        kiln_hsa_signal_release(done);
        return kiln_hsa_fail(code == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? KILN_ERROR_OUT_OF_MEMORY
                                                                       : KILN_ERROR_DEVICE_LOST,
                             code, "cannot start a copy of %zu bytes on %s", bytes,
                             self->card->label);
    }
    self->done = done;
    self->bytes = bytes;
    return KILN_OK;
}

static kiln_status start_copy(void *data, void *to, const void *from, size_t bytes)
{
    copier *self = data;
    const kiln_hsa_agent *agent = &self->card->agent;
    bool to_card = is_on_card(self, to), from_card = is_on_card(self, from);
    KILN_TRY(kiln_hsa_check(self->card));
    if (!to_card && !from_card) {
        memcpy(to, from, bytes);
        return KILN_OK;
    }
    return start_engine(self, to, to_card ? agent->gpu : agent->cpu, from,
                        from_card ? agent->gpu : agent->cpu, bytes);
}

/* A lost card's copies never end, and nothing would wake their waiters. */
static kiln_status wait_for_copy(void *data)
{
    copier *self = data;
    if (!self->done)
        return KILN_OK;
    hsa_signal_value_t value = 1;
    while (value > 0 && !atomic_load(&self->card->lost) && !atomic_load(&self->source->lost))
        value = kiln_hsa.hsa_signal_wait_scacquire(self->done->handle, HSA_SIGNAL_CONDITION_LT, 1,
                                                   LOSS_POLL_MS * self->card->agent.ticks_per_ms,
                                                   HSA_WAIT_STATE_BLOCKED);
    atomic_fetch_add(&self->card->copies, 1);
    if (value > 0)
        kiln_hsa_signal_abandon(self->done);
    else
        kiln_hsa_signal_release(self->done);
    self->done = NULL;
    if (value < 0)
        return kiln_fail(KILN_ERROR_DEVICE_LOST, "a copy of %zu bytes failed on %s", self->bytes,
                         self->card->label);
    if (value > 0)
        KILN_TRY(kiln_hsa_check(self->source));
    return value == 0 ? KILN_OK : kiln_hsa_check(self->card);
}

/* A ring that fails never reaches the packet that would have released its earlier kernels' writes.
 * The card's rings share the cache that holds those, so a marker on any other does it. */
static kiln_status release_after_failure(kiln_device *device)
{
    kiln_hsa_card *card = kiln_hsa_state(device)->card;
    uint64_t failures = atomic_load(&card->ring_failures);
    if (failures == atomic_load(&card->released_failures))
        return KILN_OK;
    kiln_queue *queue = NULL;
    KILN_TRY(kiln_queue_open_internal(device, &queue));
    kiln_status status = kiln_queue_marker(queue, NULL);
    if (status == KILN_OK)
        status = kiln_queue_wait(queue);
    kiln_queue_release(queue);
    if (status == KILN_OK)
        atomic_store(&card->released_failures, failures);
    return status;
}

kiln_status kiln_hsa_transfer(kiln_device *device, const kiln_command *command)
{
    KILN_TRY(release_after_failure(device));
    kiln_hsa_card *card = kiln_hsa_state(device)->card;
    copier self = {.context = kiln_device_context(device), .card = card, .source = card};
    if (command->kind == KILN_COMMAND_FILL || command->copy.to_ordinary ||
        command->copy.from_ordinary)
        return kiln_gpu_transfer(device, &(kiln_gpu_copier){start_copy, wait_for_copy, &self},
                                 command);
    KILN_TRY(start_copy(&self, command->copy.to, command->copy.from, command->copy.bytes));
    return wait_for_copy(&self);
}

/* ---- Between two cards */

static hsa_status_t ask_reach(const kiln_hsa_card *card, const kiln_hsa_card *owner, bool *reaches)
{
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    hsa_status_t code = kiln_hsa.hsa_amd_agent_memory_pool_get_info(
        card->agent.gpu, owner->agent.device_pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    *reaches = access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    return code;
}

static bool may_reach(const kiln_hsa_card *card, const kiln_hsa_card *owner)
{
    bool reaches = false;
    return ask_reach(card, owner, &reaches) == HSA_STATUS_SUCCESS && reaches;
}

bool kiln_hsa_are_peers(kiln_device *device, kiln_device *source)
{
    const kiln_hsa_card *own = kiln_hsa_state(device)->card, *other = kiln_hsa_state(source)->card;
    return may_reach(own, other) && may_reach(other, own);
}

/* Opens the whole block to every card that can reach it. Each call replaces the list, so a shorter
 * one could shut out a copy that is under way. */
static kiln_status share(kiln_device *device, const void *address)
{
    const kiln_hsa_card *owner = kiln_hsa_state(device)->card;
    kiln_hsa_card *card = NULL;
    KILN_TRY(kiln_hsa_cards(kiln_device_context(device), &card));
    hsa_agent_t peers[MAX_PEERS];
    uint32_t count = 0;
    hsa_status_t code = HSA_STATUS_SUCCESS;
    for (; card && count < MAX_PEERS && code == HSA_STATUS_SUCCESS; card = card->next) {
        bool reaches = false;
        code = ask_reach(card, owner, &reaches);
        if (reaches)
            peers[count++] = card->agent.gpu;
    }
    hsa_amd_pointer_info_t block = {.size = sizeof block};
    if (code == HSA_STATUS_SUCCESS)
        code = kiln_hsa.hsa_amd_pointer_info(address, &block, NULL, NULL, NULL);
    if (code == HSA_STATUS_SUCCESS)
        code = kiln_hsa.hsa_amd_agents_allow_access(count, peers, NULL, block.agentBaseAddress);
    if (code != HSA_STATUS_SUCCESS)
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                             "cannot let other cards reach the memory of %s", owner->label);
    return KILN_OK;
}

kiln_status kiln_hsa_copy_from_peer(kiln_device *device, kiln_device *source,
                                    const kiln_command *command)
{
    copier self = {.card = kiln_hsa_state(device)->card, .source = kiln_hsa_state(source)->card};
    KILN_TRY(kiln_hsa_check(self.card));
    KILN_TRY(kiln_hsa_check(self.source));
    KILN_TRY(release_after_failure(device));
    KILN_TRY(release_after_failure(source));
    KILN_TRY(share(device, command->copy.to));
    KILN_TRY(share(source, command->copy.from));
    KILN_TRY(start_engine(&self, command->copy.to, self.card->agent.gpu, command->copy.from,
                          self.source->agent.gpu, command->copy.bytes));
    return wait_for_copy(&self);
}
