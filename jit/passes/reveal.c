/* Lets a rehearsed kernel reach device memory, whose addresses fault as they are (cpu_abi.h).
 *
 *   before:  load float, ptr (%x + 4 * %i)
 *   after:   load float, ptr ((%x & KILN_CPU_ADDRESS_MASK) + 4 * %i)
 *
 * Only accesses change, so a pointer that a kernel stores or compares is still the host's. The mask
 * goes on the root of an address, which is seldom different for each work-item: the offsets from it
 * then vectorise as they would have. */
#include "common/cpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/passes/passes.h"

typedef struct {
    LLVMBuilderRef builder;
    LLVMValueRef kernel;
    GHashTable *revealed; /* every pointer that may be hidden, and its twin once that is made */
    GPtrArray *order;
} revealer;

static bool is_generic_pointer(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetPointerAddressSpace(type) == KILN_SPACE_GENERIC;
}

/* One computed from other pointers. An offset from null is an address in itself. */
static bool is_derived(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value) ||
           (LLVMIsAGetElementPtrInst(value) && !LLVMIsNull(LLVMGetOperand(value, 0)));
}

static void add(revealer *r, LLVMValueRef pointer)
{
    if (is_generic_pointer(pointer) && !g_hash_table_contains(r->revealed, pointer)) {
        g_hash_table_insert(r->revealed, pointer, NULL);
        g_ptr_array_add(r->order, pointer);
    }
}

static void find_pointers(revealer *r)
{
    for (unsigned i = 0; i < LLVMCountParams(r->kernel); i++)
        if (!kiln_kernel_byval_type(r->kernel, i))
            add(r, LLVMGetParam(r->kernel, i));
    KILN_EACH_INSTRUCTION_IN (root, r->kernel)
        if (!is_derived(root) && !LLVMIsAAllocaInst(root) && !LLVMIsAAddrSpaceCastInst(root))
            add(r, root);
    for (unsigned i = 0; i < r->order->len; i++)
        KILN_EACH_USE (use, r->order->pdata[i])
            if (is_derived(LLVMGetUser(use)))
                add(r, LLVMGetUser(use));
}

static LLVMValueRef make_twin(const revealer *r, LLVMValueRef pointer)
{
    if (is_derived(pointer)) {
        kiln_ir_build_before(r->builder, pointer);
        LLVMValueRef twin = LLVMInstructionClone(pointer);
        LLVMInsertIntoBuilder(r->builder, twin);
        return twin;
    }
    kiln_ir_build_before(r->builder, LLVMIsAArgument(pointer) ? kiln_ir_first(r->kernel)
                                                              : LLVMGetNextInstruction(pointer));
    LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetValueContext(pointer));
    LLVMValueRef hidden = LLVMBuildPtrToInt(r->builder, pointer, i64, "");
    LLVMValueRef bits =
        LLVMBuildAnd(r->builder, hidden, LLVMConstInt(i64, KILN_CPU_ADDRESS_MASK, false), "");
    if (!LLVMIsAArgument(pointer))
        return LLVMBuildIntToPtr(r->builder, bits, LLVMTypeOf(pointer), "");
    /* As an offset it stays based on the argument, and so keeps what is known of their aliasing. */
    LLVMValueRef offset = LLVMBuildSub(r->builder, bits, hidden, "");
    return LLVMBuildGEP2(r->builder, LLVMInt8TypeInContext(LLVMGetValueContext(pointer)), pointer,
                         &offset, 1, "");
}

static void use_twins(const revealer *r, LLVMValueRef user, int first, int end)
{
    for (int i = first; i < end; i++) {
        LLVMValueRef twin = g_hash_table_lookup(r->revealed, LLVMGetOperand(user, i));
        if (twin)
            LLVMSetOperand(user, i, twin);
    }
}

static void reveal_accesses(revealer *r)
{
    find_pointers(r);
    for (unsigned i = 0; i < r->order->len; i++)
        g_hash_table_insert(r->revealed, r->order->pdata[i], make_twin(r, r->order->pdata[i]));
    for (unsigned i = 0; i < r->order->len; i++) {
        LLVMValueRef twin = g_hash_table_lookup(r->revealed, r->order->pdata[i]);
        if (is_derived(r->order->pdata[i]))
            use_twins(r, twin, 0, LLVMGetNumOperands(twin));
    }
    KILN_EACH_INSTRUCTION_IN (access, r->kernel) {
        if (LLVMIsAStoreInst(access))
            use_twins(r, access, 1, 2);
        else if (LLVMIsACallInst(access) && !is_generic_pointer(access))
            use_twins(r, access, 0, (int)LLVMGetNumArgOperands(access)); /* copies, reductions */
        else if (LLVMIsALoadInst(access) || LLVMIsAAtomicRMWInst(access) ||
                 LLVMIsAAtomicCmpXchgInst(access))
            use_twins(r, access, 0, 1);
    }
}

kiln_status kiln_pass_reveal_device_memory(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!kiln_is_kernel(function))
            continue;
        g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) order = g_ptr_array_new();
        reveal_accesses(&(revealer){unit->builder, function, revealed, order});
    }
    return kiln_unit_run(unit, "adce");
}
