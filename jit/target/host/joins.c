/* A block is copied into every region that reaches it, so a run of barriers that may each be
 * skipped would give code of quadratic size. One more barrier, where too many regions meet and the
 * whole group passes, starts the count again.
 *
 *   before:  if (a) barrier;  if (b) barrier;  if (c) barrier;  rest
 *   after:   if (a) barrier;  if (b) barrier;  if (c) barrier;  barrier;  rest */
#include "jit/target/host/host.h"
#include "jit/vectorise/shapes.h"

enum { MAX_COPIES = 3 };

/* The regions that reach a point, each named by the block that it starts in. One too many is as
 * bad as any number, so no more are noted. */
typedef struct {
    const kiln_block *starts[MAX_COPIES + 1];
    unsigned count;
} arrivals;

static void arrive(arrivals *at, const kiln_block *start)
{
    for (unsigned i = 0; i < at->count; i++)
        if (at->starts[i] == start)
            return;
    if (at->count <= MAX_COPIES)
        at->starts[at->count++] = start;
}

static bool has_barrier(LLVMBasicBlockRef block)
{
    KILN_EACH_INSTRUCTION (instruction, block)
        if (kiln_is_barrier(instruction))
            return true;
    return false;
}

static void begin_with_barrier(const kiln_host_kernel *k, LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(k->unit->builder, first);
    kiln_build_barrier(k->unit->builder);
}

void kiln_host_cut_joins(kiln_host_kernel *k)
{
    unsigned barriers = 0;
    KILN_EACH_BLOCK (block, k->item)
        barriers += has_barrier(block);
    if (barriers < MAX_COPIES || k->turns)
        return;

    kiln_vector_options options = {.width = 1,
                                   .private_memory = LLVMGetParam(k->item, KILN_FRAME_PRIVATE)};
    g_auto(kiln_shapes) group;
    kiln_shapes_init(&group, k->item, KILN_ACROSS_GROUP, &options);
    const kiln_block *blocks = group.flow.blocks;
    g_autofree arrivals *at = g_new0(arrivals, group.flow.count);
    arrive(&at[0], NULL);
    for (unsigned i = 0; i < group.flow.count; i++) {
        const kiln_block *block = &blocks[i];
        if (at[i].count > MAX_COPIES && !kiln_block_is_masked(block))
            begin_with_barrier(k, block->ref);
        if (has_barrier(block->ref))
            at[i] = (arrivals){{block}, 1};
        for (unsigned s = 0; s < block->successor_count; s++)
            for (unsigned j = 0; j < at[i].count; j++)
                arrive(&at[block->successors[s] - blocks], at[i].starts[j]);
    }
}
