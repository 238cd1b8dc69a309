/* An algorithm is a chain of ordinary commands, which the application sees as one. All are built
 * before any is submitted, so a call that fails has run nothing. */
#ifndef KILN_LIB_ALGORITHMS_CHAIN_H
#define KILN_LIB_ALGORITHMS_CHAIN_H

#include "lib/buffer/access.h"

enum { KILN_CHAIN_STEPS = 32 }; /* the eight passes of a sort take four each */

typedef struct {
    kiln_queue *queue;
    const char *function; /* the public one, for messages */
    kiln_events after;    /* the application's, as is the next */
    kiln_event **event;
    kiln_accesses accesses;
    void *scratch;
    kiln_event *frees_scratch;
    size_t count;
    kiln_event *steps[KILN_CHAIN_STEPS];
} kiln_chain;

typedef enum { KILN_MODULE_REDUCE, KILN_MODULE_SCAN, KILN_MODULE_SORT } kiln_own_module;

/* A kernel's name is its stem and then its type's suffix. */
typedef struct {
    kiln_own_module module;
    const char *stem;
    kiln_number_type type;
    size_t items, group; /* a group of 0 is left to the driver */
} kiln_step;

/* Makes the chain use the first bytes of a buffer, and gives their address. */
kiln_status kiln_chain_use(kiln_chain *chain, const char *name, kiln_buffer *buffer, size_t bytes,
                           kiln_access_mode mode, void **address);
/* The same for all of one, which must hold a whole number of these. */
kiln_status kiln_chain_use_numbers(kiln_chain *chain, const char *name, kiln_buffer *buffer,
                                   kiln_number_type type, kiln_access_mode mode, void **address,
                                   size_t *count);

kiln_status kiln_chain_copy(kiln_chain *chain, void *to, const void *from, size_t bytes);
kiln_status kiln_chain_fill(kiln_chain *chain, void *to, kiln_arg pattern, size_t count);
kiln_status kiln_chain_launch(kiln_chain *chain, kiln_step step, const kiln_arg *args,
                              size_t count);
#define KILN_ARGS(...) \
    (const kiln_arg[]){__VA_ARGS__}, sizeof((kiln_arg[]){__VA_ARGS__}) / sizeof(kiln_arg)

/* The step of an algorithm that has nothing to do. */
kiln_status kiln_chain_skip(kiln_chain *chain);
/* Sets scratch to device memory that lasts until the steps are done. At most once. */
kiln_status kiln_chain_borrow(kiln_chain *chain, size_t bytes);
/* Submits the steps, or drops them if status is a failure. */
kiln_status kiln_chain_end(kiln_chain *chain, kiln_status status);

/* How an array is cut up (kernels/shape.h). */
typedef struct {
    bool tiles;
    size_t count, length; /* of the blocks */
    size_t group;
} kiln_blocks;

kiln_blocks kiln_blocks_for(const kiln_device *device, size_t count);

/* scan.c. totals has room for one 8-byte value for each block. */
kiln_status kiln_chain_scan(kiln_chain *chain, void *to, const void *from, size_t count,
                            kiln_number_type type, const kiln_scan_desc *options, void *totals);

#endif
