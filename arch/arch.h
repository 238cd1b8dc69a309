/* The architectures Kiln compiles for, and how users spell them. Depends on nothing else in Kiln.
 */
#ifndef KILN_ARCH_ARCH_H
#define KILN_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    KILN_FAMILY_CPU,
    KILN_FAMILY_NVIDIA,
    KILN_FAMILY_AMD,
    KILN_FAMILY_SPIRV,
} kiln_family;

/* A row of the table. */
typedef struct {
    const char *name; /* canonical; LLVM's name too, but for "cpu" (this host) and "spirv64" */
    kiln_family family;
    bool supported; /* compiled by the tests; the rest need the UNSUPPORTED_ARCH switch */
    const char *triple;
    uint32_t subgroup_size;
    uint32_t max_group_size;
    uint32_t max_local_bytes; /* per group: static and sized at launch together */
    uint32_t max_static_local_bytes;
    uint32_t max_arg_bytes;
    uint32_t ptx_version;         /* NVIDIA: the oldest ISA for it, as 10 x major + minor */
    uint32_t code_object_version; /* AMD: 5, or 6 for a generic target */
} kiln_processor;

typedef enum { KILN_FEATURE_ANY, KILN_FEATURE_OFF, KILN_FEATURE_ON } kiln_feature;

typedef struct {
    const kiln_processor *processor;
    kiln_feature sramecc, xnack; /* the rest of an AMD target id */
} kiln_arch;

typedef struct {
    char text[64];
} kiln_arch_name;

typedef struct {
    char text[512];
} kiln_arch_error;

/* Reads a spelling that names exactly one architecture. */
bool kiln_arch_parse(const char *spelling, kiln_arch *arch, kiln_arch_error *error);
kiln_arch_name kiln_arch_print(const kiln_arch *arch);

#endif
