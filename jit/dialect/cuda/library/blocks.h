/* The part of cuda.c for a thread's place, barriers and fences. */

#define AXIS(axis, d)                                                             \
    GIVES(uint32_t, "nvvm.read.ptx.sreg.tid." #axis, (void), kiln_local_id(d))    \
    GIVES(uint32_t, "nvvm.read.ptx.sreg.ntid." #axis, (void), kiln_local_size(d)) \
    GIVES(uint32_t, "nvvm.read.ptx.sreg.ctaid." #axis, (void), kiln_group_id(d))  \
    GIVES(uint32_t, "nvvm.read.ptx.sreg.nctaid." #axis, (void), kiln_group_count(d))
AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

enum { WARP = 32 };

static uint32_t linear_id(void)
{
    return (kiln_local_id(2) * kiln_local_size(1) + kiln_local_id(1)) * kiln_local_size(0) +
           kiln_local_id(0);
}

GIVES(uint32_t, "nvvm.read.ptx.sreg.warpsize", (void), WARP)
GIVES(uint32_t, "nvvm.read.ptx.sreg.laneid", (void), linear_id() % WARP)
GIVES(uint32_t, "nvvm.read.ptx.sreg.lanemask.eq", (void), 1U << linear_id() % WARP)
GIVES(uint32_t, "nvvm.read.ptx.sreg.lanemask.lt", (void), ~(~0U << linear_id() % WARP))
GIVES(uint32_t, "nvvm.read.ptx.sreg.lanemask.le", (void), ~(~1U << linear_id() % WARP))
GIVES(uint32_t, "nvvm.read.ptx.sreg.lanemask.gt", (void), ~1U << linear_id() % WARP)
GIVES(uint32_t, "nvvm.read.ptx.sreg.lanemask.ge", (void), ~0U << linear_id() % WARP)

/* Gives how many of the block's threads vote yes, or if not exact, whether any does. No thread has
 * a part of its own to play, as it would in kiln_group_reduce, since any may have returned. */
static uint32_t tally(bool vote, bool exact)
{
    typedef __attribute__((address_space(3))) uint32_t shared;
    __attribute__((loader_uninitialized)) static shared votes __asm__("kiln.group.votes");
    kiln_barrier();
    __scoped_atomic_store_n(&votes, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    kiln_barrier();
    if (vote && exact)
        __scoped_atomic_fetch_add(&votes, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    else if (vote)
        __scoped_atomic_store_n(&votes, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    kiln_barrier();
    return votes;
}

/* All of a block waits at these, so their numbers make no difference. */
#define NUMBER __attribute__((unused)) uint32_t number
GIVES(void, "nvvm.barrier.cta.sync.aligned.all", (NUMBER), kiln_barrier())
GIVES(void, "nvvm.barrier.cta.sync.all", (NUMBER), kiln_barrier())
GIVES(bool, "nvvm.barrier.cta.red.and.aligned.all", (NUMBER, bool vote), !tally(!vote, false))
GIVES(bool, "nvvm.barrier.cta.red.or.aligned.all", (NUMBER, bool vote), tally(vote, false))
GIVES(uint32_t, "nvvm.barrier.cta.red.popc.aligned.all", (NUMBER, bool vote), tally(vote, true))

GIVES(void, "nvvm.membar.cta", (void), kiln_atomic_fence(KILN_ORDER_SEQ_CST, KILN_SCOPE_GROUP))
GIVES(void, "nvvm.membar.gl", (void), kiln_atomic_fence(KILN_ORDER_SEQ_CST, KILN_SCOPE_DEVICE))
GIVES(void, "nvvm.membar.sys", (void), kiln_atomic_fence(KILN_ORDER_SEQ_CST, KILN_SCOPE_SYSTEM))
GIVES(void, "nvvm.nanosleep", (NUMBER), (void)0)

/* libdevice asks with this for subnormals to be flushed, and for other leave to be inexact. */
GIVES(int, "nvvm.reflect", (__attribute__((unused)) const char *question), 0)

_Noreturn void fail(const char *claim, const char *file, unsigned line,
                    const char *function) __asm__("__assert_fail");
GIVES(void, "assertfail",
      (const char *claim, const char *file, unsigned line, const char *function,
       __attribute__((unused)) size_t character_bytes),
      fail(claim, file, line, function))
