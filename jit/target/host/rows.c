/* Chooses the dimension along which vectors run, for a kernel that cannot see its group. It trades
 * places with dimension 0, here and in the driver.
 *
 *   before:  a[kiln_global_id(0) * n + kiln_global_id(1)]
 *   after:   a[kiln_global_id(1) * n + kiln_global_id(0)] */
#include "jit/explain/explain.h"
#include "jit/target/host/slopes.h"
#include "jit/target/host/tuning.h"
#include "jit/vectorise/rules.h"

#include <math.h>

/* How often, roughly, an item makes an access that would be a gather or a scatter. */
static double scattered_accesses(const kiln_host_kernel *k, const kiln_flow *flow,
                                 unsigned dimension)
{
    g_autoptr(GHashTable) slopes = kiln_find_slopes(k, flow, dimension);
    double total = 0;
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        KILN_EACH_INSTRUCTION (access, block->ref) {
            if (!kiln_is_plain_access(access))
                continue;
            double step = fabs(kiln_slope_of(slopes, kiln_access_address(access)).step);
            if (!(step <= 4 * (double)LLVMABISizeOfType(k->layout, kiln_access_type(access))))
                total += kiln_block_frequency(block);
        }
    return total;
}

static unsigned best_dimension(const kiln_host_kernel *k)
{
    uint32_t flags = k->unit->variant.flags;
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, k->item);
    /* The order that the launch gave is the likeliest to suit the cache, so it takes a clear win.
     */
    double least = flags & KILN_VARIANT_LONG_0 ? scattered_accesses(k, &flow, 0) / 2 : INFINITY;
    unsigned best = 0;
    for (unsigned d = 1; d < 3; d++) {
        double count =
            flags & KILN_VARIANT_LONG_0 << d ? scattered_accesses(k, &flow, d) : INFINITY;
        best = count < least ? d : best;
        least = fmin(least, count);
    }
    return best;
}

unsigned kiln_host_choose_rows(const kiln_host_kernel *k)
{
    bool has_choice = k->unit->variant.flags & (KILN_VARIANT_LONG_1 | KILN_VARIANT_LONG_2);
    unsigned best = has_choice ? best_dimension(k) : 0;
    if (best && k->unit->remarks)
        kiln_remark(k->unit, k->name,
                    "vectors lie along dimension %u, where more accesses are adjacent", best);
    KILN_EACH_INSTRUCTION_IN (call, k->item) {
        if (!best || !kiln_builtin_takes_dimension(kiln_builtin_called(call)))
            continue;
        unsigned d = kiln_builtin_dimension(call);
        if (d == 0 || d == best)
            LLVMSetOperand(call, 0, LLVMConstInt(k->i32, best - d, false));
    }
    return best;
}
