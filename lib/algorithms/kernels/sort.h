/* The kernels of sort.c, for keys whose bits are a T. */

/* flips has the bits to invert in the digit: above, those for a key whose top bit is set. */
static unsigned TYPED(digit)(T key, unsigned shift, unsigned flips)
{
    unsigned flip = key >> (8 * sizeof key - 1) ? flips >> KILN_DIGIT_BITS : flips;
    return ((unsigned)(key >> shift) ^ flip) % KILN_DIGITS;
}

/* ---- On a CPU */

KILN_KERNEL void TYPED(kiln_count_runs)(uint64_t *places, const T *keys, size_t count,
                                        size_t length, unsigned shift, unsigned flips)
{
    /* With several tables, a row of equal digits need not wait for one counter. */
    enum { TABLES = 4 };
    KILN_LOCAL uint64_t counts[TABLES][KILN_DIGITS + 8];
    for (unsigned digit = 0; digit < KILN_DIGITS; digit++)
        for (unsigned k = 0; k < TABLES; k++)
            counts[k][digit] = 0;
    block own = own_block(count, length);
    size_t i = own.first;
    for (; i + TABLES <= own.end; i += TABLES)
        for (unsigned k = 0; k < TABLES; k++)
            counts[k][TYPED(digit)(keys[i + k], shift, flips)]++;
    for (; i < own.end; i++)
        counts[0][TYPED(digit)(keys[i], shift, flips)]++;
    for (unsigned digit = 0; digit < KILN_DIGITS; digit++) {
        uint64_t sum = 0;
        for (unsigned k = 0; k < TABLES; k++)
            sum += counts[k][digit];
        places[table_index(digit)] = sum;
    }
}

KILN_KERNEL void TYPED(kiln_move_runs)(const uint64_t *places, const T *keys, size_t count,
                                       size_t length, unsigned shift, unsigned flips, T *to,
                                       void *values_to, const void *values, size_t units,
                                       unsigned unit)
{
    KILN_LOCAL uint64_t next[KILN_DIGITS];
    for (unsigned digit = 0; digit < KILN_DIGITS; digit++)
        next[digit] = places[table_index(digit)];
    block own = own_block(count, length);
    for (size_t i = own.first; i < own.end; i++) {
        T key = keys[i];
        size_t place = next[TYPED(digit)(key, shift, flips)]++;
        to[place] = key;
        move_value(values_to, place, values, i, units, unit);
    }
}

/* Writing to all the places at once misses the caches at every turn. So keys wait in a tray for
 * their digit, which holds `depth` of them, and leave it together. */
KILN_KERNEL void TYPED(kiln_move_trays)(const uint64_t *places, const T *keys, size_t count,
                                        size_t length, unsigned shift, unsigned flips, T *to,
                                        char *values_to, const void *values, size_t units,
                                        unsigned unit, T *trays, char *value_trays, size_t depth)
{
    KILN_LOCAL uint64_t next[KILN_DIGITS];
    KILN_LOCAL uint32_t waiting[KILN_DIGITS];
    for (unsigned digit = 0; digit < KILN_DIGITS; digit++) {
        next[digit] = places[table_index(digit)];
        waiting[digit] = 0;
    }
    size_t bytes = units * unit;
    trays += kiln_group_id(0) * KILN_DIGITS * depth;
    value_trays += kiln_group_id(0) * KILN_DIGITS * depth * bytes;

    block own = own_block(count, length);
    for (size_t i = own.first; i < own.end; i++) {
        T key = keys[i];
        size_t digit = TYPED(digit)(key, shift, flips), tray = digit * depth, used = waiting[digit];
        trays[tray + used] = key;
        move_value(value_trays, tray + used, values, i, units, unit);
        waiting[digit] = ++used;
        if (used < depth)
            continue;
        move_run(to, next[digit], trays, tray, depth, sizeof key);
        move_run(values_to, next[digit], value_trays, tray, depth, bytes);
        next[digit] += depth;
        waiting[digit] = 0;
    }
    for (unsigned digit = 0; digit < KILN_DIGITS; digit++) {
        move_run(to, next[digit], trays, digit * depth, waiting[digit], sizeof *keys);
        move_run(values_to, next[digit], value_trays, digit * depth, waiting[digit], bytes);
    }
}

/* ---- On a GPU, where the group has a work-item for each digit */

KILN_KERNEL void TYPED(kiln_count_tiles)(uint64_t *places, const T *keys, size_t count,
                                         size_t length, unsigned shift, unsigned flips)
{
    KILN_LOCAL unsigned counts[KILN_DIGITS];
    unsigned me = kiln_local_id(0);
    counts[me] = 0;
    kiln_barrier();
    block own = own_block(count, length);
    for (size_t i = own.first + me; i < own.end; i += KILN_TILE_GROUP)
        kiln_atomic_add(&counts[TYPED(digit)(keys[i], shift, flips)], 1);
    kiln_barrier();
    places[table_index(me)] = counts[me];
}

/* A tile is put in order first, so that neighbours write to neighbouring places. */
KILN_KERNEL void TYPED(kiln_move_tiles)(const uint64_t *places, const T *keys, size_t count,
                                        size_t length, unsigned shift, unsigned flips, T *to,
                                        void *values_to, const void *values, size_t units,
                                        unsigned unit)
{
    KILN_LOCAL uint32_t entries[KILN_TILE + KILN_TILE / 32];
    KILN_LOCAL uint64_t next[KILN_DIGITS];
    unsigned me = kiln_local_id(0);
    next[me] = places[table_index(me)];
    block own = own_block(count, length);
    for (size_t first = own.first; first < own.end; first += KILN_TILE) {
        unsigned used = own.end - first < KILN_TILE ? own.end - first : KILN_TILE;
        for (unsigned i = me; i < KILN_TILE; i += KILN_TILE_GROUP) {
            unsigned digit =
                i < used ? TYPED(digit)(keys[first + i], shift, flips) : KILN_DIGITS - 1;
            entries[padded(i)] = digit << INDEX_BITS | i;
        }
        kiln_barrier();
        for (unsigned half = 0; half < KILN_DIGIT_BITS; half += HALF_BITS)
            order_by_half(entries, INDEX_BITS + half);

        /* For a while, next is relative to the tile: a digit's first entry sets it back. */
        for (unsigned i = me; i < used; i += KILN_TILE_GROUP)
            if (i == 0 || digit_at(entries, i - 1) != digit_at(entries, i))
                next[digit_at(entries, i)] -= i;
        kiln_barrier();
        for (unsigned i = me; i < used; i += KILN_TILE_GROUP) {
            size_t index = first + (uint16_t)entries[padded(i)];
            size_t place = next[digit_at(entries, i)] + i;
            to[place] = keys[index];
            move_value(values_to, place, values, index, units, unit);
        }
        kiln_barrier();
        for (unsigned i = me; i < used; i += KILN_TILE_GROUP)
            if (i + 1 == used || digit_at(entries, i + 1) != digit_at(entries, i))
                next[digit_at(entries, i)] += i + 1;
        kiln_barrier();
    }
}

#undef T
#undef SUFFIX
