/* Gives every pointer its storage class. Address space 0, which is generic in normal form, is
 * private in SPIR-V.
 *
 *   before:  %g = addrspacecast ptr addrspace(1) %p to ptr      after:  store 0, ptr addrspace(1)
 * %p store 0, ptr %g
 *
 * Generic pointers are optional in OpenCL, so they remain only where a kernel really mixes local
 * or private memory with other kinds. */
#include "jit/ir/spaces.h"
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>

/* The least that a device may offer. */
enum { CONSTANT_MEMORY_BYTES = 64 * 1024 };

static unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

/* Inference is sure to succeed on such a pointer, as it must: constant memory has no generic
 * address. */
static bool is_only_indexed_and_read(LLVMValueRef pointer)
{
    KILN_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool reads = LLVMIsALoadInst(user) && !LLVMGetVolatile(user) &&
                     LLVMGetOrdering(user) == LLVMAtomicOrderingNotAtomic;
        if (!reads && !(LLVMIsAGetElementPtrInst(user) && is_only_indexed_and_read(user)))
            return false;
    }
    return true;
}

static void place_tables(kiln_unit *unit)
{
    uint64_t room = CONSTANT_MEMORY_BYTES;
    KILN_EACH_GLOBAL (table, unit->module) {
        if (space_of(table) != 0)
            continue;
        uint64_t bytes =
            LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), LLVMGlobalGetValueType(table));
        bool constant = bytes <= room && is_only_indexed_and_read(table);
        room -= constant ? bytes : 0;
        kiln_ir_move_global(table, constant ? KILN_SPIRV_CONSTANT : KILN_SPIRV_GLOBAL);
    }
}

static bool only_global_memory_is_generic(LLVMModuleRef module)
{
    KILN_EACH_FUNCTION (function, module)
        KILN_EACH_INSTRUCTION_IN (cast, function)
            if (LLVMIsAAddrSpaceCastInst(cast) && space_of(cast) != KILN_SPIRV_GLOBAL &&
                space_of(LLVMGetOperand(cast, 0)) != KILN_SPIRV_GLOBAL)
                return false;
    return true;
}

kiln_status kiln_spirv_assign_spaces(kiln_unit *unit)
{
    kiln_ir_unfold_constants(unit->module);
    place_tables(unit);
    kiln_ir_remap_spaces(unit->module,
                         KILN_LIST(unsigned, KILN_SPIRV_GENERIC, KILN_SPIRV_GLOBAL,
                                   KILN_SPIRV_CONSTANT, KILN_SPIRV_LOCAL, KILN_SPIRV_GENERIC,
                                   KILN_SPIRV_PRIVATE),
                         KILN_SPIRV_PRIVATE);
    KILN_TRY(kiln_unit_run(unit, "infer-address-spaces,dce"));

    kiln_ir_unfold_constants(unit->module);
    if (only_global_memory_is_generic(unit->module))
        kiln_ir_remap_spaces(unit->module,
                             KILN_LIST(unsigned, KILN_SPIRV_PRIVATE, KILN_SPIRV_GLOBAL,
                                       KILN_SPIRV_CONSTANT, KILN_SPIRV_LOCAL, KILN_SPIRV_GLOBAL),
                             KILN_SPIRV_PRIVATE);
    return KILN_OK;
}
