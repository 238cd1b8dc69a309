/* Loads, stores and atomics: memory.c runs them, and memory_forms.c decodes them. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_MEMORY_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_MEMORY_H

#include "tests/doubles/hsa/gfx9/wave.h"

typedef enum { SPACE_GLOBAL, SPACE_FLAT, SPACE_BUFFER, SPACE_LDS } address_space;

typedef enum {
    UPDATE_SWAP,
    UPDATE_COMPARE_SWAP,  /* with the new value first */
    UPDATE_COMPARE_STORE, /* with the expected value first */
    UPDATE_ADD,
    UPDATE_SUBTRACT,
    UPDATE_SUBTRACT_FROM,
    UPDATE_INCREMENT,
    UPDATE_DECREMENT,
    UPDATE_AND,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_MASK_OR,
    UPDATE_MIN_SIGNED,
    UPDATE_MAX_SIGNED,
    UPDATE_MIN_UNSIGNED,
    UPDATE_MAX_UNSIGNED,
    UPDATE_MIN_FLOAT,
    UPDATE_MAX_FLOAT,
    UPDATE_ADD_FLOAT,
    UPDATE_ADD_HALVES,
} update_kind;

void run_scalar_load(gfx_wave *wave, const instruction *at);
void run_load(gfx_wave *wave, const instruction *at);
void run_store(gfx_wave *wave, const instruction *at);
void run_update(gfx_wave *wave, const instruction *at);

/* These use the LDS's wiring, and none of its memory. */
void run_pull(gfx_wave *wave, const instruction *at);
void run_push(gfx_wave *wave, const instruction *at);
void run_swizzle(gfx_wave *wave, const instruction *at);

#endif
