/* Results compiled ahead of time, which programs carry beside their IR.
 *
 * Whatever else changes, a bundle begins with a string that names the release and protocol that
 * made it, and ends with a checksum. Any other release ignores it and compiles the IR. */
#ifndef KILN_LIB_COMPILER_BUNDLE_H
#define KILN_LIB_COMPILER_BUNDLE_H

#include "common/protocol.h"

typedef struct kiln_bundle kiln_bundle;

/* Only ever grows, so it needs no lock. */
typedef struct {
    kiln_bundle *_Atomic first;
} kiln_bundle_list;

/* False if the bytes are not a whole bundle of this release, or there is no memory. */
bool kiln_bundle_list_add(kiln_bundle_list *list, kiln_bytes bytes);
void kiln_bundle_list_clear(kiln_bundle_list *list);

typedef enum {
    KILN_BUNDLE_AS_GOOD, /* as what the compiler would make */
    KILN_BUNDLE_ANY,     /* that runs correctly */
} kiln_bundle_match;

bool kiln_bundle_list_find(const kiln_bundle_list *list, const kiln_job *job,
                           kiln_bundle_match match, kiln_result *result);

#endif
