/* Copies a region into a function of its own: the blocks reachable from its start without passing
 * a barrier.
 *
 *   before:  ...  call void @kiln_barrier()  br label %next
 *   after:   (load the values kept for this region)  ...  (store those for %next)  ret i32 next */
#include "jit/target/host/host.h"
#include "jit/vectorise/hints.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct {
    kiln_host_kernel *k;
    kiln_region *region;
    unsigned first, last; /* the regions that its function can start */
    GPtrArray *blocks;
    GHashTable *copies; /* of values, and of blocks as values */
} extractor;

/* The region that follows the block's barrier, or 0 if it ends in none. */
static unsigned region_after(const kiln_host_kernel *k, LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block),
                 last = LLVMGetPreviousInstruction(branch);
    if (!last || !kiln_is_barrier(last))
        return 0;
    unsigned number = 1;
    while (k->regions[number].start != LLVMGetSuccessor(branch, 0))
        number++;
    return number;
}

static LLVMBasicBlockRef block_copy(const extractor *x, LLVMBasicBlockRef block)
{
    return g_hash_table_lookup(x->copies, LLVMBasicBlockAsValue(block));
}

static LLVMBasicBlockRef new_block(const extractor *x)
{
    return LLVMAppendBasicBlockInContext(x->k->unit->context, x->region->function, "");
}

static void add_block(extractor *x, LLVMBasicBlockRef block)
{
    if (block_copy(x, block))
        return;
    g_ptr_array_add(x->blocks, block);
    g_hash_table_insert(x->copies, LLVMBasicBlockAsValue(block), new_block(x));
}

static void collect_blocks(extractor *x)
{
    for (unsigned i = x->first; i <= x->last; i++)
        add_block(x, x->k->regions[i].start);
    for (unsigned i = 0; i < x->blocks->len; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(x->blocks->pdata[i]);
        if (region_after(x->k, x->blocks->pdata[i]))
            continue;
        for (unsigned j = 0; j < LLVMGetNumSuccessors(branch); j++)
            add_block(x, LLVMGetSuccessor(branch, j));
    }
}

static LLVMValueRef value_copy(extractor *x, LLVMValueRef value)
{
    LLVMValueRef copy = g_hash_table_lookup(x->copies, value);
    if (copy || !LLVMIsAAllocaInst(value))
        return copy ? copy : value;
    LLVMBuilderRef builder = x->k->unit->builder;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(x->region->function);
    LLVMMetadataRef line = LLVMGetCurrentDebugLocation2(builder);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    copy = LLVMBuildAlloca(builder, LLVMGetAllocatedType(value), "");
    LLVMPositionBuilderAtEnd(builder, current);
    LLVMSetCurrentDebugLocation2(builder, line);
    g_hash_table_insert(x->copies, value, copy);
    return copy;
}

static LLVMValueRef slot(const kiln_host_kernel *k, const kiln_kept_value *kept,
                         kiln_frame_param uniforms)
{
    if (kept->uniform)
        return kiln_host_offset(k, kiln_host_frame(k, uniforms), kept->offset);
    return kiln_host_private_address(k, kiln_host_int(k, kept->offset),
                                     LLVMABISizeOfType(k->layout, kept->stored_as));
}

static LLVMValueRef next_region_slot(const kiln_host_kernel *k)
{
    return kiln_host_private_address(k, kiln_host_int(k, k->next_region_offset), sizeof(uint32_t));
}

static void restore(extractor *x, const kiln_kept_value *kept)
{
    const kiln_host_kernel *k = x->k;
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef value =
        LLVMBuildLoad2(builder, kept->stored_as, slot(k, kept, KILN_FRAME_UNIFORMS_IN), "");
    if (kept->has_stride && !kept->uniform)
        kiln_hint_set(value, KILN_HINT_STRIDE, kept->stride);
    value = LLVMBuildTruncOrBitCast(builder, value, LLVMGetAllocatedType(kept->variable), "");
    LLVMBuildStore(builder, value, value_copy(x, kept->variable));
}

static void save(extractor *x, kiln_kept_value *kept)
{
    LLVMBuilderRef builder = x->k->unit->builder;
    LLVMValueRef value = LLVMBuildLoad2(builder, LLVMGetAllocatedType(kept->variable),
                                        value_copy(x, kept->variable), "");
    value = LLVMBuildZExtOrBitCast(builder, value, kept->stored_as, "");
    LLVMBuildStore(builder, value, slot(x->k, kept, KILN_FRAME_UNIFORMS_OUT));
    if (kept->uniform)
        g_ptr_array_add(x->region->saves, kept);
}

static void return_exit(const extractor *x, unsigned next)
{
    GArray *exits = x->region->exits;
    LLVMBuildRet(x->k->unit->builder, LLVMConstInt(x->k->i32, next, false));
    for (unsigned i = 0; i < exits->len; i++)
        if (g_array_index(exits, unsigned, i) == next)
            return;
    g_array_append_val(exits, next);
}

static void leave(extractor *x, unsigned next)
{
    const kiln_host_kernel *k = x->k;
    const GPtrArray *live = k->regions[next].live;
    for (unsigned i = 0; i < live->len; i++) {
        kiln_kept_value *kept = live->pdata[i];
        if (block_copy(x, kept->defined_in))
            save(x, kept);
    }
    if (k->items_part)
        LLVMBuildStore(k->unit->builder, LLVMConstInt(k->i32, next, false), next_region_slot(k));
    return_exit(x, MIN(next, k->function_count - 1));
}

static void enter(extractor *x, const kiln_region *region)
{
    for (unsigned i = 0; i < region->live->len; i++)
        restore(x, region->live->pdata[i]);
    LLVMBuildBr(x->k->unit->builder, block_copy(x, region->start));
}

/* Each item goes on from the barrier that it stopped at, so any barrier matches any other. That is
 * what code needs in which an optimiser has copied one barrier into both arms of a branch. */
static void resume(extractor *x)
{
    const kiln_host_kernel *k = x->k;
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef next = LLVMBuildLoad2(builder, k->i32, next_region_slot(k), "");
    kiln_hint_set(next, KILN_HINT_STRIDE, 0);
    LLVMBasicBlockRef finished = new_block(x);
    LLVMValueRef choice = LLVMBuildSwitch(builder, next, finished, x->last);
    for (unsigned i = x->first; i <= x->last; i++) {
        LLVMBasicBlockRef way_in = new_block(x);
        LLVMAddCase(choice, LLVMConstInt(k->i32, i, false), way_in);
        LLVMPositionBuilderAtEnd(builder, way_in);
        enter(x, &k->regions[i]);
    }
    LLVMPositionBuilderAtEnd(builder, finished);
    return_exit(x, KILN_FINISHED);
}

static void copy_instructions(extractor *x, LLVMBasicBlockRef block)
{
    LLVMBuilderRef builder = x->k->unit->builder;
    LLVMPositionBuilderAtEnd(builder, block_copy(x, block));
    KILN_EACH_INSTRUCTION (instruction, block) {
        LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
        if (LLVMIsAReturnInst(instruction) || kiln_is_barrier(instruction)) {
            leave(x, region_after(x->k, block));
            return;
        }
        if (LLVMIsAAllocaInst(instruction))
            continue;
        LLVMValueRef copy;
        if (LLVMIsAPHINode(instruction)) {
            copy = LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
        } else {
            copy = LLVMInstructionClone(instruction);
            LLVMInsertIntoBuilder(builder, copy);
        }
        g_hash_table_insert(x->copies, instruction, copy);
    }
}

static void connect_operands(extractor *x, LLVMValueRef instruction, LLVMValueRef copy)
{
    if (!LLVMIsAPHINode(instruction)) {
        for (int i = 0; i < LLVMGetNumOperands(copy); i++)
            LLVMSetOperand(copy, i, value_copy(x, LLVMGetOperand(instruction, i)));
        return;
    }
    for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
        LLVMBasicBlockRef from = block_copy(x, LLVMGetIncomingBlock(instruction, i));
        if (from)
            LLVMAddIncoming(copy,
                            (LLVMValueRef[]){value_copy(x, LLVMGetIncomingValue(instruction, i))},
                            &from, 1);
    }
}

void kiln_host_extract_region(kiln_host_kernel *k, unsigned number)
{
    g_autofree char *name = g_strdup_printf("region%u", number);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    bool resumes = k->items_part && number > 0;
    extractor x = {
        k, &k->regions[number], number, resumes ? k->region_count - 1 : number, blocks, copies};
    x.region->function = kiln_host_add_function(k, name);
    for (unsigned i = 0; i < KILN_FRAME_COUNT; i++)
        g_hash_table_insert(copies, LLVMGetParam(k->item, i), LLVMGetParam(x.region->function, i));

    LLVMPositionBuilderAtEnd(k->unit->builder, new_block(&x));
    LLVMSetCurrentDebugLocation2(k->unit->builder, NULL);
    collect_blocks(&x);
    if (resumes)
        resume(&x);
    else
        enter(&x, x.region);
    for (unsigned i = 0; i < blocks->len; i++)
        copy_instructions(&x, blocks->pdata[i]);
    for (unsigned i = 0; i < blocks->len; i++)
        KILN_EACH_INSTRUCTION (instruction, blocks->pdata[i]) {
            LLVMValueRef copy = g_hash_table_lookup(copies, instruction);
            if (copy && !LLVMIsAAllocaInst(instruction))
                connect_operands(&x, instruction, copy);
        }
}

/* The lanes of a row's last vector that lie past its end do nothing. */
void kiln_host_guard_row_end(const kiln_host_kernel *k, const kiln_region *region)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(region->function);
    LLVMBasicBlockRef idle = LLVMAppendBasicBlockInContext(k->unit->context, region->function, "");
    LLVMPositionBuilderAtEnd(builder, LLVMInsertBasicBlockInContext(k->unit->context, body, ""));
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntSLT, kiln_host_item(k),
                                  kiln_host_frame(k, KILN_FRAME_ROW_END), ""),
                    body, idle);
    LLVMPositionBuilderAtEnd(builder, idle);
    bool one_way = region->exits->len == 1;
    LLVMBuildRet(builder,
                 LLVMConstInt(k->i32,
                              one_way ? g_array_index(region->exits, unsigned, 0) : KILN_FINISHED,
                              false));
}
