/* Lets work-items that run one at a time exchange values. Each waits at an exchange, a barrier at a
 * time, until that is the earliest at which any lane of its sub-group waits:
 *
 *   before:  %r = call @kiln_subgroup_shuffle_u32(%v, %lane)
 *   after:   do { offer(site, %v); barrier } while (is_passed_over(site));  %r = fetch(%lane)
 *
 * Sites are numbered in the order in which a vector would run them, and each loop around one ends
 * in another (passes/convergence.c), so the same lanes meet. The kernel's own barriers wait until
 * no item is at a site. */
#include "jit/ir/subgroups.h"
#include "jit/library.h"
#include "jit/target/host/host.h"
#include "jit/vectorise/flow.h"
#include "jit/vectorise/shim.h"

KILN_EMBED_LIBRARY(turns_library, "jit/target/host/library/turns.bc");

enum { ITEM_BYTES = 72, ITEM_ALIGN = 8 }; /* of the library's record */

typedef struct {
    kiln_host_kernel *k;
    LLVMBuilderRef builder;
    LLVMTypeRef nothing, flag;
    LLVMValueRef own;
} turns;

/* The exchanges and barriers, in order. */
static GPtrArray *find_stops(const turns *t)
{
    GPtrArray *stops = g_ptr_array_new();
    kiln_flow flow;
    kiln_flow_init(&flow, t->k->item);
    for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            kiln_builtin builtin = kiln_builtin_called(instruction);
            if (kiln_is_exchange(builtin) || builtin == KILN_BUILTIN_BARRIER)
                g_ptr_array_add(stops, instruction);
        }
    kiln_flow_clear(&flow);
    return stops;
}

static LLVMBasicBlockRef begin_waiting(const turns *t, LLVMValueRef call)
{
    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), after = kiln_shim_split_before(call);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(t->k->unit->context, after, "");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0, loop);
    kiln_ir_build_before(t->builder, call);
    LLVMPositionBuilderAtEnd(t->builder, loop);
    return loop;
}

static void lower_barrier(const turns *t, LLVMValueRef call)
{
    LLVMBasicBlockRef loop = begin_waiting(t, call);
    kiln_ir_call(t->builder, "kiln.turns.idle", t->nothing, KILN_VALUES(t->own));
    kiln_build_barrier(t->builder);
    LLVMValueRef again =
        kiln_ir_call(t->builder, "kiln.turns.others_are_busy", t->flag, KILN_VALUES(t->own));
    LLVMBuildCondBr(t->builder, again, loop, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

static LLVMValueRef result_of(const turns *t, LLVMValueRef call)
{
    const kiln_host_kernel *k = t->k;
    if (kiln_builtin_called(call) == KILN_BUILTIN_SUBGROUP_BALLOT)
        return kiln_ir_call(t->builder, "kiln.turns.votes", k->i64, KILN_VALUES(t->own));
    LLVMValueRef last = LLVMConstInt(k->i32, k->unit->variant.subgroup_size - 1, false);
    LLVMValueRef lane = LLVMBuildFreeze(t->builder, LLVMGetOperand(call, 1), "");
    LLVMValueRef value =
        kiln_ir_call(t->builder, "kiln.turns.fetch", k->i64,
                     KILN_VALUES(t->own, LLVMBuildAnd(t->builder, lane, last, "")));
    return LLVMBuildTruncOrBitCast(t->builder, value, LLVMTypeOf(call), "");
}

static void lower_exchange(const turns *t, LLVMValueRef call, unsigned number)
{
    const kiln_host_kernel *k = t->k;
    LLVMValueRef site = LLVMConstInt(k->i32, number, false), value = kiln_host_int(k, 0);
    LLVMBasicBlockRef loop = begin_waiting(t, call);
    if (LLVMGetNumArgOperands(call))
        value = LLVMBuildZExtOrBitCast(
            t->builder, LLVMBuildFreeze(t->builder, LLVMGetOperand(call, 0), ""), k->i64, "");
    kiln_ir_call(t->builder, "kiln.turns.offer", t->nothing, KILN_VALUES(t->own, site, value));
    kiln_build_barrier(t->builder);
    LLVMValueRef again =
        kiln_ir_call(t->builder, "kiln.turns.is_passed_over", t->flag, KILN_VALUES(t->own, site));
    LLVMBuildCondBr(t->builder, again, loop, LLVMGetInstructionParent(call));
    LLVMPositionBuilderBefore(t->builder, call);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, result_of(t, call));
    LLVMInstructionEraseFromParent(call);
}

static void begin(turns *t)
{
    kiln_host_kernel *k = t->k;
    k->items_part = true;
    uint64_t offset = kiln_host_reserve_private(k, ITEM_BYTES, ITEM_ALIGN);
    k->uniform_bytes = 2 * sizeof(uint32_t);
    k->uniform_align = sizeof(uint32_t);

    LLVMPositionBuilderBefore(t->builder, kiln_ir_first(k->item));
    t->own = kiln_host_private_address(k, kiln_host_int(k, offset), ITEM_BYTES);
    LLVMValueRef lane =
        kiln_ir_call(t->builder, kiln_builtin_name(KILN_BUILTIN_SUBGROUP_LANE), k->i32, NULL, 0);
    k->turns = kiln_ir_call(t->builder, "kiln.turns.begin", t->nothing,
                            KILN_VALUES(t->own, LLVMGetPoison(k->i64), lane,
                                        kiln_host_frame(k, KILN_FRAME_UNIFORMS_OUT)));
}

void kiln_host_take_turns(kiln_host_kernel *k)
{
    turns t = {.k = k,
               .builder = k->unit->builder,
               .nothing = LLVMVoidTypeInContext(k->unit->context),
               .flag = LLVMInt1TypeInContext(k->unit->context)};
    begin(&t);
    g_autoptr(GPtrArray) stops = find_stops(&t);
    for (unsigned i = 0; i < stops->len; i++) {
        if (kiln_is_barrier(stops->pdata[i]))
            lower_barrier(&t, stops->pdata[i]);
        else
            lower_exchange(&t, stops->pdata[i], i);
    }
    kiln_subgroup_lower_ids(k->unit, k->item, k->local_size);
}

void kiln_host_space_turns(const kiln_host_kernel *k)
{
    if (k->turns)
        LLVMSetOperand(k->turns, 1, kiln_host_int(k, k->private_bytes));
}

kiln_status kiln_host_link_turns(kiln_unit *unit)
{
    if (!LLVMGetNamedFunction(unit->module, "kiln.turns.begin"))
        return KILN_OK;
    return kiln_library_link(unit, kiln_library_open(unit, turns_library));
}
