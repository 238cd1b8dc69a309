/* A radix sort from the least digit up. The passes move the data to a spare array and back, and
 * there is an even number of them. */
#include "lib/algorithms/arrays.h"
#include "lib/algorithms/chain.h"
#include "lib/algorithms/kernels/shape.h"

typedef struct {
    void *keys, *values;
} side;

typedef struct {
    kiln_chain chain;
    kiln_sort_desc options;
    kiln_number_type type;
    size_t count;
    kiln_blocks blocks;
    size_t depth; /* of the trays; 0 for none */
    void *places, *totals;
    side spare, trays;
} sorter;

/* The bits to invert in a digit so that it sorts as unsigned: above, those for a negative key. */
static unsigned flips_for(const sorter *s, unsigned shift)
{
    const unsigned all = KILN_DIGITS - 1;
    bool is_signed = s->type != KILN_UINT32 && s->type != KILN_UINT64;
    bool has_sign = is_signed && shift + KILN_DIGIT_BITS == 8 * kiln_number_bytes(s->type);
    unsigned positive = has_sign ? KILN_DIGITS / 2 : 0;
    unsigned negative = kiln_number_is_real(s->type) ? all : positive;
    unsigned reverse = s->options.descending ? all : 0;
    return (negative ^ reverse) << KILN_DIGIT_BITS | (positive ^ reverse);
}

/* The widest word that the values can be moved in. */
static unsigned unit_for(const kiln_sort_desc *options)
{
    uintptr_t bits = (uintptr_t)options->values | options->value_bytes;
    return bits % 8 == 0 ? 8 : bits % 4 == 0 ? 4 : 1;
}

static kiln_status sort_by_digit(sorter *s, unsigned shift, side from, side to)
{
    unsigned flips = flips_for(s, shift), unit = unit_for(&s->options);
    size_t units = s->options.value_bytes / unit;
    kiln_step step = {KILN_MODULE_SORT, s->blocks.tiles ? "kiln_count_tiles" : "kiln_count_runs",
                      kiln_number_bytes(s->type) == 4 ? KILN_UINT32 : KILN_UINT64,
                      s->blocks.count * s->blocks.group, s->blocks.group};
    KILN_TRY(
        kiln_chain_launch(&s->chain, step,
                          KILN_ARGS(KILN_ARG(s->places), KILN_ARG(from.keys), KILN_ARG(s->count),
                                    KILN_ARG(s->blocks.length), KILN_ARG(shift), KILN_ARG(flips))));
    KILN_TRY(kiln_chain_scan(&s->chain, s->places, s->places, KILN_DIGITS * s->blocks.count,
                             KILN_UINT64, &(kiln_scan_desc){.exclusive = true}, s->totals));
    enum { TRAY_ARGS = 3 };
    const kiln_arg args[] = {
        KILN_ARG(s->places),        KILN_ARG(from.keys),     KILN_ARG(s->count),
        KILN_ARG(s->blocks.length), KILN_ARG(shift),         KILN_ARG(flips),
        KILN_ARG(to.keys),          KILN_ARG(to.values),     KILN_ARG(from.values),
        KILN_CONSTANT_ARG(units),   KILN_CONSTANT_ARG(unit), KILN_ARG(s->trays.keys),
        KILN_ARG(s->trays.values),  KILN_ARG(s->depth)};
    step.stem = s->blocks.tiles ? "kiln_move_tiles"
                : s->depth      ? "kiln_move_trays"
                                : "kiln_move_runs";
    return kiln_chain_launch(&s->chain, step, args,
                             sizeof args / sizeof *args - (s->depth ? 0 : TRAY_ARGS));
}

/* A block's trays fit a CPU's second cache. Their size is no power of two, so they spread over its
 * sets. They pay only if a block can fill them. */
static size_t tray_depth(const sorter *s)
{
    enum { TRAY_BYTES = 1024 + KILN_CACHE_LINE, LEAST_DEPTH = 8 };
    size_t depth = TRAY_BYTES / (kiln_number_bytes(s->type) + s->options.value_bytes);
    bool pays = depth >= LEAST_DEPTH && s->blocks.length >= depth * KILN_DIGITS;
    return pays && !s->blocks.tiles ? depth : 0;
}

static kiln_status borrow_parts(sorter *s)
{
    size_t key_bytes = kiln_number_bytes(s->type), value_bytes = s->options.value_bytes;
    size_t places = KILN_DIGITS * s->blocks.count;
    const struct {
        void **start;
        size_t bytes;
    } parts[] = {
        {&s->spare.keys, s->count * key_bytes},
        {&s->spare.values, s->count * value_bytes},
        {&s->trays.keys, places * s->depth * key_bytes},
        {&s->trays.values, places * s->depth * value_bytes},
        {&s->places, places * sizeof(uint64_t)},
        {&s->totals, kiln_blocks_for(s->chain.queue->device, places).count * sizeof(uint64_t)},
    };
    enum { PARTS = sizeof parts / sizeof *parts };
    size_t offsets[PARTS + 1] = {0};
    for (size_t i = 0; i < PARTS; i++)
        offsets[i + 1] = offsets[i] + kiln_round_up(parts[i].bytes, KILN_BLOCK_ALIGN);
    KILN_TRY(kiln_chain_borrow(&s->chain, offsets[PARTS]));
    for (size_t i = 0; i < PARTS; i++)
        *parts[i].start = (char *)s->chain.scratch + offsets[i];
    return KILN_OK;
}

static kiln_status check_arrays(const sorter *s, const void *keys)
{
    const char *function = s->chain.function;
    kiln_array key_array = kiln_array_of("keys", keys, s->count, s->type);
    KILN_TRY(kiln_array_check(function, s->chain.queue, key_array));
    if (s->options.values && !s->options.value_bytes)
        return kiln_invalid("%s: there are values, but value_bytes is 0; set it to the size of one",
                            function);
    if (!s->options.value_bytes)
        return KILN_OK;
    kiln_array values = {"values", s->options.values, s->count, s->options.value_bytes, 1};
    KILN_TRY(kiln_array_check(function, s->chain.queue, values));
    return kiln_arrays_check_apart(function, key_array, values);
}

static kiln_status sort(sorter *s, void *keys)
{
    KILN_TRY(check_arrays(s, keys));
    if (s->count <= 1)
        return kiln_chain_skip(&s->chain);
    s->blocks = kiln_blocks_for(s->chain.queue->device, s->count);
    s->depth = tray_depth(s);
    KILN_TRY(borrow_parts(s));
    const side sides[] = {{keys, s->options.values}, s->spare};
    for (unsigned pass = 0; pass < 8 * kiln_number_bytes(s->type) / KILN_DIGIT_BITS; pass++)
        KILN_TRY(sort_by_digit(s, pass * KILN_DIGIT_BITS, sides[pass % 2], sides[1 - pass % 2]));
    return KILN_OK;
}

static kiln_status sort_buffer(sorter *s, kiln_buffer *keys, kiln_buffer *values)
{
    if (s->options.values)
        return kiln_invalid("%s: desc's values must be NULL; give them as a buffer",
                            s->chain.function);
    void *address = NULL;
    KILN_TRY(kiln_chain_use_numbers(&s->chain, "keys", keys, s->type, KILN_ACCESS_INOUT, &address,
                                    &s->count));
    size_t bytes = 0;
    if (__builtin_mul_overflow(s->count, s->options.value_bytes, &bytes))
        bytes = SIZE_MAX;
    if (values)
        KILN_TRY(kiln_chain_use(&s->chain, "values", values, bytes, KILN_ACCESS_INOUT,
                                &s->options.values));
    return sort(s, address);
}

static kiln_status begin(sorter *s, kiln_queue *queue, const kiln_sort_desc *desc,
                         const char *function)
{
    KILN_TRY(kiln_queue_check(queue, function));
    KILN_TRY(kiln_desc_read(&s->options, sizeof s->options, desc, function));
    s->chain = (kiln_chain){queue, function, s->options.after, .event = s->options.event};
    return kiln_number_check(function, s->type, KILN_OP_ADD);
}

kiln_status kiln_sort(kiln_queue *queue, void *keys, size_t count, kiln_number_type type,
                      const kiln_sort_desc *desc)
{
    sorter s = {.type = type, .count = count};
    KILN_TRY(begin(&s, queue, desc, __func__));
    return kiln_chain_end(&s.chain, sort(&s, keys));
}

kiln_status kiln_buffer_sort(kiln_queue *queue, kiln_buffer *keys, kiln_buffer *values,
                             kiln_number_type type, const kiln_sort_desc *desc)
{
    sorter s = {.type = type};
    KILN_TRY(begin(&s, queue, desc, __func__));
    return kiln_chain_end(&s.chain, sort_buffer(&s, keys, values));
}
