/* Binds a vendor's library at run time, so that one libkiln serves machines with or without it. */
#ifndef KILN_LIB_SUPPORT_SYMBOLS_H
#define KILN_LIB_SUPPORT_SYMBOLS_H

#include <kiln.h>

/* A function, and where its pointer goes in a driver's struct. A NULL name ends a table. */
typedef struct {
    const char *name;
    size_t offset;
} kiln_symbol;

/* Fills the struct, or fails naming the library or symbol that is missing. The library stays
 * loaded for good: vendors' runtimes leave threads and exit handlers behind. */
kiln_status kiln_symbols_load(const char *library, const kiln_symbol *symbols, void *functions);

#endif
