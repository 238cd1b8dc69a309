/* The HSA driver's devices and its table. hsa.h says how the rest fits together. */
#include "lib/hsa/hsa.h"

#include <stdlib.h>

static kiln_status add_device(kiln_context *context, kiln_hsa_card *card)
{
    kiln_hsa_device *state = calloc(1, sizeof *state);
    if (!state)
        return kiln_no_memory("a device");
    state->card = card;
    kiln_device_info info = card->agent.info;
    info.state = state;
    kiln_status status = kiln_device_add(context, &kiln_hsa_driver, &info);
    if (status != KILN_OK)
        free(state);
    return status;
}

static kiln_status discover(kiln_context *context)
{
    kiln_hsa_card *card = NULL;
    KILN_TRY(kiln_hsa_cards(context, &card));
    for (; card; card = card->next)
        KILN_TRY(add_device(context, card));
    return KILN_OK;
}

static kiln_status open_device(kiln_device *device)
{
    kiln_hsa_device *state = kiln_hsa_state(device);
    KILN_TRY(kiln_hsa_check(state->card));
    KILN_TRY(kiln_hsa_engine_open(state->card->engine));
    kiln_hsa_memory_init(state);
    state->open = true;
    return KILN_OK;
}

static void close_device(kiln_device *device)
{
    kiln_hsa_device *state = kiln_hsa_state(device);
    if (state->open) {
        kiln_hsa_memory_destroy(state);
        kiln_hsa_engine_close(state->card->engine);
    }
    free(state);
}

static void specialise(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    (void)args;
    (void)info;
    kiln_gpu_specialise(&kiln_hsa_state(device)->card->agent.limits, grid, variant);
}

const kiln_driver kiln_hsa_driver = {
    .name = "hsa",
    .waits_natively = true,
    .moves_with_kernels = true,
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .open_stream = kiln_hsa_open_stream,
    .close_stream = kiln_hsa_close_stream,
    .allocate = kiln_hsa_allocate,
    .deallocate = kiln_hsa_deallocate,
    .specialise = specialise,
    .load = kiln_hsa_load,
    .unload = kiln_hsa_unload,
    .submit = kiln_hsa_submit,
    .can_stream = kiln_hsa_can_stream,
    .transfer = kiln_hsa_transfer,
    .are_peers = kiln_hsa_are_peers,
    .copy_from_peer = kiln_hsa_copy_from_peer,
};
