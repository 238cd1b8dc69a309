/* Runs a vector opcode in any of its encodings. They differ only in how the sources are picked out
 * of registers and how the result is put back, which decoding reduces to a few fields. */
#include "tests/doubles/hsa/gfx9/wave.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared here */
#define EACH_LANE(lane) for (unsigned lane = 0; (lane) < LANES; (lane)++)
#define FOUR(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)

/* A table, because compilers can vectorise tests against it. */
static const uint32_t bits[32] = {FOUR(0),  FOUR(4),  FOUR(8),  FOUR(12),
                                  FOUR(16), FOUR(20), FOUR(24), FOUR(28)};

typedef struct {
    lane_inputs in;
    lane_outputs out;
    uint32_t low[4][LANES], high[4][LANES]; /* for sources that are not plain registers */
    uint64_t written;
} workspace;

static void expand_mask(uint64_t mask, uint32_t *restrict lanes)
{
    for (int i = 0; i < 32; i++) {
        lanes[i] = ((uint32_t)mask & bits[i]) != 0;
        lanes[32 + i] = ((uint32_t)(mask >> 32) & bits[i]) != 0;
    }
}

static uint64_t gather_mask(const uint32_t *lanes)
{
    uint32_t low = 0, high = 0;
    for (int i = 0; i < 32; i++) {
        low |= -lanes[i] & bits[i];
        high |= -lanes[32 + i] & bits[i];
    }
    return low | (uint64_t)high << 32;
}

static void write_lanes(uint32_t *restrict to, const uint32_t *restrict from, uint64_t mask)
{
    if (mask == UINT64_MAX) {
        memcpy(to, from, sizeof(uint32_t[LANES]));
        return;
    }
    uint32_t chosen[LANES];
    expand_mask(mask, chosen);
    EACH_LANE (lane)
        to[lane] ^= (to[lane] ^ from[lane]) & -chosen[lane];
}

/* While indexing, M0 says which operands move, and how far. Position 3 is the destination. */
static uint32_t *registers_of(gfx_wave *wave, const operand *vector, unsigned position)
{
    unsigned index = vector->index - FIRST_VGPR;
    if (wave->is_indexing && wave->scalars[M0] >> (12 + position) & 1)
        index += wave->scalars[M0] & 0xff;
    return wave->vectors[index];
}

/* ---- Sources */

static void fetch(gfx_wave *wave, const operand *source, value_type type, workspace *work,
                  unsigned i)
{
    if (source->kind == OPERAND_VECTOR) {
        work->in.low[i] = registers_of(wave, source, i);
        work->in.high[i] = work->in.low[i] + LANES;
        return;
    }
    uint64_t value = read_scalar(wave, source);
    work->in.low[i] = work->low[i];
    work->in.high[i] = work->high[i];
    if (type == TYPE_bit) {
        expand_mask(value, work->low[i]);
        return;
    }
    EACH_LANE (lane)
        work->low[i][lane] = (uint32_t)value;
    if (type >= TYPE_u64)
        EACH_LANE (lane)
            work->high[i][lane] = value >> 32;
}

static uint32_t *own_copy(const uint32_t **lanes, uint32_t *room)
{
    if (*lanes != room)
        memcpy(room, *lanes, sizeof(uint32_t[LANES]));
    *lanes = room;
    return room;
}

static void modify(const operand *source, value_type type, bool flushes, workspace *work,
                   unsigned i)
{
    flushes &= type == TYPE_f32;
    if (!source->width && !source->abs && !source->neg && !flushes)
        return;
    uint32_t *lanes = type == TYPE_f64 ? own_copy(&work->in.high[i], work->high[i])
                                       : own_copy(&work->in.low[i], work->low[i]);
    unsigned spare = source->width ? 32 - source->width : 0, above = spare - source->shift;
    uint32_t sign = type == TYPE_f16 ? 0x8000 : 0x80000000;
    uint32_t kept = source->abs ? ~sign : UINT32_MAX, flipped = source->neg ? sign : 0;
    if (source->sign_extend)
        EACH_LANE (lane)
            lanes[lane] = (int32_t)(lanes[lane] << above) >> spare;
    else if (source->width)
        EACH_LANE (lane)
            lanes[lane] = lanes[lane] << above >> spare;
    if (source->widen_half)
        EACH_LANE (lane)
            lanes[lane] = f32_bits((float)f16_from(lanes[lane]));
    EACH_LANE (lane)
        lanes[lane] = ((flushes ? flush_bits(lanes[lane]) : lanes[lane]) & kept) ^ flipped;
}

static void shuffle(const lane_shuffle *pattern, workspace *work)
{
    uint64_t active = work->written;
    work->written &= pattern->written;
    EACH_LANE (lane) {
        int from = pattern->from[lane];
        bool exists = from >= 0 && active >> from & 1;
        work->low[0][lane] = exists ? work->in.low[0][from] : 0;
        if (!exists && !pattern->zero_if_missing)
            work->written &= ~(1ULL << lane);
    }
    work->in.low[0] = work->low[0];
}

/* ---- Results */

static double adjust(const gfx_wave *wave, const instruction *at, double value)
{
    value *= at->alu.scale;
    if (at->alu.clamp && isnan(value))
        return wave->mode & MODE_NAN_CLAMPS_TO_0 ? 0 : value;
    return at->alu.clamp ? (value <= 0 ? 0 : MIN(value, 1)) : value;
}

static void adjust_results(const gfx_wave *wave, const instruction *at, lane_outputs *out,
                           unsigned count)
{
    for (unsigned lane = 0; lane < count; lane++) {
        if (at->opcode->result == TYPE_f16) {
            out->low[lane] = f16_bits(adjust(wave, at, f16_from(out->low[lane])));
        } else if (at->opcode->result == TYPE_f32) {
            out->low[lane] = f32_bits((float)adjust(wave, at, f32_from(out->low[lane])));
        } else if (at->opcode->result == TYPE_f64) {
            uint64_t both = out->low[lane] | (uint64_t)out->high[lane] << 32;
            both = f64_bits(adjust(wave, at, f64_from(both)));
            out->low[lane] = (uint32_t)both;
            out->high[lane] = both >> 32;
        }
    }
}

static void place_in_word(const instruction *at, uint32_t *results, const uint32_t *old)
{
    const operand *target = &at->operands[0];
    uint32_t field = low_bits(UINT32_MAX, target->width) << target->shift;
    EACH_LANE (lane) {
        uint32_t placed = results[lane] << target->shift & field;
        results[lane] = at->alu.keeps_rest    ? placed | (old[lane] & ~field)
                        : target->sign_extend ? signed_bits(placed, target->shift + target->width)
                                              : placed;
    }
}

static void store(gfx_wave *wave, const instruction *at, workspace *work)
{
    const operand *target = &at->operands[0];
    if (at->opcode->result == TYPE_bit) {
        uint64_t mask = gather_mask(work->out.low) & work->written;
        write_scalar(wave, target, mask);
        if (at->alu.sets_exec)
            write_pair(wave, EXEC, mask);
        return;
    }
    uint32_t *registers = registers_of(wave, target, 3);
    if (target->width)
        place_in_word(at, work->out.low, registers);
    write_lanes(registers, work->out.low, work->written);
    if (target->words == 2)
        write_lanes(registers + LANES, work->out.high, work->written);
    if (at->opcode->has_flag)
        write_scalar(wave, &at->operands[1], gather_mask(work->out.flag) & work->written);
}

static void compute(gfx_wave *wave, const instruction *at, const operand *sources, workspace *work)
{
    const opcode *op = at->opcode;
    bool flushes = !(wave->mode & MODE_F32_DENORMALS) && !at->alu.sees_denormals;
    work->written = read_pair(wave, EXEC);
    work->in.count = (LANES + 7 - __builtin_clzll(work->written | 1)) & ~7U;
    work->in.clamp = at->alu.clamp;
    for (unsigned i = 0; i < G_N_ELEMENTS(op->sources) && op->sources[i] != TYPE_none; i++) {
        fetch(wave, &sources[i], op->sources[i], work, i);
        if (i == 0 && at->alu.shuffle)
            shuffle(at->alu.shuffle, work);
        modify(&sources[i], op->sources[i], flushes, work, i);
    }
    op->on_lanes(&work->in, &work->out);
    if (at->alu.clamp || at->alu.scale != 1)
        adjust_results(wave, at, &work->out, work->in.count);
    if (!(wave->mode & MODE_F32_DENORMALS) && op->result == TYPE_f32)
        EACH_LANE (lane)
            work->out.low[lane] = flush_bits(work->out.low[lane]);
}

/* One thread runs every wave. What idle lanes hold here is left from earlier, and goes unused. */
static workspace work_in_hand;

void run_vector(gfx_wave *wave, const instruction *at)
{
    compute(wave, at, &at->operands[at->alu.first_source], &work_in_hand);
    store(wave, at, &work_in_hand);
}

/* The 16-bit opcode, once for each half of the result. */
void run_packed(gfx_wave *wave, const instruction *at)
{
    workspace *work = &work_in_hand;
    operand sources[3];
    for (int i = 0; i < 3; i++) {
        sources[i] = at->operands[1 + i];
        sources[i].shift = (at->alu.high_selects >> i & 1) * 16;
        sources[i].neg = at->alu.high_negates >> i & 1;
    }
    uint32_t high[LANES];
    compute(wave, at, sources, work);
    memcpy(high, work->out.low, sizeof high);
    compute(wave, at, &at->operands[1], work);
    EACH_LANE (lane)
        work->out.low[lane] |= high[lane] << 16;
    store(wave, at, work);
}
