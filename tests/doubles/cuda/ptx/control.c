/* Branches, calls, the stack, and the special registers. */
#include "tests/doubles/cuda/ptx/thread.h"

enum { MAX_CALL_DEPTH = 1024 };

/* Gives the start of the new bytes. */
static uint32_t grow_local(ptx_thread *t, uint64_t bytes, uint32_t alignment)
{
    GByteArray *local = t->stack.local;
    uint32_t start = (local->len + alignment - 1) & -alignment;
    if (start + bytes > MAX_LOCAL_BYTES)
        ptx_fault(t, PTX_STACK_OVERFLOW, "needs over %d bytes of local memory", MAX_LOCAL_BYTES);
    if (bytes) {
        g_byte_array_set_size(local, start + bytes);
        fake_poison(local->data + start, bytes);
    }
    return start;
}

static void enter_top_frame(ptx_thread *t)
{
    const ptx_frame *frame = ptx_top_frame(t);
    t->r = &g_array_index(t->stack.slots, uint64_t, frame->first_slot);
    t->code = &g_array_index(frame->function->code, ptx_op, 0);
}

void ptx_push_frame(ptx_thread *t, const ptx_function *function, const ptx_op *call)
{
    if (t->stack.frames->len == MAX_CALL_DEPTH)
        ptx_fault(t, PTX_STACK_OVERFLOW, "is %d calls deep", MAX_CALL_DEPTH);
    ptx_frame frame = {function, call, t->stack.slots->len, 0, t->stack.local->len};
    frame.local_start = grow_local(t, function->frame_bytes, function->frame_alignment);
    g_array_append_val(t->stack.frames, frame);
    g_array_append_vals(t->stack.slots, function->slots->data, function->slots->len);
    enter_top_frame(t);
    t->next = t->code;
}

/* The call's result, and after it the arguments. */
static const ptx_span *variables_of(const ptx_frame *caller, const ptx_op *call)
{
    return &g_array_index(caller->function->arguments, ptx_span, call->offset);
}

static void pass(ptx_thread *t, const ptx_frame *to, ptx_span target, const ptx_frame *from,
                 ptx_span source)
{
    if (target.bytes != source.bytes)
        ptx_fault(t, PTX_INVALID_PC, "makes a call that does not match the function");
    if (source.bytes)
        memcpy(ptx_frame_bytes(t, to, target), ptx_frame_bytes(t, from, source), source.bytes);
}

void ptx_call(ptx_thread *t, const ptx_op *op)
{
    const GPtrArray *functions = t->grid->launch->module->functions;
    uint64_t index = t->r[op->s[0]] - ptx_function_address(0);
    const ptx_function *callee = index < functions->len ? functions->pdata[index] : NULL;
    if (!callee || callee->is_kernel || callee->kernel.parameters->len != op->s[1])
        ptx_fault(t, PTX_INVALID_PC, "calls 0x%" PRIx64 ", which is no such function",
                  t->r[op->s[0]]);
    ptx_push_frame(t, callee, op);
    const ptx_frame *frame = ptx_top_frame(t), *caller = frame - 1;
    for (unsigned i = 0; i < op->s[1]; i++)
        pass(t, frame, g_array_index(callee->kernel.parameters, ptx_span, i), caller,
             variables_of(caller, op)[1 + i]);
}

static void run_exit(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    t->state = THREAD_EXITED;
}

void ptx_return(ptx_thread *t, const ptx_op *op)
{
    const ptx_frame *frame = ptx_top_frame(t);
    if (!frame->call) {
        run_exit(t, op);
        return;
    }
    const ptx_frame *caller = frame - 1;
    pass(t, caller, *variables_of(caller, frame->call), frame, frame->function->result);
    t->next = frame->call + 1;
    g_byte_array_set_size(t->stack.local, frame->callers_local_end);
    g_array_set_size(t->stack.slots, frame->first_slot);
    g_array_set_size(t->stack.frames, t->stack.frames->len - 1);
    enter_top_frame(t);
}

static void run_bra(ptx_thread *t, const ptx_op *op)
{
    t->next = t->code + op->offset;
}

static void run_brx(ptx_thread *t, const ptx_op *op)
{
    const uint32_t *table =
        &g_array_index(ptx_top_frame(t)->function->targets, uint32_t, op->offset);
    uint32_t index = t->r[op->s[0]];
    if (index >= table[0])
        ptx_fault(t, PTX_INVALID_PC, "takes branch %u of a table of %u", index, table[0]);
    t->next = t->code + table[1 + index];
}

static void run_trap(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    ptx_fault(t, PTX_TRAP, "traps");
}

static void run_nanosleep(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    t->state = THREAD_READY;
}

static void run_alloca(ptx_thread *t, const ptx_op *op)
{
    uint32_t alignment = MAX(t->r[op->s[1]], 8);
    t->r[op->d[0]] = LOCAL_START + grow_local(t, MIN(t->r[op->s[0]], UINT32_MAX), alignment);
}

static void run_stacksave(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = LOCAL_START + t->stack.local->len;
}

static void run_stackrestore(ptx_thread *t, const ptx_op *op)
{
    uint32_t end = t->r[op->s[0]] - LOCAL_START;
    if (end > t->stack.local->len)
        ptx_fault(t, PTX_STACK_OVERFLOW, "restores a stack pointer that it never saved");
    g_byte_array_set_size(t->stack.local, end);
}

void ptx_read_frame_address(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = LOCAL_START + ptx_top_frame(t)->local_start + op->offset;
}

void ptx_read_negated(ptx_thread *t, const ptx_op *op)
{
    t->r[op->d[0]] = ~t->r[op->offset];
}

#define BLOCK t->grid->launch->block
#define LANE (UINT64_C(1) << t->index % WARP)
#define NANOSECONDS (g_get_monotonic_time() * 1000)
#define SPECIALS(X)                                          \
    X(TID_X, "%tid.x", t->index % BLOCK[0])                  \
    X(TID_Y, "%tid.y", t->index / BLOCK[0] % BLOCK[1])       \
    X(TID_Z, "%tid.z", t->index / BLOCK[0] / BLOCK[1])       \
    X(NTID_X, "%ntid.x", BLOCK[0])                           \
    X(NTID_Y, "%ntid.y", BLOCK[1])                           \
    X(NTID_Z, "%ntid.z", BLOCK[2])                           \
    X(CTAID_X, "%ctaid.x", t->grid->block_id[0])             \
    X(CTAID_Y, "%ctaid.y", t->grid->block_id[1])             \
    X(CTAID_Z, "%ctaid.z", t->grid->block_id[2])             \
    X(NCTAID_X, "%nctaid.x", t->grid->launch->grid[0])       \
    X(NCTAID_Y, "%nctaid.y", t->grid->launch->grid[1])       \
    X(NCTAID_Z, "%nctaid.z", t->grid->launch->grid[2])       \
    X(LANEID, "%laneid", t->index % WARP)                    \
    X(WARPID, "%warpid", t->index / WARP)                    \
    X(WARP_SZ, "WARP_SZ", WARP)                              \
    X(LANEMASK_EQ, "%lanemask_eq", LANE)                     \
    X(LANEMASK_LT, "%lanemask_lt", LANE - 1)                 \
    X(LANEMASK_LE, "%lanemask_le", 2 * LANE - 1)             \
    X(LANEMASK_GT, "%lanemask_gt", -2 * LANE)                \
    X(LANEMASK_GE, "%lanemask_ge", -LANE)                    \
    X(SMID, "%smid", 0)                                      \
    X(CLOCK, "%clock", (uint32_t)NANOSECONDS)                \
    X(CLOCK64, "%clock64", NANOSECONDS)                      \
    X(GLOBALTIMER, "%globaltimer", g_get_real_time() * 1000) \
    X(DYNAMIC_SMEM, "%dynamic_smem_size", t->grid->launch->dynamic_shared_bytes)
#define AS_ID(id, name, value) id,
#define AS_NAME(id, name, value) name,
#define AS_CASE(id, name, value)  \
    case id:                      \
        t->r[op->d[0]] = (value); \
        break;

enum { SPECIALS(AS_ID) };

int ptx_find_special(const char *name)
{
    static const char *const names[] = {SPECIALS(AS_NAME)};
    if (g_ascii_isdigit(name[MAX(strlen(name), 1) - 1]) && name[1] != 'c')
        return -1; /* the common case: a numbered register */
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]))
            return (int)i;
    return -1;
}

void ptx_read_special(ptx_thread *t, const ptx_op *op)
{
    switch (op->offset) {
        SPECIALS(AS_CASE)
    default:
        g_assert_not_reached();
    }
}

const ptx_form ptx_control_forms[] = {
    {"bra", "", "uni", "l", run_bra, {0}},
    {"brx.idx", "", "uni", "st", run_brx, {0}},
    {"ret", "", "uni", "", ptx_return, {0}},
    {"exit", "", "", "", run_exit, {0}},
    {"trap", "", "", "", run_trap, {0}},
    {"nanosleep", "u32", "", "s", run_nanosleep, {0}},
    {"alloca", "u64", "", "ds?s", run_alloca, {0}},
    {"stacksave", "u64", "", "d", run_stacksave, {0}},
    {"stackrestore", "u64", "", "s", run_stackrestore, {0}},
    {0},
};
