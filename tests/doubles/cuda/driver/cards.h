/* The cards that the driver poses as. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_CARDS_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_CARDS_H

#include "tests/doubles/cuda/driver/system.h"

enum {
    MAX_CARDS = 16,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_Z = 64,
    DEFAULT_SHARED_BYTES = 48 * 1024,
};

typedef struct context context;

typedef struct {
    CUdevice ordinal;
    unsigned place;   /* in FAKE_GPU_CUDA */
    unsigned version; /* 86 for sm_86 */
    unsigned max_grid[3], max_shared_bytes;
    size_t total_bytes, used_bytes;
    context *primary;
} card;

/* Reads the settings, and gives the number of visible cards. */
unsigned cards_find(void);
CUresult card_of(CUdevice ordinal, card **out);
bool card_reaches(const card *from, const card *to);
/* FAKE_GPU_MANAGED. */
unsigned card_managed_level(const card *gpu);

#endif
