/* A running thread, as the instructions see it. */
#ifndef KILN_TESTS_DOUBLES_CUDA_PTX_THREAD_H
#define KILN_TESTS_DOUBLES_CUDA_PTX_THREAD_H

#include "tests/doubles/common/report.h"
#include "tests/doubles/cuda/ptx/code.h"

#include <inttypes.h>
#include <setjmp.h>
#include <string.h>

enum { WARP = 32, RECENT_BLOCKS = 16 };

typedef enum {
    THREAD_NEW,
    THREAD_READY,
    THREAD_RUNNING,
    THREAD_AT_BARRIER,
    THREAD_AT_WARP_OP,
    THREAD_EXITED,
} ptx_thread_state;

typedef struct {
    const ptx_launch *launch;
    uint32_t block_id[3];
    ptx_thread *threads; /* of the block that is running */
    uint32_t thread_count;
    uint8_t **shared;                  /* for each variable of the module; NULL if unused */
    fake_block *recent[RECENT_BLOCKS]; /* held until they make room for others */
    unsigned polls;
    ptx_outcome outcome;
    jmp_buf on_fault;
} ptx_grid;

typedef struct {
    const ptx_function *function;
    const ptx_op *call; /* in the frame before */
    size_t first_slot;
    uint32_t local_start, callers_local_end;
} ptx_frame;

typedef struct {
    GArray *frames, *slots;
    GByteArray *local;
} ptx_stack;

struct ptx_thread {
    uint64_t *r;
    const ptx_op *next, *code;
    ptx_thread_state state;
    bool carry;
    uint32_t index;
    uint32_t lanes;   /* that it waits for, at a warp's operation */
    uint64_t offered; /* to those lanes */
    ptx_grid *grid;
    ptx_stack stack;
};

static inline ptx_frame *ptx_top_frame(const ptx_thread *t)
{
    return &g_array_index(t->stack.frames, ptx_frame, t->stack.frames->len - 1);
}

static inline uint8_t *ptx_frame_bytes(const ptx_thread *t, const ptx_frame *frame, ptx_span span)
{
    return t->stack.local->data + frame->local_start + span.offset;
}

void ptx_push_frame(ptx_thread *t, const ptx_function *function, const ptx_op *call);

/* Ends the launch. */
__attribute__((format(printf, 3, 4))) _Noreturn void ptx_fault(ptx_thread *t, ptx_outcome outcome,
                                                               const char *format, ...);

/* Where an access lands. It faults unless it is in bounds and aligned to its size. */
uint8_t *ptx_locate(ptx_thread *t, ptx_space space, uint64_t address, unsigned bytes, bool writes);

/* Each lets go the threads that have all that they wait for, and says whether there were any. */
bool ptx_release_warps(ptx_grid *grid);
bool ptx_release_barrier(ptx_grid *grid);

/* ---- Values */

static inline uint64_t ptx_unsigned(uint64_t value, unsigned bits)
{
    return value << (64 - bits) >> (64 - bits);
}

static inline int64_t ptx_signed(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t ptx_extend(uint64_t value, ptx_type type)
{
    return type.kind == KIND_SIGNED ? (uint64_t)ptx_signed(value, type.bits)
                                    : ptx_unsigned(value, type.bits);
}

static inline uint64_t ptx_source(const ptx_thread *t, const ptx_op *op, unsigned i)
{
    return ptx_extend(t->r[op->s[i]], op->source_type);
}

/* A double holds every real type exactly. `flush` is for .ftz. */
double ptx_unpack(uint64_t bits, ptx_type type, bool flush);
/* Rounds as the host is set to, and applies .ftz, .sat and .relu. */
uint64_t ptx_pack(double value, ptx_type type, unsigned flags);
/* Sets the host's rounding; set it back to the nearest afterwards. */
void ptx_set_rounding(ptx_rounding rounding);
/* Applies the form's function to each lane. */
ptx_action ptx_run_real;

#endif
