/* A descriptor that Kiln keeps between calls. The application may close it meanwhile, as a daemon
 * closes them all, and open something of its own under the same number. */
#ifndef KILN_LIB_COMPILER_DESCRIPTOR_H
#define KILN_LIB_COMPILER_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int number; /* -1: none */
    dev_t device;
    ino_t inode;
} kiln_descriptor;

#define KILN_NO_DESCRIPTOR ((kiln_descriptor){.number = -1})

/* Takes what a call such as open gave, even -1, and moves it above the standard streams and the
 * worker's socket: an application that has closed its stdout must not print into it. Gives none,
 * with errno set, on failure. */
kiln_descriptor kiln_descriptor_keep(int opened);

/* Whether the number still stands for the same file. */
bool kiln_descriptor_is_ours(const kiln_descriptor *descriptor);

/* Closes it only if so. */
void kiln_descriptor_close(kiln_descriptor *descriptor);

#endif
