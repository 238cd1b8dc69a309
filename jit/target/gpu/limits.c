/* Refuses, by name, what would make LLVM abort or a driver reject the code. */
#include "common/gpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <inttypes.h>

kiln_status kiln_gpu_refuse(const kiln_unit *unit, const kiln_entry *entry, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    return kiln_fail(KILN_ERROR_COMPILE, "%s: cannot compile kernel '%s' for %s: %s", unit->name,
                     entry->name, kiln_arch_print(&unit->arch).text, reason);
}

kiln_status kiln_gpu_check_launch(const kiln_unit *unit, const kiln_gpu *gpu,
                                  const kiln_gpu_kernel *kernel)
{
    const kiln_processor *processor = unit->arch.processor;
    uint32_t max_arg_bytes = processor->max_arg_bytes - sizeof(kiln_gpu_range);
    if (kernel->arg_bytes > max_arg_bytes)
        return kiln_gpu_refuse(unit, kernel->entry,
                               "its arguments take %u bytes, and the limit is %u; "
                               "pass large data through a pointer",
                               kernel->arg_bytes, max_arg_bytes);

    const uint32_t *size = kernel->local_size;
    const uint32_t *most = gpu->max_local_size;
    if (size[0] > most[0] || size[1] > most[1] || size[2] > most[2] ||
        size[0] * size[1] * size[2] > processor->max_group_size)
        return kiln_gpu_refuse(unit, kernel->entry,
                               "its local size is %u x %u x %u, and the limit is %u work-items, "
                               "within %u x %u x %u; use smaller groups",
                               size[0], size[1], size[2], processor->max_group_size, most[0],
                               most[1], most[2]);
    return KILN_OK;
}

static uint64_t round_up(uint64_t bytes, uint64_t align)
{
    return (bytes + align - 1) / align * align;
}

static bool is_used_in(LLVMValueRef constant, LLVMValueRef function)
{
    KILN_EACH_USE (use, constant) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user)
                ? LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) == function
                : !LLVMIsAGlobalValue(user) && is_used_in(user, function))
            return true;
    }
    return false;
}

uint64_t kiln_gpu_local_bytes(LLVMValueRef kernel)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
    uint64_t end = 0;
    uint64_t end_align = 1;
    KILN_EACH_GLOBAL (global, module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != KILN_SPACE_LOCAL ||
            !is_used_in(global, kernel))
            continue;
        if (LLVMIsDeclaration(global))
            end_align = LLVMGetAlignment(global);
        else
            end = round_up(end, LLVMPreferredAlignmentOfGlobal(layout, global)) +
                  LLVMABISizeOfType(layout, LLVMGlobalGetValueType(global));
    }
    return round_up(end, end_align);
}

kiln_status kiln_gpu_check_local_bytes(const kiln_unit *unit, const kiln_entry *entry)
{
    const kiln_processor *processor = unit->arch.processor;
    if (entry->local_bytes <= processor->max_static_local_bytes)
        return KILN_OK;
    return kiln_gpu_refuse(
        unit, entry, "it declares %" PRIu64 " bytes of local memory, and the limit is %u%s",
        entry->local_bytes, processor->max_static_local_bytes,
        entry->local_bytes <= processor->max_local_bytes ? "; memory sized at launch may be larger"
                                                         : "; use smaller tiles");
}

static kiln_status check_atomic(const kiln_unit *unit, const kiln_entry *entry, LLVMValueRef atomic)
{
    LLVMValueRef value = LLVMIsAStoreInst(atomic)           ? LLVMGetOperand(atomic, 0)
                         : LLVMIsAAtomicCmpXchgInst(atomic) ? LLVMGetOperand(atomic, 1)
                                                            : atomic;
    uint64_t bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), LLVMTypeOf(value));
    if (bytes <= sizeof(uint64_t) && bytes <= LLVMGetAlignment(atomic))
        return KILN_OK;
    return kiln_gpu_refuse(
        unit, entry,
        "it has an atomic access to %" PRIu64 " bytes aligned to %u, "
        "and the limit is 8 bytes, aligned to their size; use a plain, aligned scalar",
        bytes, LLVMGetAlignment(atomic));
}

kiln_status kiln_gpu_check_private_bytes(const kiln_unit *unit, kiln_entry *entry,
                                         LLVMValueRef kernel, uint64_t limit)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    uint64_t end = 0;
    bool huge = false;
    KILN_EACH_INSTRUCTION_IN (slot, kernel) {
        if (!LLVMIsAAllocaInst(slot) || !LLVMIsAConstantInt(LLVMGetOperand(slot, 0)))
            continue;
        uint64_t bytes = LLVMABISizeOfType(layout, LLVMGetAllocatedType(slot));
        huge = huge ||
               !g_uint64_checked_mul(&bytes, bytes,
                                     LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0))) ||
               !g_uint64_checked_add(&end, round_up(end, LLVMGetAlignment(slot)), bytes) ||
               end > INT64_MAX;
    }
    entry->private_bytes = huge ? INT64_MAX : end;
    if (entry->private_bytes <= limit)
        return KILN_OK;
    return kiln_gpu_refuse(unit, entry,
                           "it needs %s%" PRIu64 " bytes of private memory for each work-item, "
                           "and the limit is %" PRIu64 "; move its large arrays to device memory",
                           huge ? "over " : "", entry->private_bytes, limit);
}

static kiln_status check_alloca(const kiln_unit *unit, const kiln_gpu_kernel *kernel,
                                LLVMValueRef slot)
{
    if (LLVMIsAConstantInt(LLVMGetOperand(slot, 0)) &&
        LLVMGetInstructionParent(slot) == LLVMGetEntryBasicBlock(kernel->function))
        return KILN_OK;
    return kiln_gpu_refuse(unit, kernel->entry,
                           "it allocates private memory as it runs; use a fixed array");
}

static kiln_status check_instruction(const kiln_unit *unit, const kiln_gpu_kernel *kernel,
                                     LLVMValueRef instruction)
{
    if (LLVMIsAAllocaInst(instruction))
        return check_alloca(unit, kernel, instruction);
    if (LLVMIsAtomic(instruction) && !LLVMIsAFenceInst(instruction))
        return check_atomic(unit, kernel->entry, instruction);
    return KILN_OK;
}

kiln_status kiln_gpu_check_code(const kiln_unit *unit, const kiln_gpu *gpu,
                                const kiln_gpu_kernel *kernel)
{
    kiln_entry *entry = kernel->entry;
    KILN_EACH_INSTRUCTION_IN (instruction, kernel->function)
        KILN_TRY(check_instruction(unit, kernel, instruction));
    KILN_TRY(kiln_gpu_check_private_bytes(unit, entry, kernel->function, gpu->max_private_bytes));
    entry->local_bytes = kiln_gpu_local_bytes(kernel->function);
    return kiln_gpu_check_local_bytes(unit, entry);
}
