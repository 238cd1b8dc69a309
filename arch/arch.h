/* The architectures Kiln compiles for, and how users spell them. Depends on nothing else in Kiln.
 */
#ifndef KILN_ARCH_ARCH_H
#define KILN_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- The table */

typedef enum {
    KILN_FAMILY_CPU,
    KILN_FAMILY_NVIDIA,
    KILN_FAMILY_AMD,
    KILN_FAMILY_SPIRV,
} kiln_family;

/* A row of the table. */
typedef struct {
    const char *name; /* canonical; LLVM's name too, but for "cpu" (this host) and "spirv64" */
    const char *triple;
    const char *generic; /* AMD: the generic target whose code also runs on it, or NULL */
    kiln_family family;
    bool supported; /* compiled by the tests; the rest need the UNSUPPORTED_ARCH switch */
    bool has_sramecc, has_xnack; /* AMD: the features that its target id may name */
    char suffix;                 /* NVIDIA: 'a', 'f' or 0 */
    /* NVIDIA: 86 for sm_86. AMD: 0x90a for gfx90a, and 0 for a generic target.
     * CPU: the x86-64 level from 1 to 4, and 0 for this host. */
    uint32_t version;
    /* For spirv64 the device has the last word, so the limits are generous. */
    uint32_t subgroup_size;
    uint32_t max_group_size;
    uint32_t max_local_bytes; /* per group: static and sized at launch together */
    uint32_t max_static_local_bytes;
    uint32_t max_arg_bytes;
    uint32_t ptx_version;         /* NVIDIA: the ISA written for it, as 10 x major + minor */
    uint32_t code_object_version; /* AMD: 5, or 6 for a generic target */
} kiln_processor;

/* By family, and within a family from oldest to newest, with generic targets last. */
extern const kiln_processor kiln_processors[];
extern const size_t kiln_processor_count;

/* The row with exactly this name, or NULL. */
const kiln_processor *kiln_processor_find(const char *name);

/* ---- Names */

typedef enum { KILN_FEATURE_ANY, KILN_FEATURE_OFF, KILN_FEATURE_ON } kiln_feature;

typedef struct {
    const kiln_processor *processor; /* NULL, in a list only: "native", whatever is present */
    kiln_feature sramecc, xnack;     /* the rest of an AMD target id */
    bool stand_in;                   /* the nearest relative of a device that the table lacks */
} kiln_arch;

/* More than there are distinct names, so no list is too long. */
enum { KILN_ARCH_LIST_MAX = 256 };
/* The longest spelling that is read. */
enum { KILN_ARCH_MAX_BYTES = 64 * 1024 };

typedef struct {
    kiln_arch items[KILN_ARCH_LIST_MAX];
    size_t count;
} kiln_arch_list;

typedef struct {
    char text[64];
} kiln_arch_name;

typedef struct {
    char text[512];
} kiln_arch_error;

/* Reads a spelling that names exactly one architecture, which "native" does not. */
bool kiln_arch_parse(const char *spelling, kiln_arch *arch, kiln_arch_error *error);
/* Reads a list, in order and without duplicates. NULL, or a value with no item, is "native". */
bool kiln_arch_parse_list(const char *spelling, kiln_arch_list *list, kiln_arch_error *error);

kiln_arch_name kiln_arch_print(const kiln_arch *arch);
/* The names joined by commas, from malloc. NULL if there is no memory. */
char *kiln_arch_print_list(const kiln_arch_list *list);
/* LLVM's feature string: "+ptx71" for sm_86, "+sramecc,-xnack" for a target id, or "". */
kiln_arch_name kiln_arch_features(const kiln_arch *arch);

bool kiln_arch_equal(const kiln_arch *a, const kiln_arch *b);

/* ---- Devices */

/* Whether code compiled for one architecture runs on a device of another. The device "cpu" is this
 * host, which is asked for its level. "native" code runs anywhere. */
bool kiln_arch_runs_on(const kiln_arch *code, const kiln_arch *device);

/* Finds the architecture of a GPU from its driver's name for it: "sm_107", or an HSA ISA name.
 * A GPU that the table lacks gets its nearest relative, marked as a stand-in. Fails, saying why, if
 * it has none. */
bool kiln_arch_identify(const char *reported, kiln_arch *arch, kiln_arch_error *error);

#endif
