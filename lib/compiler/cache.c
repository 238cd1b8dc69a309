#include "lib/compiler/cache.h"

#include "common/paths.h"
#include "common/text.h"
#include "lib/compiler/files.h"
#include "lib/compiler/inputs.h"
#include "lib/compiler/key.h"
#include "lib/compiler/space.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As it was before this process started any worker. */
static kiln_key_machine machine = {.identify_cpu = kiln_host_cpu_identify};

static kiln_hash identify_toolchain(void)
{
    char *private_dir = kiln_private_path("");
    kiln_hash toolchain = kiln_toolchain_identify(private_dir ? private_dir : "");
    free(private_dir);
    return toolchain;
}

static void identify_machine(void)
{
    machine.toolchain = identify_toolchain();
}

bool kiln_cache_init(kiln_cache *cache, const kiln_compiler_setup *setup, const char *folder)
{
    *cache = (kiln_cache){.setup = setup};
    cache->folder = folder ? kiln_absolute_path(folder) : NULL;
    return cache->folder || !folder;
}

void kiln_cache_clear(kiln_cache *cache)
{
    free(cache->folder);
}

static void warn_once(kiln_cache *cache, const char *why)
{
    if (!atomic_exchange(&cache->warned, true))
        kiln_compiler_warn(cache->setup,
                           "cannot keep compiled kernels in %s: %s. Each run will compile them "
                           "again; set KILN_CACHE_DIR to a folder of your own",
                           cache->folder, why);
}

/* Entries are code that the application will run. */
static bool is_trusted(kiln_cache *cache)
{
    const char *why = kiln_folder_distrust(cache->folder);
    if (why)
        warn_once(cache, why);
    return !why;
}

static bool find_slot(kiln_cache *cache, const kiln_job *job, kiln_cache_slot *slot)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!cache->folder || !is_trusted(cache))
        return false;
    pthread_once(&once, identify_machine);
    if (!kiln_key_of(cache->setup, &machine, job, &slot->key))
        return false;
    if (KILN_FORMAT(slot->path, "%s/" KILN_SPACE_HASH KILN_SPACE_ENTRY, cache->folder,
                    slot->key.high, slot->key.low))
        return true;
    warn_once(cache, strerror(errno));
    return false;
}

static bool read_entry(const kiln_cache *cache, const kiln_job *job, const kiln_cache_slot *slot,
                       kiln_bytes entry, kiln_result *result)
{
    kiln_hash key;
    kiln_wire wire = kiln_wire_unseal(entry);
    KILN_WIRE_PLAIN(&wire, key);
    kiln_wire_result(&wire, result);
    if (wire.failed || !kiln_hash_equal(key, slot->key) || !kiln_result_answers(result, job))
        kiln_compiler_note(cache->setup, "the cache entry %s is damaged", slot->path);
    else if (kiln_inputs_unchanged(cache->setup, &result->prepared, &wire))
        return true;
    kiln_result_clear(result);
    return false;
}

bool kiln_cache_load(kiln_cache *cache, const kiln_job *job, kiln_cache_slot *slot,
                     kiln_result *result)
{
    if (!find_slot(cache, job, slot)) {
        slot->path[0] = '\0';
        return false;
    }
    kiln_bytes entry = {0};
    struct stat info;
    bool hit = kiln_read_file(slot->path, &entry, &info) && kiln_file_is_private(&info) &&
               read_entry(cache, job, slot, entry, result);
    free(entry.data);
    if (hit)
        kiln_space_touch(slot->path, &info);
    kiln_compiler_note(cache->setup, "cache %s for %s", hit ? "hit" : "miss",
                       kiln_job_describe(job).text);
    clock_gettime(CLOCK_REALTIME, &slot->missed);
    return hit;
}

bool kiln_cache_await(kiln_cache *cache, const kiln_cache_slot *slot, kiln_turn *turn)
{
    turn->held = false;
    return slot->path[0] && kiln_make_folders(cache->folder, S_IRWXU) && is_trusted(cache) &&
           kiln_turn_begin(turn, slot->path);
}

/* No fsync: an entry that a power cut leaves half written fails its checksum. */
static bool keep(kiln_cache *cache, const char *path, kiln_bytes bytes)
{
    uint32_t limit_mib = cache->setup->given.limits.cache_mib;
    if (bytes.size > (uint64_t)limit_mib * KILN_MIB / 2) {
        kiln_compiler_warn(cache->setup,
                           "%zu bytes of compiled code are not cached, as that is over half of the "
                           "cache's limit of %u MiB; KILN_MAX_CACHE_MIB raises it",
                           bytes.size, limit_mib);
        return false;
    }
    if (!kiln_make_folders(cache->folder, S_IRWXU) || !is_trusted(cache) ||
        !kiln_write_file(path, bytes)) {
        int error = errno;
        /* The temporary file is gone if the cache was cleared just then, which is no fault. */
        if (error != ENOENT || access(cache->folder, W_OK) != 0)
            warn_once(cache, strerror(error));
        return false;
    }
    kiln_space_charge(cache->folder, basename(path), bytes.size, (uint64_t)limit_mib * KILN_MIB);
    return true;
}

void kiln_cache_store(kiln_cache *cache, const kiln_job *job, const kiln_cache_slot *slot,
                      const kiln_result *result)
{
    /* After an upgrade under a running program, either toolchain may have done the job. */
    if (!slot->path[0] || !kiln_hash_equal(machine.toolchain, identify_toolchain()))
        return;
    kiln_hash key = slot->key;
    kiln_wire wire = {0};
    KILN_WIRE_PLAIN(&wire, key);
    kiln_wire_result(&wire, (kiln_result *)result);
    bool repeatable =
        !kiln_job_has_source(job) ||
        kiln_inputs_record(cache->setup, &job->prepare, &result->prepared, slot->missed, &wire);
    kiln_wire_seal(&wire);
    if (!repeatable)
        kiln_compiler_note(cache->setup, "%s is not cached: its text may differ next time",
                           kiln_job_name(job));
    else if (kiln_wire_complete(&wire))
        keep(cache, slot->path, wire.bytes);
    free(wire.bytes.data);
}

static bool holds(const char *path, kiln_bytes code)
{
    kiln_bytes found = {0};
    struct stat info;
    bool same = kiln_read_file(path, &found, &info) && kiln_file_is_private(&info) &&
                found.size == code.size && memcmp(found.data, code.data, code.size) == 0;
    free(found.data);
    if (same)
        kiln_space_touch(path, &info);
    return same;
}

char *kiln_cache_keep_code(kiln_cache *cache, const char *symbol, kiln_bytes code)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    kiln_hash hash = kiln_hash_of(code.data, code.size);
    size_t length = strcspn(symbol, "./");
    bool kept = cache->folder && kiln_make_folders(cache->folder, S_IRWXU) && is_trusted(cache) &&
                KILN_FORMAT(folder, "%s/" KILN_SPACE_CODE_FOLDER, cache->folder) &&
                kiln_make_folders(folder, S_IRWXU) && !kiln_folder_distrust(folder) &&
                KILN_FORMAT(path, "%s/%.*s-" KILN_SPACE_HASH KILN_SPACE_CODE, folder,
                            (int)(length < 64 ? length : 64), symbol, hash.high, hash.low) &&
                (holds(path, code) || keep(cache, path, code));
    return kept ? strdup(path) : NULL;
}
