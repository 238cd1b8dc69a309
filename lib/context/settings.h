/* A context's settings: what its descriptor says, else the environment, else the default. */
#ifndef KILN_LIB_CONTEXT_SETTINGS_H
#define KILN_LIB_CONTEXT_SETTINGS_H

#include "arch/arch.h"
#include "lib/context/ranks.h"

#include <kiln.h>

enum { KILN_MAX_THREADS = 1024 };

typedef struct {
    kiln_arch_list archs;
    char *device;                        /* a selector, or NULL */
    const char *arch_from, *device_from; /* the variable or field, for messages */
    char *cache_dir, *dump_dir;          /* absolute, or NULL */
    char *trace_file;                    /* likewise */
    kiln_log_callback *log;
    void *log_data;
    kiln_log_level log_level;
    bool unsupported_arch, debug_kernels;
    unsigned threads, vector_width, subgroup_size; /* 0 if not set */
    unsigned max_local_kib, max_private_mib;       /* likewise */
    kiln_ranks ranks;
} kiln_settings;

/* settings starts as zeros, and needs clearing whether or not this succeeds. */
kiln_status kiln_settings_read(const kiln_context_desc *desc, kiln_settings *settings);
void kiln_settings_clear(kiln_settings *settings);

#endif
