#include "tests/doubles/hsa/runtime/dispatches.h"

static void check_sizes(const hsa_kernel_dispatch_packet_t *packet, const loaded_symbol *kernel)
{
    const kernel_metadata *built = &kernel->metadata;
    const uint32_t group[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                              packet->workgroup_size_z};
    const uint32_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
    for (unsigned dim = 0; dim < 3; dim++) {
        const char *fault = NULL;
        if (group[dim] == 0 || grid[dim] < group[dim])
            fault = "a group needs at least one work-item, and a grid at least one group";
        else if (dim >= packet->setup && grid[dim] != 1)
            fault = "an unused dimension must be 1";
        else if (built->required_group[dim] && built->required_group[dim] != group[dim])
            fault = "it was compiled for another group size";
        else if (built->needs_whole_groups && grid[dim] % group[dim] != 0)
            fault = "it was compiled for whole groups";
        if (fault)
            fake_broken_rule("%s has a grid of %u and groups of %u in dimension %u, but %s",
                             kernel->name, grid[dim], group[dim], dim, fault);
    }
    if (group[0] * group[1] * group[2] > built->max_group_items)
        fake_broken_rule("%s has groups of %u, but was compiled for at most %" PRIu64, kernel->name,
                         group[0] * group[1] * group[2], built->max_group_items);
    if ((uint64_t)grid[0] * grid[1] > UINT32_MAX / grid[2])
        fake_broken_rule("%s has a grid of over 2^32 - 1 work-items", kernel->name);
}

static void check_segments(const hsa_kernel_dispatch_packet_t *packet, const loaded_symbol *kernel)
{
    const gfx_descriptor *descriptor = &kernel->descriptor;
    if (packet->group_segment_size < descriptor->lds_bytes)
        fake_broken_rule("%s needs %u bytes of LDS, but its packet gives %u", kernel->name,
                         descriptor->lds_bytes, packet->group_segment_size);
    if (packet->private_segment_size < descriptor->private_bytes)
        fake_broken_rule("%s needs %u private bytes, but its packet gives %u", kernel->name,
                         descriptor->private_bytes, packet->private_segment_size);
    uint64_t alignment = MAX(16, kernel->metadata.kernarg_alignment);
    if (descriptor->kernarg_bytes && (uintptr_t)packet->kernarg_address % alignment != 0)
        fake_broken_rule("%s has its arguments at %p, which is not a multiple of %" PRIu64,
                         kernel->name, packet->kernarg_address, alignment);
}

hsa_status_t dispatch_check(const hsa_kernel_dispatch_packet_t *packet, const loaded_symbol *kernel,
                            const fake_agent *card)
{
    REQUIRE(packet->setup >= 1 && packet->setup <= 3, INCOMPATIBLE_ARGUMENTS);
    REQUIRE(kernel && kernel->object->card == card, INVALID_CODE_OBJECT);
    REQUIRE(packet->group_segment_size <= card->processor.lds_bytes, INVALID_ALLOCATION);
    REQUIRE((uint64_t)packet->workgroup_size_x * packet->workgroup_size_y *
                    packet->workgroup_size_z <=
                MAX_GROUP_ITEMS,
            INVALID_ARGUMENT);
    if (packet->reserved0 || packet->reserved2)
        fake_broken_rule("the reserved bytes of %s's packet are not 0", kernel->name);
    check_sizes(packet, kernel);
    check_segments(packet, kernel);
    fake_trace("dispatch %.*s grid %u %u %u group %u %u %u lds %u private %u wave %d",
               (int)(strlen(kernel->name) - strlen(".kd")), kernel->name, packet->grid_size_x,
               packet->grid_size_y, packet->grid_size_z, packet->workgroup_size_x,
               packet->workgroup_size_y, packet->workgroup_size_z, packet->group_segment_size,
               packet->private_segment_size, kernel->descriptor.properties & GFX_WAVE32 ? 32 : 64);
    REQUIRE(packet->private_segment_size <= fake_setting_number("FAKE_GPU_SCRATCH_BYTES", 131056),
            OUT_OF_RESOURCES);
    return fake_event("kernel");
}

GBytes *dispatch_read_arguments(const hsa_kernel_dispatch_packet_t *packet,
                                const loaded_symbol *kernel)
{
    uint64_t address = (uintptr_t)packet->kernarg_address;
    size_t size = kernel->descriptor.kernarg_bytes;
    if (size == 0)
        return NULL;
    g_autoptr(fake_block) block = fake_block_find(address);
    const uint8_t *bytes = fake_block_bytes(block, address, size);
    if (!bytes || block->kind != MEMORY_KERNARG)
        fake_broken_rule("%s's %zu bytes of arguments are not in the kernarg pool", kernel->name,
                         size);
    if (!block_allows(block, kernel->object->card))
        fake_broken_rule("the card has not been allowed access to %s's arguments", kernel->name);
    return g_bytes_new(bytes, size);
}
