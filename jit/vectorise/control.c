/* Writes the vector function block by block, following the flow that the analysis found.
 *
 *   before:  br i1 %c, label %then, label %join
 *   after:   br i1 any(%c), label %then, label %join      ; %then runs under the mask %c,
 *                                                         ; and %join's phis become selects
 *
 * A block's mask and phis are variables, which each edge into it updates for its own lanes; at the
 * end they become phis again. Every block that runs has a lane on, so its uniform instructions need
 * no further test. */
#include "jit/vectorise/emit.h"
#include "jit/vectorise/pace.h"
#include "jit/vectorise/shim.h"
#include "jit/vectorise/subgroups.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Up to this many instructions cost less to run with no lane on than a mispredicted skip. */
enum { CHEAP_BLOCK = 8 };

typedef struct {
    kiln_emitter e;
    LLVMBasicBlockRef *starts; /* by block number */
    LLVMValueRef *masks;       /* the variable of each masked block */
    GHashTable *phis;          /* a kiln_form of variables for each phi */
    GArray *mailboxes;         /* all of those variables */
} writer;

static size_t number(const writer *w, const kiln_block *block)
{
    return block - w->e.shapes.flow.blocks;
}

static LLVMBasicBlockRef start(const writer *w, const kiln_block *block)
{
    return w->starts[number(w, block)];
}

static LLVMValueRef read_variable(kiln_emitter *e, LLVMValueRef variable)
{
    return LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(variable), variable, "");
}

/* Empties the variable, which a loop's header will be sent more in. */
static LLVMValueRef take(writer *w, LLVMValueRef variable, LLVMValueRef (*empty)(LLVMTypeRef))
{
    if (!variable)
        return NULL;
    LLVMValueRef value = read_variable(&w->e, variable);
    kiln_shim_mailbox mailbox = {variable, empty(LLVMTypeOf(value)),
                                 LLVMGetInsertBlock(w->e.builder)};
    LLVMBuildStore(w->e.builder, mailbox.empty, variable);
    g_array_append_val(w->mailboxes, mailbox);
    return value;
}

static void declare_phi(writer *w, LLVMValueRef phi)
{
    kiln_emitter *e = &w->e;
    kiln_shape shape = kiln_shape_of(&e->shapes, phi);
    LLVMTypeRef type = LLVMTypeOf(phi);
    kiln_form *variables = g_new0(kiln_form, 1);
    bool as_i64 = shape.stride && LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    if (shape.kind != KILN_SHAPE_VARYING)
        variables->base = LLVMBuildAlloca(e->builder, as_i64 ? e->i64 : type, "");
    if (shape.kind == KILN_SHAPE_LIKELY)
        variables->holds = LLVMBuildAlloca(e->builder, e->i1, "");
    if (shape.kind != KILN_SHAPE_LINEAR)
        variables->vector = LLVMBuildAlloca(e->builder, kiln_vector_type(e, type), "");
    g_hash_table_insert(w->phis, phi, variables);
}

static void declare_block(writer *w, const kiln_block *block)
{
    kiln_emitter *e = &w->e;
    w->starts[number(w, block)] = kiln_new_block(e);
    KILN_EACH_PHI (phi, block->ref)
        declare_phi(w, phi);
    if (kiln_block_is_masked(block))
        w->masks[number(w, block)] =
            LLVMBuildAlloca(e->builder, kiln_vector_type(e, e->i1), "mask");
}

static LLVMValueRef incoming(LLVMValueRef phi, const kiln_block *from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from->ref)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

/* Sends lanes along an edge. mask is NULL only if no lane can be waiting. */
static void send(writer *w, const kiln_block *from, const kiln_block *to, LLVMValueRef mask)
{
    kiln_emitter *e = &w->e;
    bool merge = kiln_block_awaits(from, to);
    KILN_EACH_PHI (phi, to->ref) {
        const kiln_form *variables = g_hash_table_lookup(w->phis, phi);
        LLVMValueRef value = incoming(phi, from);
        const kiln_form *form = kiln_form_of(e, value);
        if (variables->base)
            LLVMBuildStore(e->builder, form->base, variables->base);
        if (variables->holds)
            LLVMBuildStore(e->builder, form->holds ? form->holds : LLVMConstAllOnes(e->i1),
                           variables->holds);
        if (variables->vector) {
            LLVMValueRef lanes = kiln_vector(e, value);
            if (merge)
                lanes = LLVMBuildSelect(e->builder, mask, lanes,
                                        read_variable(e, variables->vector), "");
            LLVMBuildStore(e->builder, lanes, variables->vector);
        }
    }
    LLVMValueRef variable = w->masks[number(w, to)];
    if (!variable)
        return;
    if (merge)
        mask = LLVMBuildOr(e->builder, read_variable(e, variable), mask, "");
    LLVMBuildStore(e->builder, mask ? mask : kiln_mask_or_all(e), variable);
}

static void jump(writer *w, const kiln_block *from, kiln_block *to)
{
    send(w, from, to, w->e.mask);
    LLVMBuildBr(w->e.builder, start(w, kiln_block_next(from, to)));
}

static void uniform_branch(writer *w, const kiln_block *block, LLVMValueRef condition)
{
    kiln_emitter *e = &w->e;
    LLVMBasicBlockRef edges[] = {kiln_new_block(e), kiln_new_block(e)};
    condition =
        kiln_sets_pace(&e->shapes, block) ? kiln_emit_pace(e, block) : kiln_base(e, condition);
    LLVMBuildCondBr(e->builder, condition, edges[0], edges[1]);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(e->builder, edges[i]);
        jump(w, block, block->successors[i]);
    }
}

static void divergent_branch(writer *w, const kiln_block *block, LLVMValueRef condition)
{
    kiln_emitter *e = &w->e;
    LLVMValueRef taken = kiln_vector(e, condition);
    LLVMValueRef masks[] = {kiln_both(e, e->mask, taken),
                            kiln_both(e, e->mask, LLVMBuildNot(e->builder, taken, ""))};
    unsigned early = block->successors[1] < block->successors[0];
    kiln_block *first = block->successors[early], *second = block->successors[!early];
    send(w, block, second, masks[!early]);
    if (first > block) {
        send(w, block, first, masks[early]);
        LLVMBuildBr(e->builder, start(w, kiln_block_next(block, first)));
        return;
    }
    /* A loop goes round for as long as any lane wants to. */
    LLVMBasicBlockRef again = kiln_new_block(e);
    LLVMBuildCondBr(e->builder, kiln_any(e, masks[early]), again,
                    start(w, kiln_block_next(block, second)));
    LLVMPositionBuilderAtEnd(e->builder, again);
    send(w, block, first, masks[early]);
    LLVMBuildBr(e->builder, start(w, first));
}

static void emit_return(kiln_emitter *e, LLVMValueRef value)
{
    if (kiln_is_uniform(&e->shapes, value)) {
        LLVMBuildRet(e->builder, kiln_base(e, value));
        return;
    }
    LLVMValueRef lanes = kiln_vector(e, value);
    LLVMTypeRef type = LLVMTypeOf(lanes);
    lanes = LLVMBuildSelect(e->builder, kiln_mask_or_all(e), lanes, LLVMConstNull(type), "");
    LLVMBuildRet(e->builder, kiln_ir_intrinsic(e->builder, "llvm.vector.reduce.umax",
                                               KILN_TYPES(type), KILN_VALUES(lanes)));
}

static void emit_terminator(writer *w, const kiln_block *block, LLVMValueRef terminator)
{
    if (block->divergent)
        divergent_branch(w, block, LLVMGetCondition(terminator));
    else if (block->successor_count == 2)
        uniform_branch(w, block, LLVMGetCondition(terminator));
    else if (block->successor_count == 1)
        jump(w, block, block->successors[0]);
    else
        emit_return(&w->e, LLVMGetOperand(terminator, 0));
}

static void emit_instruction(kiln_emitter *e, LLVMValueRef instruction)
{
    if (kiln_emit_subgroup(e, instruction))
        return;
    kiln_shape_kind kind = kiln_shape_of(&e->shapes, instruction).kind;
    if (kind != KILN_SHAPE_LINEAR ||
        kiln_rule_for(&e->shapes, instruction).kind >= KILN_RULE_HINT) {
        LLVMValueRef vector = kiln_emit_wide(e, instruction);
        kiln_form_of(e, instruction)->vector = vector;
    }
    if (kind != KILN_SHAPE_VARYING)
        kiln_emit_linear(e, instruction);
}

/* Whether the block is short arithmetic that only adds its lanes to those waiting after it. */
static bool is_harmless(const kiln_block *block)
{
    if (block->successor_count != 1 || !kiln_block_awaits(block, block->successors[0]))
        return false;
    unsigned count = 0;
    KILN_EACH_INSTRUCTION (instruction, block->ref)
        if (++count > CHEAP_BLOCK || LLVMIsALoadInst(instruction) ||
            kiln_is_division(instruction) || kiln_shim_has_effects(instruction) ||
            (LLVMIsACallInst(instruction) && !kiln_shim_is_lanewise(instruction)))
            return false;
    return true;
}

static void skip_if_empty(writer *w, const kiln_block *block)
{
    kiln_emitter *e = &w->e;
    LLVMBasicBlockRef body = kiln_new_block(e), next = start(w, kiln_block_next(block, NULL));
    LLVMValueRef any = kiln_any(e, e->mask);
    if (kiln_block_is_cold(block))
        kiln_branch_expecting(e, LLVMBuildNot(e->builder, any, ""), next, body);
    else
        LLVMBuildCondBr(e->builder, any, body, next);
    LLVMPositionBuilderAtEnd(e->builder, body);
}

static void emit_block(writer *w, const kiln_block *block)
{
    kiln_emitter *e = &w->e;
    LLVMPositionBuilderAtEnd(e->builder, start(w, block));
    e->mask = take(w, w->masks[number(w, block)], LLVMConstNull);
    KILN_EACH_PHI (phi, block->ref) {
        const kiln_form *variables = g_hash_table_lookup(w->phis, phi);
        kiln_form *form = kiln_form_of(e, phi);
        form->base = take(w, variables->base, LLVMGetPoison);
        form->holds = take(w, variables->holds, LLVMGetPoison);
        form->vector = take(w, variables->vector, LLVMGetPoison);
    }
    if (e->mask && block->may_be_empty && !is_harmless(block))
        skip_if_empty(w, block);
    KILN_EACH_INSTRUCTION (instruction, block->ref) {
        LLVMSetCurrentDebugLocation2(e->builder, LLVMInstructionGetDebugLoc(instruction));
        if (LLVMIsATerminatorInst(instruction))
            emit_terminator(w, block, instruction);
        else if (!LLVMIsAPHINode(instruction))
            emit_instruction(e, instruction);
    }
}

static void emit_function(writer *w, LLVMValueRef scalar)
{
    kiln_emitter *e = &w->e;
    const kiln_flow *flow = &e->shapes.flow;
    for (unsigned i = 0; i < LLVMCountParams(scalar); i++)
        kiln_form_of(e, LLVMGetParam(scalar, i))->base = LLVMGetParam(e->function, i);
    LLVMPositionBuilderAtEnd(e->builder, kiln_new_block(e));
    for (unsigned i = 0; i < flow->count; i++)
        declare_block(w, &flow->blocks[i]);
    LLVMBuildBr(e->builder, w->starts[0]);
    for (unsigned i = 0; i < flow->count; i++)
        emit_block(w, &flow->blocks[i]);
    if (e->bail_out) {
        LLVMPositionBuilderAtEnd(e->builder, e->bail_out);
        LLVMBuildRet(e->builder, LLVMConstInt(e->i32, KILN_BAILED_OUT, true));
    }
    /* A skipped block's values reach only blocks that are skipped too, but LLVM cannot see that. */
    kiln_shim_repair_ssa(e->function);
    kiln_shim_promote(e->function, (kiln_shim_mailbox *)w->mailboxes->data, w->mailboxes->len);
}

LLVMValueRef kiln_vectorise(kiln_unit *unit, LLVMValueRef function,
                            const kiln_vector_options *options, bool *may_bail_out)
{
    g_autofree char *name = g_strdup_printf("%s.x%u", kiln_ir_name(function), options->width);
    g_autoptr(GHashTable) forms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) phis = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree LLVMBasicBlockRef *starts =
        g_new0(LLVMBasicBlockRef, LLVMCountBasicBlocks(function));
    g_autofree LLVMValueRef *masks = g_new0(LLVMValueRef, LLVMCountBasicBlocks(function));
    g_autoptr(GArray) mailboxes = g_array_new(false, false, sizeof(kiln_shim_mailbox));
    writer w = {
        .e = {.width = options->width,
              .context = unit->context,
              .builder = unit->builder,
              .i1 = LLVMInt1TypeInContext(unit->context),
              .i32 = LLVMInt32TypeInContext(unit->context),
              .i64 = LLVMInt64TypeInContext(unit->context),
              .function = LLVMAddFunction(unit->module, name, LLVMGlobalGetValueType(function)),
              .forms = forms},
        .starts = starts,
        .masks = masks,
        .phis = phis,
        .mailboxes = mailboxes,
    };
    kiln_shapes_init(&w.e.shapes, function, KILN_ACROSS_LANES, options);
    emit_function(&w, function);
    kiln_shapes_clear(&w.e.shapes);
    *may_bail_out = w.e.bail_out;
    return w.e.function;
}
