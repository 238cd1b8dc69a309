/* Whole files and folders. Each gives false, with errno set, on failure. */
#ifndef KILN_LIB_COMPILER_FILES_H
#define KILN_LIB_COMPILER_FILES_H

#include "common/bytes.h"

#include <stdbool.h>
#include <sys/stat.h>

/* Creates the folder and any missing parents. */
bool kiln_make_folders(const char *path, mode_t mode);

/* Reads a regular file, with a NUL after it. info describes the file that was read. */
bool kiln_read_file(const char *path, kiln_bytes *bytes, struct stat *info);

/* Writes a file that only the user can read. Others see all of it or none of it. */
bool kiln_write_file(const char *path, kiln_bytes bytes);

#endif
