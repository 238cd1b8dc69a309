/* Barriers, and the operations of a warp. A thread stops at one, and is given its result once all
 * the others that take part have stopped too, or have exited. */
#include "tests/doubles/cuda/ptx/thread.h"

enum {
    SYNC,
    COUNT,
    ALL,
    ANY,
    UNIFORM,
    BALLOT,
    ACTIVE,
    MATCH_ANY,
    MATCH_ALL,
    UP,
    DOWN,
    BUTTERFLY,
    INDEX,
    SUM,
    LEAST,
    GREATEST,
    AND,
    OR,
    XOR,
};

static const ptx_op *waits_at(const ptx_thread *t)
{
    return t->next - 1;
}

/* ---- Barriers */

static void run_barrier(ptx_thread *t, const ptx_op *op)
{
    bool reduces = op->form->variant != SYNC;
    uint32_t whole_warps = (t->grid->thread_count + WARP - 1) / WARP * WARP;
    if (op->source_count > 1 + reduces && (uint32_t)t->r[op->s[1]] != whole_warps)
        fake_unsupported("PTX line %u: a barrier for part of a block", op->line);
    t->offered = t->r[op->s[op->source_count - 1]] & 1;
    t->state = THREAD_AT_BARRIER;
}

static void check_together(ptx_thread *t, const ptx_thread *before)
{
    const ptx_op *op = waits_at(t), *other = waits_at(before);
    if ((uint32_t)t->r[op->s[0]] != (uint32_t)before->r[other->s[0]])
        ptx_fault(t, PTX_DEADLOCK, "waits at another barrier than line %u's", other->line);
    if (op->flags & FLAG_ALIGNED && op != other && t->index / WARP == before->index / WARP)
        fake_broken_rule("%s: threads of one warp wait at the aligned barriers of lines %u and %u",
                         t->grid->launch->kernel->name, other->line, op->line);
}

bool ptx_release_barrier(ptx_grid *grid)
{
    const ptx_thread *before = NULL;
    unsigned waiting = 0, votes = 0;
    for (ptx_thread *t = grid->threads; t < grid->threads + grid->thread_count; t++) {
        if (t->state == THREAD_AT_WARP_OP)
            ptx_fault(t, PTX_DEADLOCK, "waits for lanes that never come");
        if (t->state != THREAD_AT_BARRIER)
            continue;
        if (before)
            check_together(t, before);
        before = t;
        waiting++;
        votes += t->offered;
    }
    for (ptx_thread *t = grid->threads; t < grid->threads + grid->thread_count; t++) {
        if (t->state != THREAD_AT_BARRIER)
            continue;
        int variant = waits_at(t)->form->variant;
        t->r[waits_at(t)->d[0]] = variant == COUNT ? votes
                                  : variant == ALL ? votes == waiting
                                                   : votes > 0;
        t->state = THREAD_READY;
    }
    return waiting > 0;
}

/* ---- Warps */

static void run_in_warp(ptx_thread *t, const ptx_op *op)
{
    t->lanes = op->source_count ? t->r[op->s[op->source_count - 1]] : UINT32_MAX;
    bool is_vote = op->form->variant < MATCH_ANY;
    t->offered = is_vote ? t->r[op->s[0]] & 1 : ptx_source(t, op, 0);
    if (!(t->lanes >> t->index % WARP & 1))
        fake_broken_rule("%s, line %u: lane %u is not in its own mask 0x%x",
                         t->grid->launch->kernel->name, op->line, t->index % WARP, t->lanes);
    t->state = THREAD_AT_WARP_OP;
}

static bool has_lane(uint32_t lanes, unsigned lane)
{
    return lanes >> lane & 1;
}

static uint32_t lanes_offering(const ptx_thread *warp, uint32_t lanes, uint64_t value)
{
    uint32_t found = 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        if (has_lane(lanes, lane) && warp[lane].offered == value)
            found |= 1U << lane;
    return found;
}

static void shuffle(ptx_thread *t, const ptx_op *op, const ptx_thread *warp, uint32_t lanes)
{
    int lane = t->index % WARP, b = t->r[op->s[1]] & 31;
    int segment = t->r[op->s[2]] >> 8 & 31, first = lane & segment;
    int bound = first | (t->r[op->s[2]] & 31 & ~segment);
    int variant = op->form->variant;
    int from = variant == UP          ? lane - b
               : variant == DOWN      ? lane + b
               : variant == BUTTERFLY ? lane ^ b
                                      : first | (b & ~segment);
    bool in_range = variant == UP ? from >= bound : from <= bound;
    if (!in_range)
        from = lane;
    t->r[op->d[0]] = has_lane(lanes, from) ? warp[from].offered : FAKE_POISON;
    t->r[op->d[1]] = in_range;
}

static int64_t combine(int variant, int64_t a, int64_t b)
{
    switch (variant) {
    case SUM:
        return a + b;
    case LEAST:
        return MIN(a, b);
    case GREATEST:
        return MAX(a, b);
    case AND:
        return a & b;
    case OR:
        return a | b;
    default:
        return a ^ b;
    }
}

static uint64_t reduce(const ptx_thread *t, int variant, const ptx_thread *warp, uint32_t lanes)
{
    int64_t total = (int64_t)t->offered;
    for (unsigned lane = 0; lane < WARP; lane++)
        if (has_lane(lanes, lane) && &warp[lane] != t)
            total = combine(variant, total, (int64_t)warp[lane].offered);
    return total;
}

static uint64_t vote(int variant, uint32_t lanes, uint32_t ayes, uint32_t alike)
{
    switch (variant) {
    case ALL:
        return ayes == lanes;
    case ANY:
        return ayes != 0;
    case UNIFORM:
        return alike == lanes;
    case BALLOT:
        return ayes;
    case MATCH_ANY:
        return alike;
    case MATCH_ALL:
        return alike == lanes ? lanes : 0;
    default:
        return lanes;
    }
}

static void give_result(ptx_thread *t, const ptx_thread *warp, uint32_t lanes)
{
    const ptx_op *op = waits_at(t);
    int variant = op->form->variant;
    if (variant >= SUM) {
        t->r[op->d[0]] = reduce(t, variant, warp, lanes);
    } else if (variant >= UP) {
        shuffle(t, op, warp, lanes);
    } else {
        uint32_t alike = lanes_offering(warp, lanes, t->offered);
        t->r[op->d[0]] = vote(variant, lanes, lanes_offering(warp, lanes, 1), alike);
        t->r[op->d[1]] = alike == lanes;
    }
    t->state = THREAD_READY;
}

/* The lanes that meet with this thread, or none while one is missing. activemask waits for no one.
 */
static uint32_t lanes_met(const ptx_thread *t, const ptx_thread *warp, unsigned size)
{
    const ptx_op *op = waits_at(t);
    bool takes_any = op->form->variant == ACTIVE;
    uint32_t met = 0;
    for (unsigned lane = 0; lane < size; lane++) {
        const ptx_thread *other = &warp[lane];
        if (!has_lane(t->lanes, lane) || other->state == THREAD_EXITED)
            continue;
        if (other->state == THREAD_AT_WARP_OP && other->lanes == t->lanes &&
            (takes_any ? waits_at(other) == op : waits_at(other)->form == op->form))
            met |= 1U << lane;
        else if (!takes_any)
            return 0;
    }
    return met;
}

bool ptx_release_warps(ptx_grid *grid)
{
    bool released = false;
    for (uint32_t i = 0; i < grid->thread_count; i++) {
        if (grid->threads[i].state != THREAD_AT_WARP_OP)
            continue;
        uint32_t first = i / WARP * WARP;
        ptx_thread *warp = &grid->threads[first];
        uint32_t lanes = lanes_met(&grid->threads[i], warp, MIN(WARP, grid->thread_count - first));
        for (unsigned lane = 0; lane < WARP; lane++)
            if (has_lane(lanes, lane))
                give_result(&warp[lane], warp, lanes);
        released |= lanes != 0;
    }
    return released;
}

#define BARRIER(name, types, operands, which)                                 \
    {"bar." name, types, "cta", operands, run_barrier, {.variant = (which)}}, \
    {                                                                         \
        "barrier." name, types, "cta aligned", operands, run_barrier,         \
        {                                                                     \
            .variant = (which)                                                \
        }                                                                     \
    }
#define IN_WARP(name, types, operands, which)   \
    {                                           \
        name, types, "", operands, run_in_warp, \
        {                                       \
            .variant = (which)                  \
        }                                       \
    }

const ptx_form ptx_collective_forms[] = {
    BARRIER("sync", "", "s?s", SYNC),
    BARRIER("red.popc", "u32", "dss?s", COUNT),
    BARRIER("red.and", "pred", "dss?s", ALL),
    BARRIER("red.or", "pred", "dss?s", ANY),
    IN_WARP("bar.warp.sync", "", "s", SYNC),
    IN_WARP("activemask", "b32", "d", ACTIVE),
    IN_WARP("vote.sync.all", "pred", "dss", ALL),
    IN_WARP("vote.sync.any", "pred", "dss", ANY),
    IN_WARP("vote.sync.uni", "pred", "dss", UNIFORM),
    IN_WARP("vote.sync.ballot", "b32", "dss", BALLOT),
    IN_WARP("match.any.sync", "b32 b64", "dss", MATCH_ANY),
    IN_WARP("match.all.sync", "b32 b64", "dss", MATCH_ALL),
    IN_WARP("shfl.sync.up", "b32", "dssss", UP),
    IN_WARP("shfl.sync.down", "b32", "dssss", DOWN),
    IN_WARP("shfl.sync.bfly", "b32", "dssss", BUTTERFLY),
    IN_WARP("shfl.sync.idx", "b32", "dssss", INDEX),
    IN_WARP("redux.sync.add", "u32 s32", "dss", SUM),
    IN_WARP("redux.sync.min", "u32 s32", "dss", LEAST),
    IN_WARP("redux.sync.max", "u32 s32", "dss", GREATEST),
    IN_WARP("redux.sync.and", "b32", "dss", AND),
    IN_WARP("redux.sync.or", "b32", "dss", OR),
    IN_WARP("redux.sync.xor", "b32", "dss", XOR),
    {0},
};
