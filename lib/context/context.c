#include "lib/context/context.h"

#include "arch/unsupported.h"
#include "common/paths.h"
#include "lib/context/log.h"
#include "lib/module/module.h"
#include "lib/support/tasks.h"
#include "lib/support/thread.h"
#include "lib/trace/timeline.h"

#include <stdlib.h>

const char kiln_private_dir_from_self[] = KILN_PRIVATE_DIR_FROM_LIB;

/* Never destroyed, so it stays usable from exit handlers and by work in flight at exit. */
static _Atomic(kiln_context *) default_context;
/* The parent's, kept within reach so that leak checkers do not report it in a fork's child. */
static kiln_context *volatile inherited_default;
static unsigned forks;

static void enter_child(void)
{
    forks++;
    inherited_default = atomic_exchange(&default_context, NULL);
    kiln_tasks_reset();
    kiln_traces_reset();
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, enter_child);
}

bool kiln_context_inherited(const kiln_context *context)
{
    return context->forks != forks;
}

static void log_for_compiler(void *context, bool warning, const char *text)
{
    kiln_log(context, warning ? KILN_LOG_WARN : KILN_LOG_INFO, "%s", text);
}

static kiln_status configure(kiln_context *context, const kiln_context_desc *desc)
{
    KILN_TRY(kiln_settings_read(desc, &context->settings));
    if (!context->settings.cache_dir && desc->disk_cache != KILN_OFF)
        kiln_log(context, KILN_LOG_WARN,
                 "there is neither a home folder nor a temporary one for the cache, so every run "
                 "will compile its kernels again; set KILN_CACHE_DIR to keep them");
    const char *trace_file = context->settings.trace_file;
    if (trace_file && kiln_trace_open(trace_file, &context->trace) != KILN_OK)
        kiln_log(context, KILN_LOG_WARN, "%s", kiln_error_message());
    kiln_compiler_settings settings = {.cache_dir = context->settings.cache_dir,
                                       .log = log_for_compiler,
                                       .trace = context->trace ? kiln_timeline_add_compile : NULL,
                                       .log_data = context,
                                       .limits = {.seconds = desc->max_compile_seconds,
                                                  .memory_mib = desc->max_compile_mib,
                                                  .module_mib = desc->max_module_mib,
                                                  .cache_mib = desc->max_cache_mib}};
    return kiln_compiler_create(&settings, &context->compiler);
}

kiln_status kiln_context_create(const kiln_context_desc *desc, kiln_context **context)
{
    KILN_REQUIRE(context);
    kiln_context_desc options;
    KILN_READ_DESC(options, desc);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);

    kiln_context *made = calloc(1, sizeof *made);
    if (!made)
        return kiln_no_memory("a context");
    kiln_status status = configure(made, &options);
    if (status != KILN_OK) {
        kiln_settings_clear(&made->settings);
        free(made);
        return status;
    }
    atomic_init(&made->refs, 1);
    made->forks = forks;
    pthread_mutex_init(&made->discovery_lock, NULL);
    pthread_mutex_init(&made->memory_lock, NULL);
    kiln_mutex_init_brief(&made->schedule_lock);
    pthread_cond_init(&made->awaited_finished, NULL);
    *context = made;
    return KILN_OK;
}

void kiln_context_retain(kiln_context *context)
{
    if (context)
        kiln_ref(&context->refs);
}

void kiln_context_release(kiln_context *context)
{
    if (!context || kiln_context_inherited(context) || !kiln_unref(&context->refs))
        return;
    kiln_timeline_flush(context);
    kiln_embedded_destroy(context);
    kiln_devices_destroy(context);
    kiln_compiler_destroy(context->compiler);
    kiln_settings_clear(&context->settings);
    pthread_mutex_destroy(&context->discovery_lock);
    pthread_mutex_destroy(&context->memory_lock);
    pthread_mutex_destroy(&context->schedule_lock);
    pthread_cond_destroy(&context->awaited_finished);
    free(context);
}

/* Takes over a reference. False if there is a default already. */
static bool install_default(kiln_context *context)
{
    kiln_context *none = NULL;
    if (atomic_compare_exchange_strong(&default_context, &none, context))
        return true;
    kiln_context_release(context);
    return false;
}

kiln_status kiln_context_set_default(kiln_context *context)
{
    KILN_REQUIRE(context);
    KILN_TRY(kiln_context_resolve(&context));
    kiln_context_retain(context);
    if (!install_default(context))
        return kiln_invalid("kiln_context_set_default: there is a default context already; call "
                            "this before anything that uses it");
    return KILN_OK;
}

kiln_status kiln_context_resolve(kiln_context **context)
{
    if (*context && kiln_context_inherited(*context))
        return kiln_invalid("this handle was made before fork, and only the parent can use it; "
                            "make new ones in the child");
    while (!*context && !(*context = atomic_load(&default_context))) {
        kiln_context *made = NULL;
        KILN_TRY(kiln_context_create(NULL, &made));
        install_default(made);
    }
    return KILN_OK;
}

kiln_status kiln_context_admit(kiln_context *context, const kiln_arch *arch, const char *device)
{
    kiln_arch_error message;
    kiln_arch_verdict verdict =
        kiln_arch_admit(arch, device, context->settings.unsupported_arch, &message);
    if (verdict == KILN_ARCH_REFUSED)
        return kiln_fail(KILN_ERROR_UNSUPPORTED_ARCH, "%s", message.text);
    if (verdict == KILN_ARCH_TOLERATED &&
        !atomic_exchange(&context->warned_about[arch->processor - kiln_processors], true))
        kiln_log(context, KILN_LOG_WARN, "%s", message.text);
    return KILN_OK;
}
