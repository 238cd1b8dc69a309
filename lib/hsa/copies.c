/* Copies on the card's DMA engines. Each runs on a runtime thread, after the kernels before it have
 * released their writes at system scope, and the next kernel on each ring acquires at that scope.
 */
#include "lib/gpu/transfer.h"
#include "lib/hsa/hsa.h"
#include "lib/move_kernels.h"

#include <string.h>

enum {
    /* Below this, leaving the ring and coming back takes longer than the copy. */
    LARGEST_KERNEL_COPY = 1 << 20,
    LOSS_POLL_MS = 20,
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
    kiln_hsa_card *card;
    kiln_hsa_signal *done; /* NULL if no copy is under way */
    size_t bytes;
} copier;

static bool is_on_card(const copier *self, const void *address)
{
    kiln_allocation found;
    return kiln_allocation_find(self->context, address, &found) && found.kind == KILN_MEMORY_DEVICE;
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
    kiln_hsa_signal *done = NULL;
    KILN_TRY(kiln_hsa_signal_take(true, &done));
    hsa_status_t code = kiln_hsa.hsa_amd_memory_async_copy(
        to, to_card ? agent->gpu : agent->cpu, from, from_card ? agent->gpu : agent->cpu, bytes, 0,
        NULL, done->handle);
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

/* A lost card's copies never end, and nothing would wake their waiters. */
static kiln_status wait_for_copy(void *data)
{
    copier *self = data;
    if (!self->done)
        return KILN_OK;
    hsa_signal_value_t value = 1;
    while (value > 0 && !atomic_load(&self->card->lost))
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
    return value == 0 ? KILN_OK : kiln_hsa_check(self->card);
}

kiln_status kiln_hsa_transfer(kiln_device *device, const kiln_command *command)
{
    copier self = {.context = kiln_device_context(device), .card = kiln_hsa_state(device)->card};
    if (command->kind == KILN_COMMAND_FILL || command->copy.to_ordinary ||
        command->copy.from_ordinary)
        return kiln_gpu_transfer(device, &(kiln_gpu_copier){start_copy, wait_for_copy, &self},
                                 command);
    KILN_TRY(start_copy(&self, command->copy.to, command->copy.from, command->copy.bytes));
    return wait_for_copy(&self);
}
