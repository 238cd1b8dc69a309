/* The two things that the runtime asks of the compiler, and their results. */
#ifndef KILN_COMMON_JOB_H
#define KILN_COMMON_JOB_H

#include "common/bytes.h"
#include "common/kernel_info.h"

#include <kiln.h>

/* ---- Prepare: IR or source in any dialect becomes checked IR in normal form (docs/ir.md). */

typedef struct {
    const char *name;
    kiln_bytes ir;
} kiln_part;

typedef struct {
    const char *name; /* for messages */
    kiln_language language;
    kiln_bytes code;
    const kiln_part *parts; /* to link, in place of code */
    uint32_t part_count;
    bool partial;               /* the result is only a part to link, with no kernels described */
    const char *const *options; /* clang's, one argument each */
    uint32_t option_count;
    const char *directory; /* where relative paths in the options and the source start */
    const char *dump_dir;  /* or NULL */
} kiln_prepare_job;

typedef struct {
    kiln_bytes bitcode;
    kiln_kernel_info *kernels;
    uint32_t kernel_count;
    char **includes; /* absolute paths of the files that the source read */
    uint32_t include_count;
} kiln_prepared;

/* ---- Compile: prepared IR becomes code for one architecture. */

enum {
    KILN_VARIANT_SMALL_RANGE = 1 << 0,  /* no global size exceeds KILN_SMALL_RANGE */
    KILN_VARIANT_ASSEMBLY = 1 << 1,     /* text to read, in place of code to load */
    KILN_VARIANT_ONE_GRID = 1 << 2,     /* GPU: the range is not split (gpu_abi.h) */
    KILN_VARIANT_EXACT_GROUPS = 1 << 3, /* GPU: the local size divides the range */
    KILN_VARIANT_DISJOINT = 1 << 4,     /* CPU: no two pointer arguments share an allocation */
    KILN_VARIANT_STREAMING = 1 << 5,    /* CPU: and together those outgrow the cache */
    KILN_VARIANT_PADDED_RANGE = 1 << 8, /* SPIR-V: the true global sizes follow the arguments */
    KILN_VARIANT_SPIRV_1_0 = 1 << 9,    /* for a device that does not take 1.4 */
    KILN_VARIANT_STEPPED = 1 << 13,     /* CPU: for a debugger, even if built with -O2 */
    KILN_VARIANT_EXPLANATION = 1 << 14, /* what the compiler did, as text, in place of code */
    KILN_VARIANT_CHECK = 1 << 15,       /* CPU: for the checking device */
    /* CPU, for a kernel that cannot see its group: the dimensions that could fill a vector. */
    KILN_VARIANT_LONG_0 = 1 << 20,
    KILN_VARIANT_LONG_1 = 1 << 21,
    KILN_VARIANT_LONG_2 = 1 << 22,
    KILN_VARIANT_LONG = KILN_VARIANT_LONG_0 | KILN_VARIANT_LONG_1 | KILN_VARIANT_LONG_2,
    /* These only allow faster code. The others change what is compiled, or how it is called. */
    KILN_VARIANT_PROMISES = KILN_VARIANT_SMALL_RANGE | KILN_VARIANT_ONE_GRID |
                            KILN_VARIANT_EXACT_GROUPS | KILN_VARIANT_DISJOINT |
                            KILN_VARIANT_STREAMING | KILN_VARIANT_LONG,
};

/* CPU: from this bit up, the flags hold the row of kiln_processors that is rehearsed, or 0. */
enum { KILN_VARIANT_REHEARSED_SHIFT = 24 };

/* Leaves room below INT32_MAX for the idle lanes of a row's last vector. */
enum { KILN_SMALL_RANGE = INT32_MAX - 1023 };

/* What the code may assume. All zeros suits every launch. Hashed as bytes, so it has no padding. */
typedef struct {
    uint32_t flags;
    uint32_t local_size[3]; /* zeros: any */
    uint32_t subgroup_size; /* 0: the architecture's */
    uint32_t vector_width;  /* CPU. 0: the compiler's choice; 1: scalar; or a power of two to 64 */
} kiln_variant;

typedef struct {
    const char *name; /* the module's, for messages */
    kiln_bytes bitcode;
    const char *kernel; /* NULL: all of them */
    const char *arch;   /* canonical */
    kiln_variant variant;
    const char *dump_dir; /* or NULL */
    kiln_bytes constants; /* arguments of that one kernel, as constants.h lists them */
} kiln_compile_job;

typedef enum { KILN_FROM_WORKER, KILN_FROM_DISK, KILN_FROM_BUNDLE } kiln_origin;

typedef struct {
    kiln_bytes code; /* a shared object, PTX, an HSACO or SPIR-V */
    kiln_entry *entries;
    uint32_t entry_count;
    kiln_origin origin; /* for the log; not on the wire */
} kiln_binary;

/* Free a result's contents and zero it. They accept one that is zero or partly filled. */
void kiln_prepared_clear(kiln_prepared *prepared);
void kiln_binary_clear(kiln_binary *binary);

#endif
