#include "tests/doubles/hsa/gfx9/memory.h"

#include <inttypes.h>
#include <stdatomic.h>

/* ---- Finding the bytes. Each gives NULL after a fault. */

static uint8_t *reach_slowly(gfx_wave *wave, const instruction *at, uint64_t address, size_t size,
                             gfx_access how)
{
    gfx_group *group = wave->group;
    if (how < GFX_WRITE && address - PACKET_ADDRESS <= sizeof *group->launch->packet - size)
        return (uint8_t *)group->launch->packet + (address - PACKET_ADDRESS);
    uint8_t *bytes = group->memory->reach(group->memory, address, size, how, &group->windows[how]);
    if (!bytes) {
        bool is_canonical = address >> 47 == 0 || (int64_t)address >> 47 == -1;
        group->fault_address = address;
        wave_fault(wave, at, is_canonical ? GFX_PAGE_FAULT : GFX_BAD_ADDRESS,
                   "the card cannot reach the %zu bytes at %#" PRIx64, size, address);
    }
    return bytes;
}

static inline uint8_t *in_global(gfx_wave *wave, const instruction *at, uint64_t address,
                                 size_t size, gfx_access how)
{
    const gfx_window *window = &wave->group->windows[how];
    uint64_t offset = address - window->address;
    if (offset < window->size && offset + size <= window->size)
        return window->bytes + offset;
    return reach_slowly(wave, at, address, size, how);
}

static inline uint8_t *in_lds(gfx_wave *wave, const instruction *at, uint32_t offset)
{
    if ((uint64_t)offset + at->memory.bytes > wave->group->lds_bytes)
        wave_broken_rule(wave, at, "byte %u is past the %u of LDS", offset, wave->group->lds_bytes);
    return wave->group->lds + offset;
}

/* The hardware interleaves the lanes' words, so the base moves 64 bytes for each private byte. */
static uint8_t *in_scratch(gfx_wave *wave, const instruction *at, uint64_t base, uint32_t offset,
                           unsigned lane)
{
    uint64_t moved = base - wave->scratch_address;
    uint32_t size = wave->group->private_bytes;
    if (moved % (4 * LANES) != 0 || moved > UINT32_MAX)
        wave_broken_rule(wave, at, "the base %#" PRIx64 " is not in this wave's scratch", base);
    offset += moved / LANES;
    if ((uint64_t)offset + at->memory.bytes > size)
        wave_broken_rule(wave, at, "byte %u is past the %u of private memory", offset, size);
    return wave->scratch + (size_t)lane * size + offset;
}

static inline uint8_t *locate(gfx_wave *wave, const instruction *at, unsigned lane, int32_t offset,
                              gfx_access how)
{
    const operand *vector = &at->operands[at->memory.address];
    const operand *last = &at->operands[at->operand_count - 1];
    uint64_t address = vector->words ? lanes_of(wave, vector, 0)[lane] : 0;
    if (at->memory.space == SPACE_LDS)
        return in_lds(wave, at, address + offset);
    if (at->memory.space == SPACE_BUFFER) {
        uint64_t base =
            low_bits(read_pair(wave, last[-1].index), 48) + (uint32_t)read_scalar(wave, last);
        return in_scratch(wave, at, base, address + offset, lane);
    }
    address += vector->words == 2 ? (uint64_t)lanes_of(wave, vector, 1)[lane] << 32
                                  : read_scalar(wave, last);
    if (at->memory.space == SPACE_FLAT && address >> 32 == LDS_APERTURE >> 32)
        return in_lds(wave, at, address + offset);
    if (at->memory.space == SPACE_FLAT && address >> 32 == PRIVATE_APERTURE >> 32)
        return in_scratch(wave, at, read_pair(wave, FLAT_SCRATCH), address + offset, lane);
    return in_global(wave, at, address + offset, at->memory.bytes, how);
}

static void issue(gfx_wave *wave, const instruction *at)
{
    if (at->memory.space != SPACE_LDS)
        wave_issue(wave, at, COUNTER_VECTOR);
    if (at->memory.space == SPACE_LDS || at->memory.space == SPACE_FLAT)
        wave_issue(wave, at, COUNTER_LDS);
}

/* ---- Loads and stores */

void run_scalar_load(gfx_wave *wave, const instruction *at)
{
    const operand *target = &at->operands[0];
    uint64_t address = read_scalar(wave, &at->operands[1]) + read_scalar(wave, &at->operands[2]) +
                       at->memory.offset;
    /* The hardware ignores the two lowest bits. */
    for (unsigned word = 0; word < target->words; word++) {
        const uint8_t *bytes =
            in_global(wave, at, (address & ~3ULL) + 4 * word, 4, word ? GFX_READ_AHEAD : GFX_READ);
        if (!bytes)
            return;
        memcpy(&wave->scalars[target->index + word], bytes, 4);
    }
    wave_issue(wave, at, COUNTER_SCALAR);
}

static uint32_t load_narrow(const instruction *at, const uint8_t *bytes, uint32_t old)
{
    uint32_t value = at->memory.bytes == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
    if (at->memory.is_signed)
        value = signed_bits(value, 8 * at->memory.bytes);
    if (at->memory.is_high)
        return value << 16 | (old & 0xffff);
    return at->memory.is_half ? (value & 0xffff) | (old & 0xffff0000) : value;
}

void run_load(gfx_wave *wave, const instruction *at)
{
    uint32_t *target = lanes_of(wave, &at->operands[0], 0);
    unsigned words = at->memory.bytes / 4;
    EACH_ACTIVE_LANE (lane, wave) {
        const uint8_t *bytes = locate(wave, at, lane, at->memory.offset, GFX_READ);
        const uint8_t *second = at->memory.is_paired
                                    ? locate(wave, at, lane, at->memory.second_offset, GFX_READ)
                                    : NULL;
        if (!bytes)
            return;
        if (words == 0)
            target[lane] = load_narrow(at, bytes, target[lane]);
        for (unsigned word = 0; word < words; word++) {
            memcpy(&target[word * LANES + lane], bytes + 4 * word, 4);
            if (second)
                memcpy(&target[(words + word) * LANES + lane], second + 4 * word, 4);
        }
    }
    issue(wave, at);
}

static bool store_lanes(gfx_wave *wave, const instruction *at, const operand *data, int32_t offset)
{
    const uint32_t *source = lanes_of(wave, data, 0);
    unsigned words = at->memory.bytes / 4;
    EACH_ACTIVE_LANE (lane, wave) {
        uint8_t *bytes = locate(wave, at, lane, offset, GFX_WRITE);
        if (!bytes)
            return false;
        if (words == 0)
            memcpy(bytes, (const uint8_t *)&source[lane] + (at->memory.is_high ? 2 : 0),
                   at->memory.bytes);
        for (unsigned word = 0; word < words; word++)
            memcpy(bytes + 4 * word, &source[word * LANES + lane], 4);
    }
    return true;
}

void run_store(gfx_wave *wave, const instruction *at)
{
    const operand *data = &at->operands[at->memory.data];
    if (store_lanes(wave, at, data, at->memory.offset) && at->memory.is_paired)
        store_lanes(wave, at, data + 1, at->memory.second_offset);
    issue(wave, at);
}

/* ---- Atomics */

static uint64_t updated(const instruction *at, uint64_t old, uint64_t value, uint64_t second)
{
    unsigned width = 8 * at->memory.bytes;
    bool is_below = signed_bits(value, width) < signed_bits(old, width);
    double old_real = width == 32 ? f32_from(old) : f64_from(old);
    double real = width == 32 ? f32_from(value) : f64_from(value);
    switch ((update_kind)at->memory.update) {
    case UPDATE_SWAP:
        return value;
    case UPDATE_COMPARE_SWAP:
        return old == second ? value : old;
    case UPDATE_COMPARE_STORE:
        return old == value ? second : old;
    case UPDATE_ADD:
        return old + value;
    case UPDATE_SUBTRACT:
        return old - value;
    case UPDATE_SUBTRACT_FROM:
        return value - old;
    case UPDATE_INCREMENT:
        return old >= value ? 0 : old + 1;
    case UPDATE_DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    case UPDATE_AND:
        return old & value;
    case UPDATE_OR:
        return old | value;
    case UPDATE_XOR:
        return old ^ value;
    case UPDATE_MASK_OR:
        return (old & ~value) | second;
    case UPDATE_MIN_SIGNED:
        return is_below ? value : old;
    case UPDATE_MAX_SIGNED:
        return is_below ? old : value;
    case UPDATE_MIN_UNSIGNED:
        return MIN(old, value);
    case UPDATE_MAX_UNSIGNED:
        return MAX(old, value);
    case UPDATE_MIN_FLOAT:
        return real < old_real || isnan(old_real) ? value : old;
    case UPDATE_MAX_FLOAT:
        return real > old_real || isnan(old_real) ? value : old;
    case UPDATE_ADD_FLOAT:
        if (at->memory.space == SPACE_LDS)
            return f32_bits(f32_from(old) + f32_from(value));
        return flush_bits(f32_bits(f32_from(flush_bits(old)) + f32_from(flush_bits(value))));
    default:
        return f16_bits(f16_from(old) + f16_from(value)) |
               (uint32_t)f16_bits(f16_from(old >> 16) + f16_from(value >> 16)) << 16;
    }
}

/* The host may be updating the same place. */
#define UPDATE_AS(type)                                                                          \
    do {                                                                                         \
        _Atomic(type) *place = bytes;                                                            \
        type seen = *place;                                                                      \
        while (                                                                                  \
            !atomic_compare_exchange_weak(place, &seen, (type)updated(at, seen, value, second))) \
            continue;                                                                            \
        return seen;                                                                             \
    } while (0)

static uint64_t update_atomically(const instruction *at, void *bytes, uint64_t value,
                                  uint64_t second)
{
    if (at->memory.bytes == 4)
        UPDATE_AS(uint32_t);
    UPDATE_AS(uint64_t);
}

static uint64_t lane_value(const uint32_t *lanes, unsigned words, unsigned lane)
{
    return lanes[lane] | (words == 2 ? (uint64_t)lanes[LANES + lane] << 32 : 0);
}

void run_update(gfx_wave *wave, const instruction *at)
{
    const operand *data = &at->operands[at->memory.data];
    unsigned words = at->memory.bytes / 4;
    const uint32_t *first = lanes_of(wave, data, 0), *second = first;
    if (at->memory.update == UPDATE_COMPARE_SWAP)
        second = lanes_of(wave, data, words);
    else if (data[1].kind == OPERAND_VECTOR && at->memory.space == SPACE_LDS)
        second = lanes_of(wave, data + 1, 0);
    gfx_access how = at->memory.update >= UPDATE_ADD_FLOAT ? GFX_ADD_FLOAT : GFX_UPDATE;
    EACH_ACTIVE_LANE (lane, wave) {
        uint8_t *bytes = locate(wave, at, lane, at->memory.offset, how);
        if (bytes && (uintptr_t)bytes % at->memory.bytes != 0)
            wave_fault(wave, at, GFX_BAD_ADDRESS, "an atomic's address is misaligned");
        if (!bytes || wave->state == WAVE_ENDED)
            return;
        uint64_t old = update_atomically(at, bytes, lane_value(first, words, lane),
                                         lane_value(second, words, lane));
        for (unsigned word = 0; at->loads_first_operand && word < words; word++, old >>= 32)
            lanes_of(wave, &at->operands[0], word)[lane] = (uint32_t)old;
    }
    issue(wave, at);
}

/* ---- Between lanes. An idle lane gives 0. */

static void deliver(gfx_wave *wave, const instruction *at, const uint32_t *values)
{
    EACH_ACTIVE_LANE (lane, wave)
        lanes_of(wave, &at->operands[0], 0)[lane] = values[lane];
    issue(wave, at);
}

static uint32_t value_in(gfx_wave *wave, const operand *data, unsigned lane)
{
    return read_pair(wave, EXEC) >> lane & 1 ? lanes_of(wave, data, 0)[lane] : 0;
}

static unsigned addressed_lane(gfx_wave *wave, const instruction *at, unsigned lane)
{
    return (lanes_of(wave, &at->operands[1], 0)[lane] + at->memory.offset) / 4 % LANES;
}

void run_pull(gfx_wave *wave, const instruction *at)
{
    uint32_t values[LANES];
    for (unsigned lane = 0; lane < LANES; lane++)
        values[lane] = value_in(wave, &at->operands[2], addressed_lane(wave, at, lane));
    deliver(wave, at, values);
}

void run_push(gfx_wave *wave, const instruction *at)
{
    uint32_t values[LANES] = {0};
    EACH_ACTIVE_LANE (lane, wave)
        values[addressed_lane(wave, at, lane)] = value_in(wave, &at->operands[2], lane);
    deliver(wave, at, values);
}

void run_swizzle(gfx_wave *wave, const instruction *at)
{
    uint32_t values[LANES], pattern = at->encoding & 0xffff;
    for (unsigned lane = 0; lane < LANES; lane++) {
        unsigned in_quad = (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
        unsigned by_masks =
            (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
        values[lane] = value_in(wave, &at->operands[1], pattern & 0x8000 ? in_quad : by_masks);
    }
    deliver(wave, at, values);
}
