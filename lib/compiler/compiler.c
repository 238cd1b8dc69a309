#include "lib/compiler/compiler.h"

#include "common/error.h"
#include "common/paths.h"
#include "lib/compiler/bundle.h"
#include "lib/compiler/cache.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/pool.h"
#include "lib/compiler/worker.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct kiln_compiler {
    kiln_compiler_setup setup;
    kiln_bundle_list bundles;
    kiln_cache cache;
    kiln_pool pool;
};

kiln_status kiln_compiler_create(const kiln_compiler_settings *settings, kiln_compiler **compiler)
{
    kiln_compiler *made = calloc(1, sizeof *made);
    if (!made)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for a compiler");
    kiln_status status = kiln_compiler_setup_init(&made->setup, settings);
    if (status == KILN_OK && !kiln_cache_init(&made->cache, &made->setup, settings->cache_dir))
        status = kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for a compiler");
    if (status != KILN_OK) {
        kiln_compiler_setup_clear(&made->setup);
        free(made);
        return status;
    }
    kiln_pool_init(&made->pool);
    *compiler = made;
    return KILN_OK;
}

void kiln_compiler_destroy(kiln_compiler *compiler)
{
    if (!compiler)
        return;
    kiln_pool_clear(&compiler->pool);
    kiln_cache_clear(&compiler->cache);
    kiln_bundle_list_clear(&compiler->bundles);
    kiln_compiler_setup_clear(&compiler->setup);
    free(compiler);
}

/* Whether there is a worker to start. */
static bool is_installed(void)
{
    char *path = kiln_private_path(KILN_WORKER_FILE);
    bool installed = path && access(path, X_OK) == 0;
    free(path);
    return installed;
}

kiln_status kiln_compiler_preload(kiln_compiler *compiler, kiln_bytes bundle)
{
    if (!kiln_bundle_list_add(&compiler->bundles, bundle))
        kiln_compiler_note(&compiler->setup,
                           "ignoring precompiled code that is damaged or from another release");
    return KILN_OK;
}

static kiln_status run_on_worker(kiln_compiler *compiler, const kiln_job *job, kiln_result *result)
{
    kiln_process *worker = kiln_pool_take(&compiler->pool);
    kiln_status status = kiln_worker_run(&compiler->setup, worker, job, result);
    kiln_pool_give_back(&compiler->pool, worker);
    return status;
}

/* dump_dir is the job's own field. A dump that cannot be written does not fail the job. */
static kiln_status run_and_dump(kiln_compiler *compiler, const kiln_job *job, const char **dump_dir,
                                kiln_result *result)
{
    const char *root = *dump_dir;
    char *folder = kiln_dump_create(root, job);
    int error = folder ? 0 : errno;
    *dump_dir = folder;
    kiln_status status = run_on_worker(compiler, job, result);
    if (folder && status == KILN_OK && job->kind == KILN_JOB_COMPILE &&
        !kiln_dump_code(&job->compile, &result->binary))
        error = errno;
    if (error)
        kiln_compiler_warn(&compiler->setup, "cannot dump %s into %s: %s", kiln_job_name(job), root,
                           strerror(error));
    else
        kiln_compiler_note(&compiler->setup, "dumped %s into %s", kiln_job_name(job), folder);
    *dump_dir = root;
    free(folder);
    return status;
}

static bool find_precompiled(kiln_compiler *compiler, const kiln_job *job, kiln_bundle_match match,
                             kiln_result *result)
{
    if (!kiln_bundle_list_find(&compiler->bundles, job, match, result))
        return false;
    kiln_compiler_note(&compiler->setup, "found %s precompiled", kiln_job_describe(job).text);
    result->binary.origin = KILN_FROM_BUNDLE;
    return true;
}

static bool find_on_disk(kiln_compiler *compiler, const kiln_job *job, kiln_cache_slot *slot,
                         kiln_result *result)
{
    if (!kiln_cache_load(&compiler->cache, job, slot, result))
        return false;
    result->binary.origin = KILN_FROM_DISK;
    return true;
}

static kiln_status fill_slot(kiln_compiler *compiler, const kiln_job *job, kiln_cache_slot *slot,
                             kiln_result *result, bool *stored)
{
    kiln_turn turn;
    *stored = kiln_cache_await(&compiler->cache, slot, &turn) &&
              find_on_disk(compiler, job, slot, result);
    kiln_status status = *stored ? KILN_OK : run_on_worker(compiler, job, result);
    if (!*stored && status == KILN_OK)
        kiln_cache_store(&compiler->cache, job, slot, result);
    kiln_turn_end(&turn);
    return status;
}

static kiln_status answer(kiln_compiler *compiler, kiln_job *job, kiln_result *result, bool *stored)
{
    const char **dump_dir =
        job->kind == KILN_JOB_PREPARE ? &job->prepare.dump_dir : &job->compile.dump_dir;
    if (*dump_dir && is_installed())
        return run_and_dump(compiler, job, dump_dir, result);
    /* An explanation depends on which of the vendors' tools are installed. */
    if (job->kind == KILN_JOB_COMPILE && job->compile.variant.flags & KILN_VARIANT_EXPLANATION)
        return run_on_worker(compiler, job, result);

    kiln_cache_slot slot;
    *stored = find_precompiled(compiler, job, KILN_BUNDLE_AS_GOOD, result) ||
              find_on_disk(compiler, job, &slot, result) ||
              (!is_installed() && find_precompiled(compiler, job, KILN_BUNDLE_ANY, result));
    return *stored ? KILN_OK : fill_slot(compiler, job, &slot, result, stored);
}

static kiln_status run(kiln_compiler *compiler, kiln_job *job, kiln_result *result)
{
    const kiln_compiler_settings *given = &compiler->setup.given;
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    bool stored = false;
    kiln_status status = answer(compiler, job, result, &stored);
    const char *success = stored ? "found ready" : "compiled";
    if (given->trace)
        given->trace(given->log_data, kiln_job_describe(job).text,
                     status == KILN_OK ? success : kiln_error_message(),
                     ((uint64_t)start.tv_sec * 1000000000) + (uint64_t)start.tv_nsec);
    return status;
}

char *kiln_compiler_keep_code(kiln_compiler *compiler, const char *symbol, kiln_bytes code)
{
    return kiln_cache_keep_code(&compiler->cache, symbol, code);
}

kiln_status kiln_compiler_check_size(const kiln_compiler *compiler, const char *name, size_t bytes)
{
    uint32_t limit = compiler->setup.given.limits.module_mib;
    if (bytes <= (uint64_t)limit * KILN_MIB)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_INVALID_ARGUMENT,
                     "%s is larger than the limit of %u MiB for a module; "
                     "KILN_MAX_MODULE_MIB raises it",
                     name, limit);
}

kiln_status kiln_compiler_prepare(kiln_compiler *compiler, const kiln_prepare_job *job,
                                  kiln_prepared *prepared)
{
    kiln_job request = {.kind = KILN_JOB_PREPARE, .prepare = *job};
    size_t bytes = job->code.size;
    for (uint32_t i = 0; i < job->part_count; i++)
        bytes += job->parts[i].ir.size;
    KILN_TRY(kiln_compiler_check_size(compiler, kiln_job_name(&request), bytes));

    char current[PATH_MAX];
    if (!kiln_job_has_source(&request))
        request.prepare.directory = NULL; /* So IR is found in the cache from any folder. */
    else if (!job->directory)
        request.prepare.directory = getcwd(current, sizeof current) ? current : "/";

    kiln_result result = {0};
    KILN_TRY(run(compiler, &request, &result));
    *prepared = result.prepared;
    return KILN_OK;
}

kiln_status kiln_compiler_compile(kiln_compiler *compiler, const kiln_compile_job *job,
                                  kiln_binary *binary)
{
    kiln_job request = {.kind = KILN_JOB_COMPILE, .compile = *job};
    kiln_result result = {0};
    KILN_TRY(run(compiler, &request, &result));
    *binary = result.binary;
    return KILN_OK;
}
