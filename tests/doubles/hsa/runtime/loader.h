/* Puts a code object into a card's memory. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_LOADER_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_LOADER_H

#include "tests/doubles/hsa/gfx9/gfx9.h"
#include "tests/doubles/hsa/runtime/metadata.h"
#include "tests/doubles/hsa/runtime/pools.h"

typedef struct {
    char *name;
    uint64_t address, size;
    struct loaded_object *object;
    bool is_kernel;
    gfx_descriptor descriptor;
    kernel_metadata metadata;
} loaded_symbol;

typedef struct loaded_object {
    const fake_agent *card;
    fake_block *image;
    gfx_code *code; /* NULL for a card that the interpreter cannot run */
    GArray *symbols;

    bool is_frozen;
    unsigned pending_dispatches;
} loaded_object;

hsa_status_t loader_load(const fake_agent *card, const void *file, size_t size,
                         loaded_object **loaded);
void loader_unload(loaded_object *object);

#endif
