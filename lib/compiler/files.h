/* Whole files and folders. Each gives false, with errno set, on failure. */
#ifndef KILN_LIB_COMPILER_FILES_H
#define KILN_LIB_COMPILER_FILES_H

#include "common/bytes.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* From malloc, or NULL. "~/" stands for the home folder. */
char *kiln_absolute_path(const char *path);

/* Whether only this user can have written it. */
bool kiln_file_is_private(const struct stat *info);
/* Why code in the folder should not be run, or NULL. One that does not exist yet is trusted. */
const char *kiln_folder_distrust(const char *path);

/* Creates the folder and any missing parents. */
bool kiln_make_folders(const char *path, mode_t mode);

/* Reads a regular file, with a NUL after it. info describes the file that was read. */
bool kiln_read_file(const char *path, kiln_bytes *bytes, struct stat *info);

/* Whether "ulimit -f" allows a file this size. Passing it would end the application. */
bool kiln_file_may_reach(uint64_t bytes);
bool kiln_write_all(int file, kiln_bytes bytes);

/* Writes a file that only the user can read. Others see all of it or none of it. */
bool kiln_write_file(const char *path, kiln_bytes bytes);

#endif
