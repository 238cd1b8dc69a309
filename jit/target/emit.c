#include "jit/target/emit.h"

#include "jit/ir/ir.h"

kiln_status kiln_target_create_machine(kiln_unit *unit, const char *triple, const char *processor,
                                       const char *features, LLVMCodeGenOptLevel level)
{
    LLVMTargetRef target;
    g_autoptr(kiln_message) error = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        return kiln_fail(KILN_ERROR_COMPILE, "this LLVM cannot compile for %s: %s", triple, error);
    unit->machine = LLVMCreateTargetMachine(target, triple, processor, features, level,
                                            LLVMRelocPIC, LLVMCodeModelDefault);
    return KILN_OK;
}

void kiln_target_adopt_module(kiln_unit *unit)
{
    g_autoptr(kiln_message) triple = LLVMGetTargetMachineTriple(unit->machine);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
    LLVMSetTarget(unit->module, triple);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);
}

kiln_status kiln_target_emit(kiln_unit *unit, LLVMCodeGenFileType type, kiln_bytes *code)
{
    LLVMMemoryBufferRef buffer;
    g_autoptr(kiln_message) error = NULL;
    kiln_unit_tune_passes(unit, NULL);
    bool failed =
        LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, type, &error, &buffer);
    if (failed || unit->errors->len) {
        if (!failed)
            LLVMDisposeMemoryBuffer(buffer);
        return kiln_fail(KILN_ERROR_COMPILE, "%s: cannot compile for %s: %s", unit->name,
                         kiln_arch_print(&unit->arch).text, failed ? error : unit->errors->str);
    }
    *code = kiln_ir_take_buffer(buffer);
    return KILN_OK;
}
