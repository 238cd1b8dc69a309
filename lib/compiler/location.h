/* Where the disk cache is. This sets no error text, so that kiln-info can use it beside libkiln. */
#ifndef KILN_LIB_COMPILER_LOCATION_H
#define KILN_LIB_COMPILER_LOCATION_H

#include <stdbool.h>

/* Gives an absolute path from malloc, or NULL if there is nowhere for a cache. chosen, unless NULL
 * or empty, beats the environment. False, with errno set, on failure. */
bool kiln_cache_locate(const char *chosen, char **folder);

#endif
