/* Finds bundles in one sweep. A run collects the accesses whose addresses differ by constants, for
 * as long as they could all move to one place, and is then cut into bundles. */
#include "jit/vectorise/bundles.h"

#include "jit/ir/ir.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"
#include "jit/vectorise/sums.h"

#include <stdlib.h>

enum { MAX_RUNS = 16, MAX_MEMBERS = 64 };

typedef struct {
    LLVMValueRef access;
    int64_t offset, end;
    unsigned order;
} member;

typedef struct {
    kiln_sum sum;
    bool stores;
    const kiln_block *first, *furthest; /* the furthest block that a branch since has led to */
    int64_t written_from, written_to;   /* covers the stores since, to parallel addresses */
    member members[MAX_MEMBERS];
    unsigned count;
} run;

typedef struct {
    kiln_shapes *shapes;
    GPtrArray *runs;
} finder;

const kiln_bundle *kiln_bundle_of(const kiln_shapes *shapes, LLVMValueRef access)
{
    return g_hash_table_lookup(shapes->bundles, access);
}

bool kiln_wants_bundle(const kiln_shapes *shapes, LLVMValueRef access)
{
    if (!kiln_is_plain_access(access) || shapes->options.width < KILN_BUNDLE_BYTES / 4)
        return false;
    LLVMTypeRef type = kiln_access_type(access);
    int64_t bytes = kiln_access_bytes(shapes, access);
    bool is_number = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ||
                     (kiln_ir_is_real(type) && type == kiln_ir_element(type));
    if (!is_number || bytes > 8 ||
        LLVMSizeOfTypeInBits(shapes->layout, type) != 8 * (uint64_t)bytes)
        return false;
    kiln_shape address = kiln_shape_of(shapes, kiln_access_address(access));
    if (address.kind == KILN_SHAPE_VARYING)
        return true;
    if (llabs(address.stride) <= bytes)
        return false;
    return LLVMIsAStoreInst(access) || llabs(address.stride) > KILN_SHORT_STRIDE * bytes ||
           kiln_block_is_masked(kiln_block_of(shapes, access));
}

/* ---- Cutting a run into bundles */

static unsigned word_bytes(const member *m)
{
    return m->end - m->offset == 8 ? 8 : 4;
}

static void add_bundle(finder *f, const run *r, const member *members, unsigned count,
                       bool is_record)
{
    kiln_bundle *bundle = g_rc_box_new0(kiln_bundle);
    *bundle =
        (kiln_bundle){.count = count, .word_bytes = word_bytes(members), .is_record = is_record};
    unsigned leader = 0;
    for (unsigned i = 0; i < count; i++) {
        const member *m = &members[i];
        bundle->fields[i] =
            (kiln_field){m->access, m->offset - members->offset, m->end - m->offset};
        if (r->stores == (m->order > members[leader].order))
            leader = i;
        g_hash_table_insert(f->shapes->bundles, m->access, g_rc_box_acquire(bundle));
    }
    bundle->leader = bundle->fields[leader];
    bundle->words = (members[count - 1].end - members->offset) / bundle->word_bytes;
    g_rc_box_release(bundle);
}

static bool is_record(const finder *f, const run *r)
{
    const member *m = r->members;
    kiln_shape address = kiln_shape_of(f->shapes, kiln_access_address(m->access));
    int64_t bytes = m->end - m->offset;
    bool fills = r->stores && address.kind == KILN_SHAPE_LINEAR &&
                 !kiln_block_is_masked(r->first) && r->count <= KILN_BUNDLE_FIELDS &&
                 address.stride == r->count * bytes;
    for (unsigned i = 1; i < r->count && fills; i++)
        fills = m[i].offset == m[i - 1].end && m[i].end - m[i].offset == bytes;
    return fills;
}

/* How many members, from m on, make whole words of one bundle. */
static unsigned longest_bundle(const run *r, const member *m)
{
    unsigned word = word_bytes(m), longest = 0;
    for (unsigned i = 0; m + i < r->members + r->count; i++) {
        int64_t from = m[i].offset - m->offset, to = m[i].end - m->offset;
        int64_t gap = i ? m[i].offset - m[i - 1].end : 0;
        if (to > KILN_BUNDLE_BYTES || word_bytes(&m[i]) != word || from / word != (to - 1) / word ||
            gap < 0 || (gap > 0 && r->stores))
            break;
        if (to % word == 0)
            longest = i + 1;
    }
    return longest;
}

static int by_offset(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void close_run(finder *f, unsigned index)
{
    g_autofree run *r = g_ptr_array_steal_index(f->runs, index);
    qsort(r->members, r->count, sizeof *r->members, by_offset);
    if (is_record(f, r)) {
        add_bundle(f, r, r->members, r->count, true);
        return;
    }
    for (unsigned first = 0, count; first < r->count; first += MAX(count, 1)) {
        count = longest_bundle(r, &r->members[first]);
        if (count > 1)
            add_bundle(f, r, &r->members[first], count, false);
    }
}

/* ---- Collecting runs */

static bool overlaps_written(const run *r, const member *m)
{
    return m->offset < r->written_to && m->end > r->written_from;
}

static bool overlaps_member(const run *r, const member *m)
{
    for (unsigned i = 0; i < r->count; i++)
        if (m->offset < r->members[i].end && m->end > r->members[i].offset)
            return true;
    return false;
}

/* Loads move up to the run's start, and stores down to its end. False if this access stops that. */
static bool passes(run *r, const kiln_sum *sum, const member *m)
{
    bool is_store = LLVMIsAStoreInst(m->access);
    if (!is_store && !r->stores)
        return true;
    if (!kiln_sums_are_parallel(&r->sum, sum))
        return !kiln_shim_may_alias(r->members[0].access, m->access);
    if (r->stores)
        return !overlaps_member(r, m);
    r->written_from = MIN(r->written_from, m->offset);
    r->written_to = MAX(r->written_to, m->end);
    return true;
}

/* Whether the same lanes run the block as ran the run's first, and as often. */
static bool is_in_step(const run *r, const kiln_block *block)
{
    return block->loop == r->first->loop && r->furthest <= block;
}

static void join_run(finder *f, const kiln_block *block, const kiln_sum *sum, member m)
{
    bool is_store = LLVMIsAStoreInst(m.access);
    run *r = NULL;
    for (unsigned i = f->runs->len; i-- > 0 && !r;) {
        run *open = f->runs->pdata[i];
        if (open->stores == is_store && open->count < MAX_MEMBERS && is_in_step(open, block) &&
            kiln_sums_are_parallel(&open->sum, sum) && !overlaps_written(open, &m))
            r = open;
    }
    if (!r) {
        if (f->runs->len == MAX_RUNS)
            close_run(f, 0);
        r = g_new(run, 1);
        *r = (run){*sum, is_store, block, block, INT64_MAX, INT64_MIN, .count = 0};
        g_ptr_array_add(f->runs, r);
    }
    m.order = r->count;
    r->members[r->count++] = m;
}

static void visit(finder *f, const kiln_block *block, LLVMValueRef instruction)
{
    if (!kiln_is_plain_access(instruction)) {
        while (f->runs->len && kiln_shim_touches_memory(instruction))
            close_run(f, 0);
        return;
    }
    bool wanted = kiln_wants_bundle(f->shapes, instruction);
    if (!wanted && !f->runs->len)
        return;
    kiln_sum sum = kiln_sum_of(f->shapes->layout, kiln_access_address(instruction));
    member m = {instruction, sum.offset, sum.offset + kiln_access_bytes(f->shapes, instruction), 0};
    for (unsigned i = f->runs->len; i-- > 0;)
        if (!passes(f->runs->pdata[i], &sum, &m))
            close_run(f, i);
    if (wanted)
        join_run(f, block, &sum, m);
}

/* A run ends where control can come in from before its start, or go back there. */
static void enter_block(finder *f, const kiln_block *block, const kiln_block *earliest_way_in)
{
    for (unsigned i = f->runs->len; i-- > 0;) {
        const kiln_block *first = ((const run *)f->runs->pdata[i])->first;
        if ((first->loop && block > first->loop->latch) || earliest_way_in < first)
            close_run(f, i);
    }
}

void kiln_find_bundles(kiln_shapes *shapes)
{
    const kiln_flow *flow = &shapes->flow;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_autofree const kiln_block **ways_in = g_new0(const kiln_block *, flow->count);
    finder f = {shapes, runs};
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        enter_block(&f, block, ways_in[block - flow->blocks]);
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            visit(&f, block, instruction);
        for (unsigned i = 0; i < block->successor_count; i++) {
            const kiln_block *next = block->successors[i];
            if (!ways_in[next - flow->blocks])
                ways_in[next - flow->blocks] = block;
            for (unsigned j = 0; j < runs->len; j++) {
                run *r = runs->pdata[j];
                r->furthest = MAX(r->furthest, next);
            }
        }
    }
    while (runs->len)
        close_run(&f, 0);
}
