/* Fixes the shape of each loop in which lanes exchange values, since that decides which lanes meet.
 * LLVM would merge nested loops, or move the last trip's code after its loop. It cannot remove or
 * copy a block with a convergent call, so those where a trip ends get a ballot that nothing uses:
 *
 *   before:  br i1 %done, label %exit, label %next      after:  call @kiln_subgroup_ballot(true)
 *                                                               br i1 %done, label %exit, ... */
#include "jit/passes/convergence.h"

#include "jit/ir/ir.h"
#include "jit/ir/subgroups.h"
#include "jit/vectorise/flow.h"
#include "jit/vectorise/vectorise.h"

#include <string.h>

static bool has_exchange(const kiln_block *first, const kiln_block *last)
{
    for (const kiln_block *block = first; block <= last; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            if (kiln_is_exchange(kiln_builtin_called(instruction)))
                return true;
    return false;
}

/* Whether it goes round its loop again, leaves it or enters another. A header is left free, so that
 * its loop can be rotated: no optimisation threads a jump through one. */
static bool is_corner(const kiln_block *block)
{
    bool corner = block == block->loop->latch;
    for (unsigned i = 0; i < block->successor_count; i++) {
        const kiln_block *next = block->successors[i];
        corner |=
            next > block->loop->latch ? block != block->loop->header : next->loop != block->loop;
    }
    return corner;
}

static void pin(kiln_unit *unit, const kiln_block *block)
{
    kiln_ir_build_before(unit->builder, LLVMGetBasicBlockTerminator(block->ref));
    LLVMValueRef call =
        kiln_ir_call(unit->builder, kiln_builtin_name(KILN_BUILTIN_SUBGROUP_BALLOT),
                     LLVMInt64TypeInContext(unit->context),
                     KILN_VALUES(LLVMConstAllOnes(LLVMInt1TypeInContext(unit->context))));
    kiln_declare_convergent(LLVMGetCalledValue(call));
}

/* LLVM would peel off each lane's last trip, unless it thinks that it has peeled enough. */
static void forbid_peeling(const kiln_unit *unit, LLVMValueRef branch)
{
    static const char name[] = "llvm.loop.peeled.count";
    LLVMContextRef context = unit->context;
    unsigned kind = LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop"));
    LLVMValueRef old = LLVMGetMetadata(branch, kind);
    unsigned count = old ? LLVMGetMDNodeNumOperands(old) : 1;
    g_autofree LLVMValueRef *hints = g_new(LLVMValueRef, count + 1);
    if (old)
        LLVMGetMDNodeOperands(old, hints);
    hints[count] = LLVMMDNodeInContext(
        context, KILN_VALUES(LLVMMDStringInContext(context, name, strlen(name)),
                             LLVMConstInt(LLVMInt32TypeInContext(context), 1000, false)));
    /* A loop's node begins with itself. */
    hints[0] = NULL;
    LLVMValueRef node = LLVMMDNodeInContext(context, hints, count + 1);
    LLVMReplaceMDNodeOperandWith(node, 0, LLVMValueAsMetadata(node));
    LLVMSetMetadata(branch, kind, node);
}

kiln_status kiln_pass_pin_loops(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (!kiln_is_kernel(kernel) || !kiln_subgroup_has_exchanges(kernel))
            continue;
        KILN_TRY(kiln_unit_run_on(unit, kernel, KILN_VECTORISE_PREPARATION));
        kiln_flow flow;
        kiln_flow_init(&flow, kernel);
        for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++) {
            if (!block->loop || !is_corner(block) ||
                !has_exchange(block->loop->header, block->loop->latch))
                continue;
            if (!has_exchange(block, block))
                pin(unit, block);
            if (block == block->loop->latch)
                forbid_peeling(unit, LLVMGetBasicBlockTerminator(block->ref));
        }
        kiln_flow_clear(&flow);
    }
    return KILN_OK;
}
