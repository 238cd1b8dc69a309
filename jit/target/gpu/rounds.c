/* Has all of a group's items go round a loop with the only barrier, until each has finished.
 *
 *   before:  if (i >= n) return;      after:  do {
 *            A; barrier; B;                       if (next == 0) next = i >= n ? DONE : (A, 1);
 *                                                 else if (next == 1) next = (B, DONE);
 *                                             } while (barrier, any item's next != DONE);
 *
 * A loop that can go round without a barrier remains a loop. Items go back into it through a door
 * at its top, so that it keeps one entry and a warp's lanes meet in it as they did. */
#include "jit/target/gpu/rounds.h"

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/vectorise/shim.h"

enum { DONE = -1, ONWARDS = 0 };

typedef struct {
    kiln_unit *unit;
    LLVMValueRef kernel, next;
    LLVMValueRef way_in; /* the switch that starts a round */
    LLVMBasicBlockRef meeting;
    kiln_flow flow;
    GHashTable *doors; /* a switch, by loop */
} rounds;

void kiln_rounds_analyse(kiln_shapes *group, LLVMValueRef kernel)
{
    kiln_shapes_init(group, kernel, KILN_ACROSS_GROUP, &(kiln_vector_options){.width = 1});
}

static LLVMValueRef barrier_in(const kiln_block *block)
{
    KILN_EACH_INSTRUCTION (instruction, block->ref)
        if (kiln_is_barrier(instruction))
            return instruction;
    return NULL;
}

bool kiln_rounds_barrier_may_be_missed(const kiln_block *block)
{
    return kiln_block_is_masked(block) && barrier_in(block);
}

static LLVMValueRef number(const rounds *r, int value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(r->unit->context), value, true);
}

static LLVMValueRef load_next(const rounds *r)
{
    return LLVMBuildLoad2(r->unit->builder, LLVMGetAllocatedType(r->next), r->next, "");
}

static LLVMBasicBlockRef begin_block(const rounds *r)
{
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(r->unit->context, r->kernel, "");
    LLVMPositionBuilderAtEnd(r->unit->builder, block);
    return block;
}

static void go(const rounds *r, LLVMBasicBlockRef to, int next)
{
    LLVMBuildStore(r->unit->builder, number(r, next), r->next);
    LLVMBuildBr(r->unit->builder, to);
}

static bool needs_door(const kiln_loop *loop)
{
    g_autofree bool *reached = g_new0(bool, loop->latch - loop->header + 1);
    bool has_barrier = false;
    reached[0] = true;
    for (const kiln_block *block = loop->header; block < loop->latch; block++) {
        bool stops = barrier_in(block);
        has_barrier |= stops;
        for (unsigned i = 0; i < block->successor_count && !stops; i++)
            if (kiln_loop_contains(loop, block->successors[i]))
                reached[block->successors[i] - loop->header] |= reached[block - loop->header];
    }
    return has_barrier && reached[loop->latch - loop->header];
}

static void add_door(const rounds *r, const kiln_loop *loop)
{
    LLVMBasicBlockRef header = loop->header->ref, door = begin_block(r);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(header), LLVMBasicBlockAsValue(door));
    g_hash_table_insert(r->doors, (void *)loop,
                        LLVMBuildSwitch(r->unit->builder, load_next(r), header, 0));
}

/* Gives the kernel a first block that holds only its variables, and leaves the builder there. */
static void separate_variables(const kiln_unit *unit, LLVMBasicBlockRef start)
{
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMInsertBasicBlockInContext(unit->context, start, ""));
    KILN_EACH_INSTRUCTION (slot, start)
        if (LLVMIsAAllocaInst(slot)) {
            LLVMInstructionRemoveFromParent(slot);
            LLVMInsertIntoBuilder(unit->builder, slot);
        }
}

static void add_loop(rounds *r, kiln_rounds_meeting *meet)
{
    LLVMBuilderRef builder = r->unit->builder;
    LLVMBasicBlockRef start = LLVMGetFirstBasicBlock(r->kernel);
    LLVMBasicBlockRef head = begin_block(r), end = begin_block(r);
    LLVMBuildRetVoid(builder);
    separate_variables(r->unit, start);
    r->next = LLVMBuildAlloca(builder, LLVMInt32TypeInContext(r->unit->context), "");
    go(r, head, ONWARDS);

    r->meeting = begin_block(r);
    LLVMValueRef unfinished = LLVMBuildICmp(builder, LLVMIntNE, load_next(r), number(r, DONE), "");
    LLVMBuildCondBr(builder, meet(r->unit, unfinished), head, end);

    LLVMPositionBuilderAtEnd(builder, head);
    r->way_in = LLVMBuildSwitch(builder, load_next(r), r->meeting, 0);
    LLVMAddCase(r->way_in, number(r, ONWARDS), start);
}

/* Leads items that stopped in the block to what follows it. */
static void add_way_back(const rounds *r, const kiln_block *block, int next)
{
    LLVMBasicBlockRef to = begin_block(r);
    go(r, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block->ref), 0), ONWARDS);
    for (const kiln_loop *loop = block->loop; loop; loop = loop->parent) {
        LLVMValueRef door = g_hash_table_lookup(r->doors, loop);
        if (door) {
            LLVMAddCase(door, number(r, next), to);
            to = LLVMGetInstructionParent(door);
        }
    }
    LLVMAddCase(r->way_in, number(r, next), to);
}

static void end_round_after(const rounds *r, const kiln_block *block, int next)
{
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block->ref));
    LLVMPositionBuilderAtEnd(r->unit->builder, block->ref);
    go(r, r->meeting, next);
}

kiln_status kiln_rounds_build(kiln_unit *unit, LLVMValueRef kernel, kiln_rounds_meeting *meet)
{
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (kiln_is_barrier(instruction))
            kiln_shim_split_before(LLVMGetNextInstruction(instruction));
    KILN_TRY(kiln_unit_run_on(unit, kernel, "reg2mem"));

    g_autoptr(GHashTable) doors = g_hash_table_new(NULL, NULL);
    rounds r = {.unit = unit, .kernel = kernel, .doors = doors};
    kiln_flow_init(&r.flow, kernel);
    add_loop(&r, meet);
    for (unsigned i = 0; i < r.flow.loops->len; i++)
        if (needs_door(r.flow.loops->pdata[i]))
            add_door(&r, r.flow.loops->pdata[i]);
    int stops = 0;
    for (const kiln_block *block = r.flow.blocks; block < r.flow.blocks + r.flow.count; block++) {
        LLVMValueRef barrier = barrier_in(block);
        if (barrier) {
            LLVMInstructionEraseFromParent(barrier);
            add_way_back(&r, block, ++stops);
        }
        if (barrier || block->successor_count == 0)
            end_round_after(&r, block, barrier ? stops : DONE);
    }
    kiln_flow_clear(&r.flow);
    return kiln_unit_run_on(unit, kernel, "mem2reg");
}
