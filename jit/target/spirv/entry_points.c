/* Gives each kernel the parameters that OpenCL can set, one for each of its own.
 *
 *   before:  void @k(ptr %p, <3 x float> %v, ptr byval(%S) %s)
 *   after:   spir_kernel void @k(ptr addrspace(1) %p, ptr byval({[4 x i32]}) %v, ptr byval(...) %s)
 *
 * Whatever is not a plain scalar travels as words, so the host's layout holds. An empty struct has
 * no parameter, as OpenCL cannot set one. For a padded range the true global sizes follow, and the
 * work-items beyond them return at once. */
#include "jit/ir/builtins.h"
#include "jit/ir/kernel.h"
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>
#include <string.h>

enum { DIMENSIONS = 3, ARGUMENT_ALIGNMENT = 8 };

typedef struct {
    kiln_unit *unit;
    LLVMValueRef body, entry;
    kiln_param *params;
} wrapper;

static LLVMTypeRef own_type(const wrapper *self, unsigned i)
{
    return LLVMTypeOf(LLVMGetParam(self->body, i));
}

static bool travels_as_words(const wrapper *self, unsigned i)
{
    return self->params[i].kind == KILN_PARAM_VALUE && !kiln_spirv_is_plain(own_type(self, i));
}

static LLVMTypeRef entry_type(const wrapper *self, unsigned i)
{
    if (self->params[i].kind == KILN_PARAM_POINTER)
        return LLVMPointerTypeInContext(self->unit->context, KILN_SPIRV_GLOBAL);
    if (travels_as_words(self, i))
        return LLVMPointerTypeInContext(self->unit->context, KILN_SPIRV_FUTURE_PRIVATE);
    return own_type(self, i);
}

static void declare_entry(wrapper *self)
{
    kiln_unit *unit = self->unit;
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, LLVMCountParams(self->body) + DIMENSIONS);
    unsigned count = 0;
    for (unsigned i = 0; i < LLVMCountParams(self->body); i++)
        if (self->params[i].bytes)
            types[count++] = entry_type(self, i);
    for (unsigned i = 0; i < DIMENSIONS && unit->variant.flags & KILN_VARIANT_PADDED_RANGE; i++)
        types[count++] = kiln_spirv_int(unit, 64);

    g_autofree char *name = g_strdup(kiln_ir_name(self->body));
    LLVMSetValueName2(self->body, "", 0);
    self->entry =
        LLVMAddFunction(unit->module, name,
                        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count, 0));
    LLVMSetFunctionCallConv(self->entry, LLVMSPIRKERNELCallConv);
}

static void keep_required_size(const wrapper *self)
{
    uint32_t size[DIMENSIONS];
    if (!kiln_kernel_required_local(self->body, size))
        return;
    LLVMMetadataRef sizes[DIMENSIONS];
    for (unsigned i = 0; i < DIMENSIONS; i++)
        sizes[i] = LLVMValueAsMetadata(kiln_spirv_const(self->unit, 32, size[i]));
    kiln_ir_set_global_metadata(self->entry, "reqd_work_group_size", sizes, DIMENSIONS);
}

static unsigned wanted_alignment(const wrapper *self, unsigned i, LLVMTypeRef type)
{
    LLVMAttributeRef align = kiln_ir_attribute(self->body, (int)i + 1, "align");
    unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self->unit->module), type);
    return MAX(natural, align ? LLVMGetEnumAttributeValue(align) : 1);
}

/* The value of the body's parameter i, given the entry's parameter at index slot. */
static LLVMValueRef unpack_words(const wrapper *self, unsigned i, unsigned slot)
{
    kiln_unit *unit = self->unit;
    LLVMTypeRef contents = kiln_kernel_byval_type(self->body, i);
    LLVMTypeRef type = contents ? contents : own_type(self, i);
    unsigned wanted = wanted_alignment(self, i, type);
    unsigned bytes = self->params[i].bytes;
    unsigned alignment = MIN(MIN(wanted, bytes & -bytes), ARGUMENT_ALIGNMENT);

    LLVMTypeRef words = LLVMArrayType2(kiln_spirv_int(unit, 8 * alignment), bytes / alignment);
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(
        self->entry, slot + 1,
        LLVMCreateTypeAttribute(unit->context, byval,
                                LLVMStructTypeInContext(unit->context, &words, 1, false)));
    kiln_ir_add_attribute(self->entry, (int)slot + 1, "align", alignment);

    LLVMValueRef given = LLVMBuildAddrSpaceCast(unit->builder, LLVMGetParam(self->entry, slot),
                                                LLVMPointerTypeInContext(unit->context, 0), "");
    if (contents && wanted == alignment && kiln_ir_attribute(self->body, (int)i + 1, "readonly"))
        return given;
    LLVMValueRef copy = LLVMBuildAlloca(unit->builder, type, "");
    LLVMSetAlignment(copy, wanted);
    LLVMBuildMemCpy(unit->builder, copy, wanted, given, alignment,
                    kiln_spirv_const(unit, 64, bytes));
    return contents ? copy : LLVMBuildLoad2(unit->builder, type, copy, "");
}

static void unpack_arguments(const wrapper *self, LLVMValueRef *args)
{
    unsigned slot = 0;
    for (unsigned i = 0; i < LLVMCountParams(self->body); i++) {
        if (!self->params[i].bytes) {
            args[i] = LLVMConstNull(own_type(self, i));
        } else if (travels_as_words(self, i)) {
            args[i] = unpack_words(self, i, slot++);
        } else {
            args[i] = LLVMGetParam(self->entry, slot++);
            if (self->params[i].kind == KILN_PARAM_POINTER)
                args[i] =
                    LLVMBuildAddrSpaceCast(self->unit->builder, args[i], own_type(self, i), "");
            if (kiln_ir_attribute(self->body, (int)i + 1, "noalias"))
                kiln_ir_add_attribute(self->entry, (int)slot, "noalias", 0);
        }
        /* The inliner would make a second copy for the one, and scope markers for the other. */
        kiln_ir_remove_attribute(self->body, (int)i + 1, "byval");
        kiln_ir_remove_attribute(self->body, (int)i + 1, "noalias");
    }
}

static LLVMValueRef true_size(LLVMValueRef entry, unsigned dimension)
{
    return LLVMGetParam(entry, LLVMCountParams(entry) - DIMENSIONS + dimension);
}

static void skip_padding(const wrapper *self)
{
    kiln_unit *unit = self->unit;
    LLVMBasicBlockRef outside = kiln_spirv_block(unit);
    for (unsigned i = 0; i < DIMENSIONS; i++) {
        LLVMValueRef id =
            kiln_ir_call(unit->builder, kiln_builtin_name(KILN_BUILTIN_GLOBAL_ID),
                         kiln_spirv_int(unit, 64), KILN_VALUES(kiln_spirv_const(unit, 32, i)));
        LLVMValueRef within =
            LLVMBuildICmp(unit->builder, LLVMIntULT, id, true_size(self->entry, i), "");
        LLVMBasicBlockRef inside = kiln_spirv_block(unit);
        LLVMBuildCondBr(unit->builder, within, inside, outside);
        LLVMPositionBuilderAtEnd(unit->builder, inside);
    }
    LLVMBasicBlockRef inside = LLVMGetInsertBlock(unit->builder);
    LLVMPositionBuilderAtEnd(unit->builder, outside);
    LLVMBuildRetVoid(unit->builder);
    LLVMPositionBuilderAtEnd(unit->builder, inside);
}

static LLVMValueRef use_true_size(kiln_unit *unit, LLVMValueRef call)
{
    if (kiln_builtin_called(call) != KILN_BUILTIN_GLOBAL_SIZE)
        return NULL;
    LLVMValueRef entry = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    return true_size(entry, kiln_builtin_dimension(call));
}

static void wrap(kiln_unit *unit, LLVMValueRef body)
{
    unsigned count = LLVMCountParams(body);
    g_autofree kiln_param *params = g_new0(kiln_param, count);
    g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count);
    kiln_kernel_layout(body, params);
    wrapper self = {.unit = unit, .body = body, .params = params};
    declare_entry(&self);
    keep_required_size(&self);
    if (kiln_ir_global_metadata(body, KILN_SPIRV_SCALAR_MARK))
        kiln_spirv_keep_scalar(unit, self.entry);

    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, self.entry, ""));
    unpack_arguments(&self, args);
    if (unit->variant.flags & KILN_VARIANT_PADDED_RANGE)
        skip_padding(&self);
    LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(body), body, args, count, "");
    LLVMBuildRetVoid(unit->builder);

    LLVMSetLinkage(body, LLVMInternalLinkage);
    kiln_ir_remove_attribute(body, LLVMAttributeFunctionIndex, "noinline");
    kiln_ir_add_attribute(body, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

kiln_status kiln_spirv_wrap_kernels(kiln_unit *unit)
{
    /* function-attrs finds the structs that are only read, which need no copy. */
    KILN_TRY(kiln_unit_run(unit, "function(sroa),cgscc(function-attrs)"));
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            wrap(unit, function);
    KILN_TRY(kiln_unit_run(unit, "always-inline,globaldce"));
    if (unit->variant.flags & KILN_VARIANT_PADDED_RANGE)
        kiln_spirv_rewrite(unit, use_true_size);
    return kiln_unit_run(unit, "lower-constant-intrinsics,lower-expect,sroa,early-cse,simplifycfg");
}
