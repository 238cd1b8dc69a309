/* Hands private, local and constant variables over to the checking device, which keeps them.
 *
 *   before:  %p = getelementptr float, ptr %array, i64 %i
 *   after:   %p = getelementptr float, ptr inttoptr (i64 0x4000000080000000), i64 %i */
#include "jit/check/parts.h"
#include "jit/ir/builtins.h"
#include "jit/ir/kernel.h"

static uint64_t alloca_bytes(LLVMTargetDataRef layout, LLVMValueRef slot)
{
    return LLVMABISizeOfType(layout, LLVMGetAllocatedType(slot)) *
           LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0));
}

void kiln_check_copy_arguments(kiln_unit *unit, LLVMValueRef kernel)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMTypeRef type = kiln_kernel_byval_type(kernel, i);
        if (!type)
            continue;
        LLVMValueRef param = LLVMGetParam(kernel, i);
        kiln_ir_build_before(unit->builder, kiln_ir_first(kernel));
        LLVMValueRef copy = LLVMBuildAlloca(unit->builder, type, "");
        LLVMReplaceAllUsesWith(param, copy);
        LLVMBuildMemCpy(unit->builder, copy, 1, param, 1,
                        LLVMConstInt(LLVMInt64TypeInContext(unit->context),
                                     LLVMABISizeOfType(layout, type), false));
    }
}

/* clang calls a static variable "kernel.tile", and the inliner renames "sum" to "sum.i4". */
static char *plain_name(LLVMValueRef variable)
{
    g_auto(GStrv) parts = g_strsplit(kiln_ir_name(variable), ".", -1);
    const char *name = parts[0] ? parts[0] : "";
    for (char **part = parts; *part && LLVMIsAGlobalVariable(variable); part++)
        if (**part && !g_ascii_isdigit(**part))
            name = *part;
    return g_strdup(name);
}

/* Debug info has the names that clang's release builds leave out of the IR. */
static void name_allocas(const kiln_instrumenter *in, LLVMValueRef instruction)
{
    enum { NAME = 1 };
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
         record = LLVMGetNextDbgRecord(record)) {
        if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel)
            continue;
        LLVMValueRef slot = LLVMIsAAllocaInst(LLVMDbgVariableRecordGetValue(record, 0));
        if (!slot || LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
            continue;
        LLVMValueRef name = LLVMGetOperand(
            LLVMMetadataAsValue(in->unit->context, LLVMDbgVariableRecordGetVariable(record)), NAME);
        unsigned length = 0;
        const char *text = name ? LLVMGetMDString(name, &length) : "";
        LLVMSetValueName2(slot, "", 0);
        g_autofree char *dotted = g_strdup_printf("%.*s.", (int)length, text);
        LLVMSetValueName2(slot, dotted, length + 1);
    }
}

static void place(kiln_instrumenter *in, LLVMValueRef value, kiln_check_variable variable,
                  LLVMValueRef contents)
{
    g_autofree char *name = plain_name(value);
    variable.name = name;
    LLVMValueRef address = kiln_check_add_variable(in, variable, contents);
    LLVMReplaceAllUsesWith(value, LLVMConstIntToPtr(address, LLVMTypeOf(value)));
}

void kiln_check_place_kernel_variables(kiln_instrumenter *in)
{
    KILN_EACH_INSTRUCTION_IN (instruction, in->kernel) {
        name_allocas(in, instruction);
        if (kiln_ir_calls_intrinsic(instruction, "llvm.lifetime.start") ||
            kiln_ir_calls_intrinsic(instruction, "llvm.lifetime.end"))
            LLVMInstructionEraseFromParent(instruction);
    }
    KILN_EACH_INSTRUCTION (slot, LLVMGetEntryBasicBlock(in->kernel))
        if (LLVMIsAAllocaInst(slot))
            place(in, slot, (kiln_check_variable){.bytes = alloca_bytes(in->layout, slot)}, NULL);
    for (unsigned i = 0; i < LLVMCountParams(in->kernel); i++)
        if (kiln_is_local(LLVMGetParam(in->kernel, i)))
            place(in, LLVMGetParam(in->kernel, i),
                  (kiln_check_variable){.kind = KILN_VARIABLE_LOCAL_PARAM, .param = i}, NULL);
}

/* Tables may point to each other, so a constant's contents move to a twin that nothing else uses.
 */
static LLVMValueRef twin_of(const kiln_instrumenter *in, LLVMValueRef global)
{
    LLVMValueRef twin = LLVMAddGlobal(in->unit->module, LLVMGlobalGetValueType(global), "");
    LLVMSetInitializer(twin, LLVMGetInitializer(global));
    LLVMSetLinkage(twin, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(twin, true);
    LLVMSetAlignment(twin, MAX(LLVMGetAlignment(global), sizeof(uint64_t)));
    return twin;
}

void kiln_check_place_globals(kiln_instrumenter *in)
{
    /* The link, and all that follows it, is the instrumentation's own. */
    for (LLVMValueRef global = LLVMGetFirstGlobal(in->unit->module); global != in->link;
         global = LLVMGetNextGlobal(global)) {
        bool local = kiln_is_local(global);
        kiln_check_variable variable = {
            .bytes = LLVMABISizeOfType(in->layout, LLVMGlobalGetValueType(global)),
            .kind = local ? KILN_VARIABLE_LOCAL : KILN_VARIABLE_CONSTANT};
        place(in, global, variable, local ? NULL : twin_of(in, global));
    }
}
