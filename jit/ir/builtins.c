#include "jit/ir/builtins.h"

#include "jit/ir/ir.h"

#include <glib.h>
#include <string.h>

static const char *const names[] = {
    [KILN_BUILTIN_GLOBAL_ID] = "kiln_global_id",
    [KILN_BUILTIN_GLOBAL_SIZE] = "kiln_global_size",
    [KILN_BUILTIN_LOCAL_ID] = "kiln_local_id",
    [KILN_BUILTIN_LOCAL_SIZE] = "kiln_local_size",
    [KILN_BUILTIN_GROUP_ID] = "kiln_group_id",
    [KILN_BUILTIN_GROUP_COUNT] = "kiln_group_count",
    [KILN_BUILTIN_SUBGROUP_SIZE] = "kiln_subgroup_size",
    [KILN_BUILTIN_FLAT_DIMENSIONS] = "kiln.flat_dimensions",
    [KILN_BUILTIN_BARRIER] = "kiln_barrier",
    [KILN_BUILTIN_SUBGROUP_ID] = "kiln_subgroup_id",
    [KILN_BUILTIN_SUBGROUP_LANE] = "kiln_subgroup_lane",
    [KILN_BUILTIN_SUBGROUP_BALLOT] = "kiln_subgroup_ballot",
    [KILN_BUILTIN_SUBGROUP_SHUFFLE_32] = "kiln_subgroup_shuffle_u32",
    [KILN_BUILTIN_SUBGROUP_SHUFFLE_64] = "kiln_subgroup_shuffle_u64",
    [KILN_BUILTIN_SUBGROUP_BARRIER] = "kiln_subgroup_barrier",
};

bool kiln_is_kernel(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                         KILN_KERNEL_ATTRIBUTE, strlen(KILN_KERNEL_ATTRIBUTE));
}

void kiln_set_kernel(LLVMValueRef function, bool kernel)
{
    unsigned length = strlen(KILN_KERNEL_ATTRIBUTE);
    if (kernel)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                LLVMCreateStringAttribute(LLVMGetValueContext(function),
                                                          KILN_KERNEL_ATTRIBUTE, length, "", 0));
    else
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                         KILN_KERNEL_ATTRIBUTE, length);
}

bool kiln_is_local(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetPointerAddressSpace(type) == KILN_SPACE_LOCAL;
}

unsigned kiln_atomic_scope(LLVMValueRef pointer)
{
    const char *scope = kiln_is_local(pointer) ? "workgroup" : "device";
    return LLVMGetSyncScopeID(LLVMGetValueContext(pointer), scope, strlen(scope));
}

const char *kiln_builtin_name(kiln_builtin builtin)
{
    return names[builtin];
}

kiln_builtin kiln_builtin_named(const char *name)
{
    for (unsigned builtin = KILN_BUILTIN_NONE + 1; *name && builtin < G_N_ELEMENTS(names);
         builtin++)
        if (!strcmp(name, names[builtin]))
            return builtin;
    return KILN_BUILTIN_NONE;
}

kiln_builtin kiln_builtin_called(LLVMValueRef value)
{
    return kiln_builtin_named(kiln_ir_callee_name(value));
}

bool kiln_is_exchange(kiln_builtin builtin)
{
    return builtin >= KILN_BUILTIN_SUBGROUP_BALLOT && builtin <= KILN_BUILTIN_SUBGROUP_BARRIER;
}

bool kiln_builtin_takes_dimension(kiln_builtin builtin)
{
    return builtin >= KILN_BUILTIN_GLOBAL_ID && builtin <= KILN_BUILTIN_GROUP_COUNT;
}

unsigned kiln_builtin_dimension(LLVMValueRef call)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

void kiln_declare_pure(LLVMValueRef function)
{
    static const char *const pure[] = {"memory", "nosync", "nounwind", "speculatable",
                                       "willreturn"};
    for (size_t i = 0; i < G_N_ELEMENTS(pure); i++)
        kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, pure[i], 0);
}

/* A ballot or a shuffle touches no memory, but two are never the same call. */
void kiln_declare_convergent(LLVMValueRef function)
{
    enum { INACCESSIBLE_MEMORY_ONLY = 3 << 2 };
    kiln_builtin builtin = kiln_builtin_named(kiln_ir_name(function));
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    if (kiln_is_exchange(builtin) && builtin != KILN_BUILTIN_SUBGROUP_BARRIER)
        kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "memory",
                              INACCESSIBLE_MEMORY_ONLY);
}

const char *kiln_math_called(LLVMValueRef value)
{
    const char *name = kiln_ir_callee_name(value);
    return g_str_has_prefix(name, KILN_MATH_PREFIX) ? name + strlen(KILN_MATH_PREFIX) : NULL;
}

bool kiln_is_barrier(LLVMValueRef instruction)
{
    return kiln_builtin_called(instruction) == KILN_BUILTIN_BARRIER;
}

bool kiln_has_barriers(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (kiln_is_barrier(instruction))
            return true;
    return false;
}

LLVMValueRef kiln_build_barrier(LLVMBuilderRef builder)
{
    return kiln_ir_call(builder, kiln_builtin_name(KILN_BUILTIN_BARRIER),
                        LLVMVoidTypeInContext(LLVMGetBuilderContext(builder)), NULL, 0);
}
