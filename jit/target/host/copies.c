/* Turns memset, memcpy and short memmove of a known length into loads and stores, which vectorise
 * and leave a private array free to be interleaved with the other lanes'.
 *
 *   before:  call void @llvm.memset(ptr %a, i8 0, i64 8)
 *   after:   store i32 0, ptr %a
 *            store i32 0, ptr (%a + 4) */
#include "jit/target/host/host.h"
#include "jit/vectorise/shim.h"

#include <string.h>

enum { MAX_UNROLLED = 16, MAX_LOOPED = 1 << 16 };

typedef struct {
    LLVMValueRef to, from, fill;
    LLVMTypeRef unit;
    unsigned unit_bytes, to_align, from_align;
} copy;

/* The size of the scalars in the private variable that an address points into; 0 if none. */
static unsigned element_bytes(const kiln_host_kernel *k, LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    if (!LLVMIsAAllocaInst(address))
        return 0;
    LLVMTypeRef type = LLVMGetAllocatedType(address);
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind ||
           LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return MIN(LLVMABIAlignmentOfType(k->layout, type), 8);
}

static unsigned alignment(LLVMValueRef call, unsigned argument)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
    return align ? LLVMGetEnumAttributeValue(align) : 1;
}

static LLVMValueRef fetch(const kiln_host_kernel *k, const copy *c, LLVMValueRef index)
{
    LLVMBuilderRef builder = k->unit->builder;
    if (c->fill)
        return c->fill;
    LLVMValueRef address = LLVMBuildInBoundsGEP2(builder, c->unit, c->from, &index, 1, "");
    LLVMValueRef load = LLVMBuildLoad2(builder, c->unit, address, "");
    LLVMSetAlignment(load, MIN(c->from_align, c->unit_bytes));
    return load;
}

static void put(const kiln_host_kernel *k, const copy *c, LLVMValueRef index, LLVMValueRef value)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef address = LLVMBuildInBoundsGEP2(builder, c->unit, c->to, &index, 1, "");
    LLVMSetAlignment(LLVMBuildStore(builder, value, address), MIN(c->to_align, c->unit_bytes));
}

/* Reads everything first, so that the two may overlap. */
static void unrolled(const kiln_host_kernel *k, const copy *c, unsigned count)
{
    LLVMValueRef values[MAX_UNROLLED];
    for (unsigned i = 0; i < count; i++)
        values[i] = fetch(k, c, kiln_host_int(k, i));
    for (unsigned i = 0; i < count; i++)
        put(k, c, kiln_host_int(k, i), values[i]);
}

static void looped(const kiln_host_kernel *k, const copy *c, uint64_t count, LLVMValueRef call)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), after = kiln_shim_split_before(call);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(k->unit->context, after, "");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0, body);
    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef index = LLVMBuildPhi(builder, k->i64, "");
    put(k, c, index, fetch(k, c, index));
    LLVMValueRef next = LLVMBuildNUWAdd(builder, index, kiln_host_int(k, 1), "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, kiln_host_int(k, count), ""),
                    body, after);
    LLVMAddIncoming(index, (LLVMValueRef[]){kiln_host_int(k, 0), next},
                    (LLVMBasicBlockRef[]){before, body}, 2);
}

static void expand(const kiln_host_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef builder = k->unit->builder;
    uint64_t bytes = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    copy c = {.to = LLVMGetOperand(call, 0),
              .from = LLVMGetOperand(call, 1),
              .to_align = alignment(call, 0),
              .from_align = alignment(call, 1)};
    unsigned private_unit = MAX(element_bytes(k, c.to), element_bytes(k, c.from));
    c.unit_bytes = private_unit ? private_unit : 4;
    while (bytes % c.unit_bytes)
        c.unit_bytes /= 2;
    c.unit = LLVMIntTypeInContext(k->unit->context, 8 * c.unit_bytes);

    uint64_t count = bytes / c.unit_bytes;
    /* Long runs of shared memory are better left to the C library, one lane at a time. */
    if (count > MAX_UNROLLED && (!private_unit || count > MAX_LOOPED || LLVMIsAMemMoveInst(call)))
        return;
    LLVMPositionBuilderBefore(builder, call);
    if (LLVMIsAMemSetInst(call))
        c.fill = LLVMBuildMul(
            builder, LLVMBuildZExtOrBitCast(builder, c.from, c.unit, ""),
            LLVMConstInt(c.unit, UINT64_C(0x0101010101010101) >> (64 - 8 * c.unit_bytes), false),
            "");
    if (count <= MAX_UNROLLED)
        unrolled(k, &c, count);
    else
        looped(k, &c, count, call);
    LLVMInstructionEraseFromParent(call);
}

void kiln_host_expand_copies(kiln_host_kernel *k, LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (call, function)
        if (LLVMIsAMemIntrinsic(call) && LLVMIsAConstantInt(LLVMGetOperand(call, 2)) &&
            LLVMIsNull(LLVMGetOperand(call, 3)))
            expand(k, call);
}
