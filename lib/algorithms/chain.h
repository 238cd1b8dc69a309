/* An algorithm is a chain of ordinary commands, which the application sees as one. */
#ifndef KILN_LIB_ALGORITHMS_CHAIN_H
#define KILN_LIB_ALGORITHMS_CHAIN_H

#include "lib/queue.h"

typedef struct {
    kiln_queue *queue;
    const char *function; /* the public one, for messages */
    kiln_events after;    /* what the next step follows */
    kiln_event **event;   /* the application's */
    kiln_event *last, *next;
    kiln_submit_desc submit;
    void *scratch;
} kiln_chain;

typedef enum { KILN_MODULE_REDUCE, KILN_MODULE_SCAN, KILN_MODULE_SORT } kiln_own_module;

/* A kernel's name is its stem and then its type's suffix. */
typedef struct {
    kiln_own_module module;
    const char *stem;
    kiln_number_type type;
    size_t items, group; /* a group of 0 is left to the driver */
} kiln_step;

/* For one command, which must be submitted before this is called again. */
const kiln_submit_desc *kiln_chain_next(kiln_chain *chain);
kiln_status kiln_chain_launch(kiln_chain *chain, kiln_step step, const kiln_arg *args,
                              size_t count);
#define KILN_ARGS(...) \
    (const kiln_arg[]){__VA_ARGS__}, sizeof((kiln_arg[]){__VA_ARGS__}) / sizeof(kiln_arg)

/* The step of an algorithm that has nothing to do. */
kiln_status kiln_chain_skip(kiln_chain *chain);
/* Sets scratch to device memory that lasts until the steps are done. At most once. */
kiln_status kiln_chain_borrow(kiln_chain *chain, size_t bytes);
/* Ends a chain, whether or not all its steps were submitted. */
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
