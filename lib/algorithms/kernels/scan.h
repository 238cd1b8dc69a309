/* A scan takes two launches. The first finds each block's total. In the second, each block starts
 * from the totals of those before it. The order of the additions depends only on the blocks. */

#if REAL
#define COMBINE(operation, a, b)                            \
    ((operation) == KILN_OP_ADD   ? (a) + (b)               \
     : (operation) == KILN_OP_MUL ? (a) * (b)               \
     : (operation) == KILN_OP_MIN ? ((b) < (a) ? (b) : (a)) \
                                  : ((b) > (a) ? (b) : (a)))
/* One long run of additions would lose too much as float. */
typedef double TYPED(running);
#else
#define COMBINE(operation, a, b)                                       \
    ((operation) == KILN_OP_ADD   ? (T)((uint64_t)(a) + (uint64_t)(b)) \
     : (operation) == KILN_OP_MUL ? (T)((uint64_t)(a) * (uint64_t)(b)) \
     : (operation) == KILN_OP_MIN ? ((b) < (a) ? (b) : (a))            \
     : (operation) == KILN_OP_MAX ? ((b) > (a) ? (b) : (a))            \
     : (operation) == KILN_OP_AND ? (a) & (b)                          \
     : (operation) == KILN_OP_OR  ? (a) | (b)                          \
                                  : (a) ^ (b))
typedef T TYPED(running);
#endif

/* ---- On a CPU */

KILN_KERNEL void TYPED(kiln_total_runs)(TYPED(running) * totals, const T *from, size_t count,
                                        size_t length, T identity, kiln_op operation)
{
    enum { CHAINS = 4 }; /* to hide the latency of an addition */
    block own = own_block(count, length);
    TYPED(running) chains[CHAINS] = {identity, identity, identity, identity}, total = identity;
    size_t i = own.first;
    for (; i + CHAINS <= own.end; i += CHAINS)
        for (unsigned k = 0; k < CHAINS; k++)
            chains[k] = COMBINE(operation, chains[k], from[i + k]);
    for (; i < own.end; i++)
        total = COMBINE(operation, total, from[i]);
    for (unsigned k = 0; k < CHAINS; k++)
        total = COMBINE(operation, total, chains[k]);
    totals[kiln_group_id(0)] = total;
}

KILN_KERNEL void TYPED(kiln_scan_runs)(T *to, const T *from, size_t count, size_t length,
                                       const TYPED(running) * totals, T identity, T initial,
                                       kiln_op operation, int exclusive)
{
    block own = own_block(count, length);
    TYPED(running) total = COMBINE(operation, identity, initial);
    for (size_t i = 0; i < kiln_group_id(0); i++)
        total = COMBINE(operation, total, totals[i]);
    for (size_t i = own.first; i < own.end; i++) {
        TYPED(running) next = COMBINE(operation, total, from[i]);
        to[i] = (T)(exclusive ? total : next);
        total = next;
    }
}

/* ---- On a GPU */

/* Gives the combination of the earlier work-items' values, and sets total to that of all. */
static T TYPED(scan_group)(T value, T *total, T identity, kiln_op operation)
{
    KILN_LOCAL T values[KILN_TILE_GROUP];
    unsigned me = kiln_local_id(0);
    values[me] = value;
    kiln_barrier();
    for (unsigned reach = 1; reach < KILN_TILE_GROUP; reach *= 2) {
        T earlier = me >= reach ? values[me - reach] : identity;
        kiln_barrier();
        values[me] = value = COMBINE(operation, earlier, value);
        kiln_barrier();
    }
    T before = me ? values[me - 1] : identity;
    *total = values[KILN_TILE_GROUP - 1];
    kiln_barrier();
    return before;
}

static T TYPED(total_of)(const T *from, block span, T identity, kiln_op operation)
{
    T total = identity;
    for (size_t i = span.first + kiln_local_id(0); i < span.end; i += KILN_TILE_GROUP)
        total = COMBINE(operation, total, from[i]);
    TYPED(scan_group)(total, &total, identity, operation);
    return total;
}

KILN_KERNEL void TYPED(kiln_total_tiles)(T *totals, const T *from, size_t count, size_t length,
                                         T identity, kiln_op operation)
{
    T total = TYPED(total_of)(from, own_block(count, length), identity, operation);
    if (kiln_local_id(0) == 0)
        totals[kiln_group_id(0)] = total;
}

KILN_KERNEL void TYPED(kiln_scan_tiles)(T *to, const T *from, size_t count, size_t length,
                                        const T *totals, T identity, T initial, kiln_op operation,
                                        int exclusive)
{
    KILN_LOCAL T tile[KILN_TILE + KILN_TILE / 32];
    unsigned me = kiln_local_id(0), mine = me * KILN_TILE_SHARE;
    block own = own_block(count, length);
    T carried = TYPED(total_of)(totals, (block){0, kiln_group_id(0)}, identity, operation);
    carried = COMBINE(operation, carried, initial);

    for (size_t first = own.first; first < own.end; first += KILN_TILE) {
        for (unsigned i = me; i < KILN_TILE; i += KILN_TILE_GROUP)
            tile[padded(i)] = first + i < own.end ? from[first + i] : identity;
        kiln_barrier();
        T total = identity, whole;
        for (unsigned i = mine; i < mine + KILN_TILE_SHARE; i++)
            total = COMBINE(operation, total, tile[padded(i)]);
        total = TYPED(scan_group)(total, &whole, identity, operation);
        for (unsigned i = mine; i < mine + KILN_TILE_SHARE; i++) {
            T next = COMBINE(operation, total, tile[padded(i)]);
            tile[padded(i)] = COMBINE(operation, carried, exclusive ? total : next);
            total = next;
        }
        kiln_barrier();
        for (unsigned i = me; i < KILN_TILE && first + i < own.end; i += KILN_TILE_GROUP)
            to[first + i] = tile[padded(i)];
        carried = COMBINE(operation, carried, whole);
    }
}

#undef COMBINE
#undef T
#undef SUFFIX
