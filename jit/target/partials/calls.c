/* Calls and links the library of partial results, and supplies the arithmetic that it leaves open.
 *
 *   before:  call i64 @kiln_partial_combine(i32 KIND, i64 %a, i64 %b)
 *   after:   bitcast (fadd (bitcast %a to double), (bitcast %b to double)) to i64 */
#include "jit/ir/ir.h"
#include "jit/library.h"
#include "jit/target/partials/library.h"
#include "jit/target/partials/partials.h"

#define PREFIX "kiln_partial_"

KILN_EMBED_LIBRARY(partials_library, "jit/target/partials/library.bc");

static unsigned bits_of(LLVMTypeRef type)
{
    if (kiln_ir_is_real(type))
        return LLVMGetTypeKind(type) == LLVMDoubleTypeKind ? 64 : 32;
    return LLVMGetIntTypeWidth(type);
}

LLVMValueRef kiln_partials_kind(kiln_reduction reduction, LLVMTypeRef held_as)
{
    unsigned kind = reduction.operation << KILN_KIND_OPERATION_SHIFT |
                    (kiln_ir_is_real(reduction.type) ? KILN_KIND_REAL : 0) |
                    (bits_of(reduction.type) == 64 ? KILN_KIND_WIDE : 0) |
                    (held_as != reduction.type ? KILN_KIND_WIDENED : 0) |
                    (reduction.operation == LLVMAtomicRMWBinOpFAdd ? KILN_KIND_ROUNDS : 0);
    return LLVMConstInt(LLVMInt32TypeInContext(LLVMGetTypeContext(held_as)), kind, false);
}

LLVMValueRef kiln_partials_bits(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMContextRef context = LLVMGetValueContext(value);
    LLVMTypeRef integer = LLVMIntTypeInContext(context, bits_of(LLVMTypeOf(value)));
    return LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, value, integer, ""),
                                  LLVMInt64TypeInContext(context), "");
}

void kiln_partials_call(kiln_unit *unit, const char *name, LLVMValueRef *args, unsigned count)
{
    g_autofree char *symbol = g_strconcat(PREFIX, name, NULL);
    kiln_ir_call(unit->builder, symbol, LLVMVoidTypeInContext(unit->context), args, count);
}

/* ---- What the library leaves open */

static unsigned kind_of(LLVMValueRef call)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

static LLVMValueRef value_of(const kiln_unit *unit, LLVMValueRef call, unsigned operand)
{
    bool wide = kind_of(call) & (KILN_KIND_WIDE | KILN_KIND_WIDENED);
    LLVMValueRef value =
        LLVMBuildTruncOrBitCast(unit->builder, LLVMGetOperand(call, operand),
                                LLVMIntTypeInContext(unit->context, wide ? 64 : 32), "");
    if (!(kind_of(call) & KILN_KIND_REAL))
        return value;
    LLVMTypeRef real =
        wide ? LLVMDoubleTypeInContext(unit->context) : LLVMFloatTypeInContext(unit->context);
    return LLVMBuildBitCast(unit->builder, value, real, "");
}

static LLVMValueRef combine(const kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef a = value_of(unit, call, 1), b = value_of(unit, call, 2);
    return kiln_reduction_combine(unit->builder, kind_of(call) >> KILN_KIND_OPERATION_SHIFT, a, b);
}

static LLVMValueRef commit(const kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef value = value_of(unit, call, 2);
    if (kind_of(call) & KILN_KIND_WIDENED)
        value = LLVMBuildFPTrunc(unit->builder, value, LLVMFloatTypeInContext(unit->context), "");
    LLVMValueRef destination = LLVMBuildIntToPtr(unit->builder, LLVMGetOperand(call, 1),
                                                 LLVMPointerTypeInContext(unit->context, 0), "");
    return kiln_reduction_commit(unit->builder, kind_of(call) >> KILN_KIND_OPERATION_SHIFT,
                                 destination, value);
}

static void write_out(kiln_unit *unit, const char *name,
                      LLVMValueRef (*build)(const kiln_unit *unit, LLVMValueRef call))
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        return;
    KILN_EACH_USE (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        kiln_ir_build_before(unit->builder, call);
        kiln_ir_replace(call, kiln_partials_bits(unit->builder, build(unit, call)));
    }
    LLVMDeleteFunction(function);
}

kiln_status kiln_partials_link(kiln_unit *unit)
{
    bool called = false;
    KILN_EACH_FUNCTION (function, unit->module)
        called |= g_str_has_prefix(kiln_ir_name(function), PREFIX) && LLVMIsDeclaration(function);
    if (!called)
        return KILN_OK;
    KILN_TRY(kiln_library_link(unit, kiln_library_open(unit, partials_library)));
    KILN_TRY(kiln_unit_run(unit, "always-inline,globaldce"));
    write_out(unit, PREFIX "combine", combine);
    write_out(unit, PREFIX "commit", commit);
    return KILN_OK;
}
