/* A worker as the operating system sees it. The application may reap it behind our back. */
#ifndef KILN_LIB_COMPILER_PROCESS_H
#define KILN_LIB_COMPILER_PROCESS_H

#include "lib/compiler/descriptor.h"

#include <kiln.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0: not running */
    kiln_descriptor socket;
    kiln_descriptor output; /* a file in memory, which is its stdout and stderr */
} kiln_process;

/* How a process ended, such as "crashed (Segmentation fault)", and the last that it wrote. */
typedef struct {
    char cause[64];
    char output[1024];
} kiln_process_end;

kiln_status kiln_process_start(const char *path, char *const *environment, kiln_process *process);

/* Kills it and its children, if they still run, and reaps it. end may be NULL. */
void kiln_process_stop(kiln_process *process, kiln_process_end *end);

/* Lets go of one that belongs to another process: our parent, after a fork. */
void kiln_process_forget(kiln_process *process);

/* Discards its output. False if the application has closed its descriptors: then stop it. */
bool kiln_process_reuse(const kiln_process *process);

/* With its children's, and its files in memory. Unlike a resource limit, this means the same under
 * a sanitizer. */
uint64_t kiln_process_resident_bytes(const kiln_process *process);

#endif
