/* kiln-info --cache and --clear-cache. */
#ifndef KILN_TOOLS_INFO_CACHE_H
#define KILN_TOOLS_INFO_CACHE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *folder;         /* from malloc */
    const char *distrust; /* why Kiln would not use the folder, or NULL */
    uint64_t files, bytes, limit_bytes;
} cache_facts;

/* Describes the cache, after clearing it if asked to. Gives a message from GLib, or NULL. */
char *cache_examine(bool clear, cache_facts *facts);

#endif
