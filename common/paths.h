/* Finds Kiln's private files (lib/kiln/) from the running code, so an install can be moved. */
#ifndef KILN_COMMON_PATHS_H
#define KILN_COMMON_PATHS_H

#include "config.h"

/* The ways from this binary's folder to the private one, separated by colons: the first that
 * exists is taken. Each binary defines it. */
extern const char kiln_private_dir_from_self[];

/* As installed, then as built. */
#define KILN_PRIVATE_DIR_FROM_BIN KILN_BINDIR_TO_LIBDIR "/kiln:../lib/kiln"
#define KILN_PRIVATE_DIR_FROM_LIB "kiln:../kiln"

/* The path of a private file, from malloc. NULL, with the error text set, on failure.
 * "include" is a link to the folder of the public headers. */
char *kiln_private_path(const char *name);

#endif
