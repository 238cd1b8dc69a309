/* Addresses, loads, stores and atomics. */
#include "tests/doubles/cuda/ptx/thread.h"

enum { POLLS_PER_TURN = 61 };

static ptx_space space_of(uint64_t generic)
{
    for (ptx_space space = SPACE_SHARED; space <= SPACE_PARAM; space++)
        if (generic - ptx_window(space) <= UINT32_MAX)
            return space;
    return SPACE_GLOBAL;
}

static uint8_t *within(uint8_t *start, uint32_t size, uint32_t offset, unsigned bytes)
{
    return start && offset < size && bytes <= size - offset ? start + offset : NULL;
}

static uint8_t *locate_global(ptx_grid *grid, uint64_t address, unsigned bytes)
{
    fake_block **recent = grid->recent;
    for (unsigned i = 0; i < RECENT_BLOCKS; i++) {
        uint8_t *found = fake_block_bytes(recent[i], address, bytes);
        if (found)
            return found;
    }
    fake_block *block = fake_block_find(address);
    if (block && !grid->launch->may_access(grid->launch, block)) {
        fake_block_release(block);
        return NULL;
    }
    fake_block_release(recent[RECENT_BLOCKS - 1]);
    memmove(recent + 1, recent, (RECENT_BLOCKS - 1) * sizeof *recent);
    recent[0] = block;
    return fake_block_bytes(block, address, bytes);
}

static uint8_t *locate_shared(const ptx_grid *grid, uint32_t address, unsigned bytes)
{
    const GArray *variables = grid->launch->module->shared;
    unsigned index = address / SHARED_STRETCH;
    if (index >= variables->len)
        return NULL;
    ptx_span variable = g_array_index(variables, ptx_span, index);
    return within(grid->shared[index], index ? variable.bytes : grid->launch->dynamic_shared_bytes,
                  address % SHARED_STRETCH - variable.offset, bytes);
}

static uint8_t *locate_in(ptx_thread *t, ptx_space space, uint64_t address, unsigned bytes,
                          bool writes)
{
    const ptx_launch *launch = t->grid->launch;
    if (space == SPACE_GLOBAL)
        return locate_global(t->grid, address, bytes);
    if (space == SPACE_SHARED)
        return locate_shared(t->grid, address, bytes);
    if (space == SPACE_PARAM && (uint32_t)address >= KERNEL_PARAMETERS)
        return within(writes ? NULL : launch->parameters, launch->kernel->parameter_bytes,
                      address - KERNEL_PARAMETERS, bytes);
    return within(t->stack.local->data, t->stack.local->len, address - LOCAL_START, bytes);
}

uint8_t *ptx_locate(ptx_thread *t, ptx_space space, uint64_t address, unsigned bytes, bool writes)
{
    static const char *const names[] = {"generic", "global", "shared", "local", "parameter"};
    if (space == SPACE_GENERIC) {
        space = space_of(address);
        address -= ptx_window(space);
    }
    uint8_t *found = locate_in(t, space, address, bytes, writes);
    if (found && (address & (bytes - 1)) == 0)
        return found;
    ptx_fault(t, found ? PTX_MISALIGNED_ADDRESS : PTX_ILLEGAL_ADDRESS,
              "%s %u bytes at the %s %s address 0x%" PRIx64, writes ? "writes" : "reads", bytes,
              found ? "misaligned" : "illegal", names[space], address);
}

static unsigned element_bytes(const ptx_op *op)
{
    return op->type.lanes * op->type.bits / 8;
}

static uint8_t *locate_operand(ptx_thread *t, const ptx_op *op, bool writes)
{
    return ptx_locate(t, op->space, t->r[op->s[0]] + op->offset, element_bytes(op) * op->vector,
                      writes);
}

/* Now and then another thread goes first, so that spin locks end and compare-and-swaps fail. */
static bool gives_way(ptx_thread *t, const ptx_op *op)
{
    if (++t->grid->polls % POLLS_PER_TURN != 0)
        return false;
    t->next = op;
    t->state = THREAD_READY;
    return true;
}

#define FOR_SIZE(bytes, DO) \
    switch (bytes) {        \
    case 1:                 \
        DO(uint8_t);        \
    case 2:                 \
        DO(uint16_t);       \
    case 4:                 \
        DO(uint32_t);       \
    default:                \
        DO(uint64_t);       \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LOAD(type) return ordered ? __atomic_load_n((type *)at, __ATOMIC_ACQUIRE) : *(type *)at
#define STORE(type)                                            \
    if (ordered)                                               \
        __atomic_store_n((type *)at, value, __ATOMIC_RELEASE); \
    else                                                       \
        *(type *)at = value;                                   \
    return
#define SWAP(type) return __sync_bool_compare_and_swap((type *)at, old, value)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t load(void *at, unsigned bytes, bool ordered)
{
    FOR_SIZE(bytes, LOAD);
}

static void store(void *at, unsigned bytes, bool ordered, uint64_t value)
{
    FOR_SIZE(bytes, STORE);
}

static bool swap(void *at, unsigned bytes, uint64_t old, uint64_t value)
{
    FOR_SIZE(bytes, SWAP);
}

static void run_ld(ptx_thread *t, const ptx_op *op)
{
    bool ordered = op->flags & FLAG_ORDERED;
    if (ordered && gives_way(t, op))
        return;
    uint8_t *at = locate_operand(t, op, false);
    unsigned bytes = element_bytes(op);
    for (unsigned i = 0; i < op->vector; i++)
        t->r[op->d[i]] = ptx_extend(load(at + i * bytes, bytes, ordered), op->type);
}

static void run_st(ptx_thread *t, const ptx_op *op)
{
    uint8_t *at = locate_operand(t, op, true);
    unsigned bytes = element_bytes(op);
    for (unsigned i = 0; i < op->vector; i++)
        if (op->s[1 + i] != SLOT_SINK)
            store(at + i * bytes, bytes, op->flags & FLAG_ORDERED, t->r[op->s[1 + i]]);
}

enum { ADD, AND, OR, XOR, EXCHANGE, COMPARE, INCREMENT, DECREMENT, LEAST, GREATEST };

/* In global memory, single precision flushes subnormal numbers. */
static uint64_t add_reals(ptx_type type, ptx_space space, uint64_t old, uint64_t b)
{
    bool flush = type.bits == 32 && space == SPACE_GLOBAL;
    uint64_t result = 0;
    for (unsigned shift = 0; shift < type.lanes * type.bits; shift += type.bits) {
        double sum = ptx_unpack(old >> shift, type, flush) + ptx_unpack(b >> shift, type, flush);
        result |= ptx_pack(sum, type, flush ? FLAG_FTZ : 0) << shift;
    }
    return result;
}

static uint64_t update(const ptx_op *op, uint64_t old, uint64_t b, uint64_t c)
{
    bool less = op->type.kind == KIND_SIGNED ? (int64_t)old < (int64_t)b : old < b;
    switch (op->form->variant) {
    case ADD:
        return old + b;
    case AND:
        return old & b;
    case OR:
        return old | b;
    case XOR:
        return old ^ b;
    case EXCHANGE:
        return b;
    case COMPARE:
        return old == b ? c : old;
    case INCREMENT:
        return less ? old + 1 : 0;
    case DECREMENT:
        return old == 0 || old > b ? b : old - 1;
    case LEAST:
        return less ? old : b;
    default:
        return less ? b : old;
    }
}

static void run_atom(ptx_thread *t, const ptx_op *op)
{
    if (gives_way(t, op))
        return;
    ptx_space space = op->space ? op->space : space_of(t->r[op->s[0]] + op->offset);
    if (space > SPACE_SHARED)
        ptx_fault(t, PTX_INVALID_ADDRESS_SPACE, "uses an atomic on its own local memory");
    uint8_t *at = locate_operand(t, op, true);
    uint64_t old, value;
    do {
        old = load(at, element_bytes(op), true);
        value = op->type.kind >= KIND_REAL ? add_reals(op->type, space, old, t->r[op->s[1]])
                                           : update(op, ptx_extend(old, op->type),
                                                    ptx_source(t, op, 1), ptx_source(t, op, 2));
    } while (!swap(at, element_bytes(op), old, value));
    t->r[op->d[0]] = old;
}

static void run_cvta(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = t->r[op->s[0]] + ptx_window(op->space);
}

/* PTX leaves the result undefined outside the window. Here null becomes the window's first byte. */
static void run_cvta_to(ptx_thread *t, const ptx_op *op)
{
    uint64_t address = t->r[op->s[0]];
    t->r[op->d[0]] = address ? address - ptx_window(op->space) : 0;
}

static void run_isspacep(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = space_of(t->r[op->s[0]]) == op->space;
}

static void run_nothing(ptx_thread *t, const ptx_op *op)
{
    (void)t, (void)op;
}

#define DATA "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"
#define SPACES "global shared shared::cta local param param::entry param::func"
#define SCOPES " cta cluster gpu sys"
#define ACCESS SPACES SCOPES " v2 v4 v8 weak volatile relaxed cg cs"
#define ATOMIC "global shared shared::cta relaxed acquire release acq_rel noftz" SCOPES
#define ATOM(name, types, which)                                          \
    {"atom." name, types, ATOMIC, "das", run_atom, {.variant = (which)}}, \
    {                                                                     \
        "red." name, types, ATOMIC, "as", run_atom,                       \
        {                                                                 \
            .variant = (which)                                            \
        }                                                                 \
    }

const ptx_form ptx_memory_forms[] = {
    {"ld", DATA, ACCESS " const acquire nc ca lu cv", "da", run_ld, {0}},
    {"ldu", DATA, "global v2 v4", "da", run_ld, {0}},
    {"st", DATA, ACCESS " release wb wt", "as", run_st, {0}},
    ATOM("add", "u32 s32 u64 f16 f16x2 bf16 bf16x2 f32 f64", ADD),
    ATOM("and", "b32 b64", AND),
    ATOM("or", "b32 b64", OR),
    ATOM("xor", "b32 b64", XOR),
    ATOM("inc", "u32", INCREMENT),
    ATOM("dec", "u32", DECREMENT),
    ATOM("min", "u32 s32 u64 s64", LEAST),
    ATOM("max", "u32 s32 u64 s64", GREATEST),
    {"atom.exch", "b32 b64", ATOMIC, "das", run_atom, {.variant = EXCHANGE}},
    {"atom.cas", "b16 b32 b64", ATOMIC, "dass", run_atom, {.variant = COMPARE}},
    {"cvta", "u64", SPACES " const", "ds", run_cvta, {0}},
    {"cvta.to", "u64", SPACES " const", "ds", run_cvta_to, {0}},
    {"isspacep", "", SPACES, "ds", run_isspacep, {0}},
    {"fence", "", "sc acq_rel acquire release" SCOPES, "", run_nothing, {0}},
    {"membar", "", "cta gl sys", "", run_nothing, {0}},
    {"prefetch", "", "global local L1 L2", "a", run_nothing, {0}},
    {0},
};
