/* An interpreter for the machine code of gfx906 and gfx908. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_GFX9_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_GFX9_H

#include <hsa/hsa.h>

/* "Kernel Descriptor" in LLVM's AMDGPUUsage. */
typedef struct {
    uint32_t lds_bytes, private_bytes, kernarg_bytes, reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5], rsrc3, rsrc1, rsrc2;
    uint16_t properties, kernarg_preload;
    uint32_t reserved2;
} gfx_descriptor;

enum { GFX_WAVE32 = 1 << 10, GFX_USES_DYNAMIC_STACK = 1 << 11 };

/* ---- Code */

typedef struct gfx_code gfx_code;

/* Aborts on a valid instruction that the interpreter lacks. */
gfx_code *gfx_decode(const char *processor, const uint8_t *bytes, size_t size, uint64_t address);
void gfx_code_free(gfx_code *code); /* accepts NULL */

/* ---- Memory */

/* What is read ahead may go unused. Those from GFX_WRITE on change memory. */
typedef enum {
    GFX_READ,
    GFX_READ_AHEAD,
    GFX_WRITE,
    GFX_UPDATE,
    GFX_ADD_FLOAT,
    GFX_ACCESSES
} gfx_access;

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
} gfx_window;

typedef struct gfx_memory {
    /* Where a range's contents are, or NULL for a page fault. It may widen the answer to a window,
     * inside which the same kind of access need not ask again during this turn. */
    uint8_t *(*reach)(struct gfx_memory *memory, uint64_t address, size_t size, gfx_access how,
                      gfx_window *window);
} gfx_memory;

/* ---- Running. What the launch points to must outlast the grid. */

typedef struct {
    const char *kernel;
    const gfx_code *code;
    const gfx_descriptor *descriptor;
    const hsa_kernel_dispatch_packet_t *packet;
    uint64_t dispatch_id;
} gfx_launch;

typedef enum {
    GFX_RUNNING,
    GFX_FINISHED,
    GFX_PAGE_FAULT,
    GFX_BAD_ADDRESS,
    GFX_BAD_INSTRUCTION,
    GFX_TRAPPED
} gfx_outcome;

typedef struct gfx_grid gfx_grid;

gfx_grid *gfx_grid_create(const gfx_launch *launch);
/* One turn, of about a millisecond. */
gfx_outcome gfx_grid_run(gfx_grid *grid, gfx_memory *memory);
uint64_t gfx_grid_fault_address(const gfx_grid *grid);
void gfx_grid_free(gfx_grid *grid); /* accepts NULL */

#endif
