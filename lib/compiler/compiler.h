/* The runtime's way to the compiler: the disk cache first, then a worker process. Thread-safe. */
#ifndef KILN_LIB_COMPILER_COMPILER_H
#define KILN_LIB_COMPILER_COMPILER_H

#include "common/job.h"
#include "lib/compiler/limits.h"

typedef struct kiln_compiler kiln_compiler;

typedef struct {
    const char *cache_dir; /* NULL: no disk cache */
    /* Receives warnings, and notes on cache hits and worker starts. May be NULL. */
    void (*log)(void *data, bool warning, const char *text);
    /* Receives each job as it ends, and when it started, by CLOCK_MONOTONIC. May be NULL. */
    void (*trace)(void *data, const char *job, const char *result, uint64_t started_ns);
    void *log_data;     /* for both */
    kiln_limits limits; /* a 0 is filled in */
} kiln_compiler_settings;

/* Touches no file and starts no process: the first job that needs them does. */
kiln_status kiln_compiler_create(const kiln_compiler_settings *settings, kiln_compiler **compiler);
void kiln_compiler_destroy(kiln_compiler *compiler);

/* Refuses a module above the size limit. Prepare does too; this is for asking before a copy. */
kiln_status kiln_compiler_check_size(const kiln_compiler *compiler, const char *name, size_t bytes);

/* A job with a dump_dir bypasses the cache, and gets a new folder under that one. A NULL directory
 * is the current one. */
kiln_status kiln_compiler_prepare(kiln_compiler *compiler, const kiln_prepare_job *job,
                                  kiln_prepared *prepared);
kiln_status kiln_compiler_compile(kiln_compiler *compiler, const kiln_compile_job *job,
                                  kiln_binary *binary);

/* Keeps a shared object as a file in the cache folder. Gives its path, from malloc, or NULL. */
char *kiln_compiler_keep_code(kiln_compiler *compiler, const char *symbol, kiln_bytes code);

/* Compiles IR ahead of time, for canonical architectures, into opaque bytes from malloc. */
kiln_status kiln_compiler_bundle(kiln_compiler *compiler, const kiln_prepare_job *job,
                                 const char *const *archs, size_t arch_count, kiln_bytes *bytes);
/* Copies such bytes. Later jobs on the very same IR are answered from them if the code is as good
 * as the worker would make, or if there is no worker. Those of another release are ignored. */
kiln_status kiln_compiler_preload(kiln_compiler *compiler, kiln_bytes bundle);

#endif
