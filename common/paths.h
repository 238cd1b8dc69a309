/* Finds Kiln's private files (lib/kiln/) from the running code, so an install can be moved. */
#ifndef KILN_COMMON_PATHS_H
#define KILN_COMMON_PATHS_H

/* The way from this binary's folder to the private one. Each binary defines it. */
extern const char kiln_private_dir_from_self[];

/* The path of a private file, from malloc. NULL, with the error text set, on failure. */
char *kiln_private_path(const char *name);

#endif
