/* Has LLVM unroll the loops in which each lane walks along a row of its own, so that the
 * accesses of several trips make a bundle. */
#include "jit/ir/ir.h"
#include "jit/vectorise/advance.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"

enum { MAX_TRIPS = 4, MAX_INSTRUCTIONS = 100 };

static unsigned trips_to_unroll(const kiln_shapes *shapes, const kiln_loop *loop)
{
    unsigned trips = 1, size = 0;
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            if (block->loop != loop || ++size > MAX_INSTRUCTIONS ||
                (!kiln_is_plain_access(instruction) && kiln_shim_touches_memory(instruction)))
                return 1;
            if (block->waiting->len != loop->header->waiting->len ||
                !kiln_wants_bundle(shapes, instruction))
                continue;
            int64_t bytes = kiln_advance_of(shapes, loop, kiln_access_address(instruction));
            if (bytes > 0 && KILN_BUNDLE_BYTES % bytes == 0)
                trips = MAX(trips, MIN(KILN_BUNDLE_BYTES / bytes, MAX_TRIPS));
        }
    return trips;
}

static bool mark_loops(LLVMValueRef function, const kiln_vector_options *options)
{
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, options);
    bool any = false;
    for (unsigned i = 0; i < shapes.flow.loops->len; i++) {
        const kiln_loop *loop = shapes.flow.loops->pdata[i];
        unsigned trips = loop->divergent ? 1 : trips_to_unroll(&shapes, loop);
        kiln_shim_hint_loop(loop->latch->ref, "llvm.loop.unroll.count", trips);
        any |= trips > 1;
    }
    return any;
}

kiln_status kiln_vectorise_unroll_rows(kiln_unit *unit, LLVMValueRef function,
                                       const kiln_vector_options *options)
{
    if (!mark_loops(function, options))
        return KILN_OK;
    /* A remainder loop needs a latch that exits, which splitting edges took away. */
    return kiln_unit_run_on(
        unit, function,
        "simplifycfg,loop-unroll<runtime>,early-cse,simplifycfg," KILN_VECTORISE_PREPARATION);
}
