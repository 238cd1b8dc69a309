/* Moves private variables from the stack into a block that a vector of work-items shares.
 *
 * A variable whose every access is in sight is interleaved, so that the lanes' copies of one
 * element lie side by side and load as a vector:
 *
 *   before:  load float, ptr (%array + 4 * %i)
 *   after:   load float, ptr (%private + (offset + 4 * %i) * %block_items + 4 * %lane)
 *
 * Any other is simply repeated for each item. */
#include "jit/ir/debug.h"
#include "jit/target/host/host.h"
#include "jit/vectorise/rules.h"

/* An interleaved variable's pointers are reckoned from here. They are never dereferenced, and are
 * the same for all lanes wherever the indices are. */
enum { VIRTUAL_BASE = 1 << 20 };

void kiln_host_trace_pointer(LLVMValueRef root, GPtrArray *addresses, GPtrArray *users)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(addresses, root);
    for (unsigned i = 0; i < addresses->len; i++)
        KILN_EACH_USE (use, addresses->pdata[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            bool is_address =
                LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
            if (g_hash_table_add(seen, user))
                g_ptr_array_add(is_address ? addresses : users, user);
        }
}

uint64_t kiln_host_reserve_private(kiln_host_kernel *k, uint64_t bytes, unsigned align)
{
    uint64_t offset = (k->private_bytes + align - 1) / align * align;
    /* Saturates, so that a huge variable is refused rather than wrapped. */
    k->private_bytes = MIN(offset + MIN(bytes, UINT32_MAX), UINT32_MAX);
    k->private_align = MAX(k->private_align, align);
    return offset;
}

LLVMValueRef kiln_host_private_address(const kiln_host_kernel *k, LLVMValueRef offset,
                                       uint64_t bytes)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef lane =
        LLVMBuildSub(builder, kiln_host_item(k), kiln_host_frame(k, KILN_FRAME_BLOCK_START), "");
    LLVMValueRef across = LLVMBuildMul(builder, lane, kiln_host_int(k, bytes), "");
    LLVMValueRef down =
        LLVMBuildMul(builder, offset, kiln_host_frame(k, KILN_FRAME_BLOCK_ITEMS), "");
    LLVMValueRef column =
        LLVMBuildGEP2(builder, k->i8, kiln_host_frame(k, KILN_FRAME_PRIVATE), &across, 1, "");
    return LLVMBuildGEP2(builder, k->i8, column, &down, 1, "");
}

/* Whether every pointer among the instruction's operands, from first on, is one of these. */
static bool points_only_into(LLVMValueRef instruction, int first, GHashTable *addresses)
{
    for (int i = first; i < LLVMGetNumOperands(instruction); i++)
        if (!g_hash_table_contains(addresses, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

/* The size of the pieces to interleave, which no access may straddle; 0 if there is none. */
static unsigned granule(const kiln_host_kernel *k, const GPtrArray *addresses,
                        const GPtrArray *users)
{
    g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < addresses->len; i++)
        g_hash_table_add(inside, addresses->pdata[i]);
    for (unsigned i = 1; i < addresses->len; i++) {
        LLVMValueRef address = addresses->pdata[i];
        if (!LLVMIsAGetElementPtrInst(address) &&
            !points_only_into(address, LLVMIsASelectInst(address) ? 1 : 0, inside))
            return 0;
    }
    unsigned largest = 1;
    for (unsigned i = 0; i < users->len; i++) {
        LLVMValueRef user = users->pdata[i];
        if (LLVMIsAICmpInst(user) && points_only_into(user, 0, inside))
            continue;
        if (!kiln_is_plain_access(user) ||
            (LLVMIsAStoreInst(user) && g_hash_table_contains(inside, LLVMGetOperand(user, 0))))
            return 0;
        uint64_t bytes = LLVMABISizeOfType(k->layout, kiln_access_type(user));
        if (bytes > LLVMGetAlignment(user) || bytes & (bytes - 1))
            return 0;
        largest = MAX(largest, bytes);
    }
    return largest;
}

static void interleave_access(const kiln_host_kernel *k, LLVMValueRef access, unsigned piece)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMPositionBuilderBefore(builder, access);
    LLVMValueRef offset = LLVMBuildPtrToInt(builder, kiln_access_address(access), k->i64, "");
    offset = LLVMBuildSub(builder, offset, kiln_host_int(k, VIRTUAL_BASE), "");
    LLVMValueRef within = kiln_host_int(k, 0);
    if (LLVMGetAlignment(access) < piece)
        within = LLVMBuildAnd(builder, offset, kiln_host_int(k, piece - 1), "");
    LLVMValueRef address =
        kiln_host_private_address(k, LLVMBuildSub(builder, offset, within, ""), piece);
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0,
                   LLVMBuildGEP2(builder, k->i8, address, &within, 1, ""));
    LLVMSetAlignment(access, MIN(LLVMGetAlignment(access), piece));
}

static void place(kiln_host_kernel *k, LLVMValueRef variable)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    kiln_host_trace_pointer(variable, addresses, users);
    unsigned piece = granule(k, addresses, users), align = MAX(LLVMGetAlignment(variable), piece);
    uint64_t bytes = MIN(LLVMABISizeOfType(k->layout, LLVMGetAllocatedType(variable)), UINT32_MAX) *
                     MIN(LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0)), UINT32_MAX);
    bytes = (bytes + align - 1) / align * align;
    uint64_t offset = kiln_host_reserve_private(k, bytes, align);
    if (k->stepped)
        kiln_debug_move_variable(variable, LLVMGetParam(k->item, KILN_FRAME_PRIVATE), offset);

    if (!piece) {
        LLVMPositionBuilderBefore(k->unit->builder, variable);
        kiln_ir_replace(variable, kiln_host_private_address(k, kiln_host_int(k, offset), bytes));
        return;
    }
    for (unsigned i = 0; i < users->len; i++)
        if (!LLVMIsAICmpInst(users->pdata[i]))
            interleave_access(k, users->pdata[i], piece);
    kiln_ir_replace(variable,
                    LLVMConstIntToPtr(kiln_host_int(k, VIRTUAL_BASE + offset), k->pointer));
}

void kiln_host_place_private(kiln_host_kernel *k)
{
    KILN_EACH_INSTRUCTION_IN (instruction, k->item)
        if (LLVMIsAAllocaInst(instruction))
            place(k, instruction);
}
