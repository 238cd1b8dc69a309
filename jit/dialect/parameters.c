/* Gives kernels the interface of normal form: nothing calls them, and each parameter is one
 * argument of a launch, of a type that every target can pass.
 *
 *   before:  define void @k(i1 %on, i64 %s.coerce0, i32 %s.coerce1)
 *   after:   define void @k(i8 %on, ptr byval(%struct.S) align 4 %s)
 */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/shim.h"

#include <llvm-c/Target.h>
#include <string.h>

/* The C ABI passes a small struct as one value for each eight bytes. */
enum { PIECE_BYTES = 8 };

/* A new parameter, which stands for one or two old ones. */
typedef struct {
    unsigned first, count;
    LLVMTypeRef type;
    LLVMTypeRef contents; /* for byval, or NULL */
    unsigned align;
} parameter;

/* Callers get a copy of the kernel, as an ordinary function. */
static void separate_from_callers(LLVMValueRef kernel)
{
    if (!LLVMGetFirstUse(kernel))
        return;
    LLVMValueRef copy = kiln_ir_clone_function(kernel);
    kiln_set_kernel(copy, false);
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    LLVMReplaceAllUsesWith(kernel, copy);
}

static bool passes_directly(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMIntegerTypeKind)
        return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind;
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* clang names the pieces of parameter s "s.coerce", and gathers them in an alloca named "s". */
static LLVMValueRef gathered_in(LLVMValueRef kernel, LLVMValueRef param)
{
    const char *name = kiln_ir_name(param);
    const char *suffix = strstr(name, ".coerce");
    if (!suffix)
        return NULL;
    g_autofree char *stem = g_strndup(name, suffix - name);
    KILN_EACH_INSTRUCTION (slot, LLVMGetEntryBasicBlock(kernel))
        if (LLVMIsAAllocaInst(slot) && g_str_equal(kiln_ir_name(slot), stem))
            return slot;
    return NULL;
}

static parameter plan_parameter(kiln_unit *unit, LLVMValueRef kernel, unsigned index, bool from_c)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    LLVMValueRef param = LLVMGetParam(kernel, index);
    LLVMTypeRef type = LLVMTypeOf(param), byte = LLVMInt8TypeInContext(unit->context);
    if (kiln_kernel_is_marked(kernel, index, KILN_LOCAL_ATTRIBUTE))
        return (parameter){index, 1, LLVMPointerTypeInContext(unit->context, KILN_SPACE_LOCAL),
                           NULL, 0};
    LLVMValueRef slot = from_c ? gathered_in(kernel, param) : NULL;
    if (!slot && passes_directly(type))
        return (parameter){index, 1, type, NULL, 0};
    if (!slot && type == LLVMInt1TypeInContext(unit->context))
        return (parameter){index, 1, byte, NULL, 0};

    LLVMTypeRef whole = slot ? LLVMGetAllocatedType(slot) : type;
    uint64_t bytes = LLVMGetTypeKind(whole) == LLVMIntegerTypeKind
                         ? LLVMStoreSizeOfType(layout, whole)
                         : LLVMABISizeOfType(layout, whole);
    return (parameter){
        .first = index,
        .count = slot && g_str_has_suffix(kiln_ir_name(param), ".coerce0") ? 2 : 1,
        .type = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC),
        .contents =
            LLVMGetTypeKind(whole) == LLVMStructTypeKind ? whole : LLVMArrayType2(byte, bytes),
        .align = LLVMABIAlignmentOfType(layout, whole),
    };
}

static void copy_attributes(LLVMValueRef from, int from_index, LLVMValueRef to, int to_index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, from_index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, from_index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, to_index, attributes[i]);
}

/* Rebuilds the old parameters from a new one. */
static void unpack(kiln_unit *unit, LLVMValueRef old, LLVMValueRef kernel, unsigned index,
                   const parameter *plan)
{
    LLVMValueRef param = LLVMGetParam(kernel, index), first = LLVMGetParam(old, plan->first);
    const char *name = kiln_ir_name(first), *suffix = strstr(name, ".coerce");
    LLVMSetValueName2(param, name, suffix ? (size_t)(suffix - name) : strlen(name));
    if (kiln_kernel_is_marked(old, plan->first, KILN_CONSTANT_ATTRIBUTE))
        kiln_kernel_mark(kernel, index, KILN_CONSTANT_ATTRIBUTE);
    if (!plan->contents) {
        if (plan->type == LLVMTypeOf(first))
            copy_attributes(old, (int)plan->first + 1, kernel, (int)index + 1);
        else if (LLVMGetTypeKind(plan->type) == LLVMPointerTypeKind)
            param = LLVMBuildAddrSpaceCast(unit->builder, param, LLVMTypeOf(first), "");
        else
            param = LLVMBuildIsNotNull(unit->builder, param, "");
        LLVMReplaceAllUsesWith(first, param);
        return;
    }

    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(kernel, index + 1,
                            LLVMCreateTypeAttribute(unit->context, byval, plan->contents));
    kiln_ir_add_attribute(kernel, (int)index + 1, "align", plan->align);
    for (unsigned i = 0; i < plan->count; i++) {
        LLVMValueRef piece = LLVMGetParam(old, plan->first + i);
        LLVMValueRef address = kiln_ir_offset(unit->builder, param, (uint64_t)i * PIECE_BYTES);
        LLVMValueRef value = LLVMBuildLoad2(unit->builder, LLVMTypeOf(piece), address, "");
        LLVMSetAlignment(value, MIN(plan->align, PIECE_BYTES));
        LLVMReplaceAllUsesWith(piece, value);
    }
}

static void reshape(kiln_unit *unit, LLVMValueRef old, bool from_c)
{
    unsigned old_count = LLVMCountParams(old), count = 0;
    g_autofree parameter *plans = g_new(parameter, old_count);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, old_count);
    bool changed = false;
    for (unsigned i = 0; i < old_count; i += plans[count++].count) {
        plans[count] = plan_parameter(unit, old, i, from_c);
        types[count] = plans[count].type;
        changed =
            changed || plans[count].contents || types[count] != LLVMTypeOf(LLVMGetParam(old, i));
    }
    if (!changed)
        return;

    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count,
                                        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(old)));
    LLVMValueRef kernel = kiln_ir_move_body(old, type);
    kiln_ir_build_before(unit->builder, kiln_ir_first(kernel));
    for (unsigned i = 0; i < count; i++)
        unpack(unit, old, kernel, i, &plans[i]);
    LLVMDeleteFunction(old);
}

LLVMValueRef kiln_dialect_add_parameter(LLVMValueRef kernel, LLVMTypeRef type, const char *name)
{
    unsigned count = LLVMCountParams(kernel);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel), types);
    types[count] = type;
    LLVMTypeRef result = LLVMVoidTypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef longer =
        kiln_ir_move_body(kernel, LLVMFunctionType(result, types, count + 1, false));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef from = LLVMGetParam(kernel, i), to = LLVMGetParam(longer, i);
        LLVMSetValueName2(to, kiln_ir_name(from), strlen(kiln_ir_name(from)));
        copy_attributes(kernel, (int)i + 1, longer, (int)i + 1);
        LLVMReplaceAllUsesWith(from, to);
    }
    LLVMSetValueName2(LLVMGetLastParam(longer), name, strlen(name));
    LLVMDeleteFunction(kernel);
    return longer;
}

void kiln_dialect_shape_kernels(kiln_unit *unit, bool from_c)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function)) {
            separate_from_callers(function);
            reshape(unit, function, from_c);
        }
}
