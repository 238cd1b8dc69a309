/* What a code object's MessagePack note says about how a kernel may be launched. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_METADATA_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_METADATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t max_group_items, required_group[3], needs_whole_groups, kernarg_alignment;
} kernel_metadata;

/* False if the note is damaged or lacks the descriptor's symbol. */
bool metadata_find_kernel(const uint8_t *note, size_t size, const char *symbol,
                          kernel_metadata *found);

#endif
