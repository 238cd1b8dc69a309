/* What the algorithms' kernels and the code that launches them agree on.
 *
 * A scan or a sort cuts its array into blocks. On a CPU one work-item walks through a block. On a
 * GPU a group does, a tile at a time. Each kernel has the same parameters in both forms. */
#ifndef KILN_LIB_ALGORITHMS_KERNELS_SHAPE_H
#define KILN_LIB_ALGORITHMS_KERNELS_SHAPE_H

enum {
    KILN_TILE_GROUP = 256,
    KILN_TILE_SHARE = 8, /* the elements of each work-item */
    KILN_TILE = KILN_TILE_GROUP * KILN_TILE_SHARE,
    KILN_DIGIT_BITS = 8,
    KILN_DIGITS = 1 << KILN_DIGIT_BITS,
};

#endif
