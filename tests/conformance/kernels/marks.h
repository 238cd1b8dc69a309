#ifndef KILN_TESTS_CONFORMANCE_KERNELS_MARKS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_MARKS_H

#include <stdbool.h>
#include <stdint.h>

/* Within each group, numbers[i] becomes its mirror image's number, plus that one's low byte times
 * 1000. The two blocks are local memory, of a byte and a number for each work-item. */
void mirror_groups(uint32_t *numbers, uint8_t *bytes, uint32_t *words);

enum { TAPS = 5 };

typedef struct {
    uint32_t taps[TAPS];
} filter;

/* It has padding and a pointer, which are not compiled in. */
typedef struct {
    uint8_t shift;
    const uint32_t *cells;
    uint64_t bias;
} source;

typedef struct {
    double scale;
    int32_t offset;
} pair;

/* out[i] = (from.cells[i] << from.shift) + from.bias + f.taps[i % count] + (negate ? -1 : 1) *
 * (p.scale * i + p.offset). All but the first are constants. */
void mix_constants(int64_t *out, uint32_t count, bool negate, filter f, source from, pair p);

#endif
