/* A context holds settings, devices and compiled code. Contexts share none of them.
 * Wherever a call takes one, NULL is the default context, which is made on first use.
 *
 * Errors: only those of base.h. */
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    KILN_LOG_DEFAULT = 0,
    KILN_LOG_OFF,
    KILN_LOG_WARN,
    KILN_LOG_INFO,
    KILN_LOG_DEBUG,
} kiln_log_level;

/* Receives one message, with no final newline. Any thread may call it, several at once, and
 * Kiln may hold locks meanwhile, so it must not call Kiln. */
typedef void kiln_log_callback(void *data, kiln_log_level level, const char *message);

typedef struct {
    size_t struct_size;
    const char *arch;       /* architectures that may be used, best first; default: KILN_ARCH */
    const char *cache_dir;  /* default: KILN_CACHE_DIR, else "kiln" in the XDG cache folder */
    const char *device;     /* the default device's selector; default: KILN_DEVICE */
    const char *dump_dir;   /* receives each compile's IR and code; default: KILN_DUMP */
    kiln_log_callback *log; /* default: messages go to stderr */
    void *log_data;
    kiln_log_level log_level;     /* default: KILN_LOG, else warnings */
    kiln_switch unsupported_arch; /* default: KILN_UNSUPPORTED_ARCH */
    kiln_switch disk_cache;       /* default: on */
    unsigned threads;             /* that compute on the CPU; default: KILN_THREADS */
    /* Work-items per CPU vector: 1 for scalar code, or a power of two up to 64.
     * Default: KILN_VECTOR_WIDTH, else the compiler chooses for each kernel. */
    unsigned vector_width;
    /* The CPU device's sub-group size, a power of two up to 64. Default: KILN_SUBGROUP_SIZE. */
    unsigned subgroup_size;
    const char *trace_file; /* receives a timeline for Perfetto; default: KILN_TRACE */
    /* Limits. Each defaults to the variable of its name, such as KILN_MAX_MODULE_MIB. */
    unsigned max_module_mib;      /* a module's IR or source */
    unsigned max_compile_seconds; /* the time of one compile */
    unsigned max_compile_mib;     /* the compiler's memory */
    unsigned max_cache_mib;       /* the disk cache */
    unsigned max_local_kib;       /* a group's local memory, on the CPU device */
    unsigned max_private_mib;     /* a group's private memory, on the CPU device */
} kiln_context_desc;

/* Reads the environment, and fails if a setting is malformed. Opens no driver yet. */
kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **context);

/* Makes this the default context for the rest of the process. Fails once there is one. */
kiln_status kiln_context_set_default(kiln_context *context);

void kiln_context_retain(kiln_context *context);
void kiln_context_release(kiln_context *context);

#ifdef __cplusplus
}
#endif

#endif
