/* The room that a cache folder's files take, and the eviction of the least recently used.
 *
 * The folder may hold a user's own files too, so only those with Kiln's names are ever counted or
 * removed. Any number of processes may be here at once, and none waits for another. */
#ifndef KILN_LIB_COMPILER_SPACE_H
#define KILN_LIB_COMPILER_SPACE_H

#include "lib/compiler/hash.h"

#include <inttypes.h>
#include <sys/stat.h>

/* The names are HASH.kiln for an entry, and symbols/SYMBOL-HASH.so for code. */
#define KILN_SPACE_HASH "%016" PRIx64 "%016" PRIx64
#define KILN_SPACE_ENTRY ".kiln"
#define KILN_SPACE_CODE ".so"
#define KILN_SPACE_CODE_FOLDER "symbols"

typedef struct {
    uint64_t files, bytes; /* a file takes whole blocks of 4 KiB */
} kiln_space;

/* Removes the least recently used files until the rest take no more than keep_bytes, and describes
 * the rest. So UINT64_MAX only measures, and 0 clears. False, with errno set, on failure. */
bool kiln_space_trim(const char *folder, uint64_t keep_bytes, kiln_space *left);

/* Accounts for a file that was just written, and trims others if that passes the limit. */
void kiln_space_charge(const char *folder, const char *name, uint64_t bytes, uint64_t limit_bytes);

/* Marks a file as just used. */
void kiln_space_touch(const char *path, const struct stat *info);

#endif
