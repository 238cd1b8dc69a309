/* The targets for the worker's messages, for stored results, and for what kernels print. Checksums
 * are added here, so that an input reaches what lies behind them. */
#include "config.h"
#include "lib/compiler/bundle.h"
#include "lib/compiler/cache.h"
#include "lib/compiler/files.h"
#include "lib/compiler/host_cpu.h"
#include "lib/launch/print.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const kiln_part parts[] = {{"a.c", {"BC", 2}}};
static const char *const options[] = {"-I", "headers"};
static const kiln_job jobs[] = {
    {KILN_JOB_PREPARE, .prepare = {.name = "m", .code = {"IR", 2}}},
    {KILN_JOB_COMPILE,
     .compile = {.name = "m", .bitcode = {"BC", 2}, .kernel = "k", .arch = "sm_86"}},
    {KILN_JOB_PREPARE, .prepare = {.name = "m",
                                   .language = KILN_LANGUAGE_C,
                                   .parts = parts,
                                   .part_count = 1,
                                   .options = options,
                                   .option_count = 2,
                                   .directory = "."}},
};

static kiln_param params[] = {{.name = "out", .kind = KILN_PARAM_POINTER, .bytes = 8},
                              {.name = "", .kind = KILN_PARAM_LOCAL, .offset = 8, .bytes = 8}};
static kiln_kernel_info kernels[] = {{.name = "k",
                                      .params = params,
                                      .param_count = 2,
                                      .arg_bytes = 24,
                                      .uses = KILN_USES_ASSERT,
                                      .texts = {"x > 0", 6}}};
static char *includes[] = {"headers/a.h"};
static kiln_entry entries[] = {{.name = "k", .symbol = "k"}};
/* Those of the first two jobs. */
static kiln_result results[] = {
    {KILN_JOB_PREPARE, .prepared = {.bitcode = {"BC", 2},
                                    .kernels = kernels,
                                    .kernel_count = 1,
                                    .includes = includes,
                                    .include_count = 1}},
    {KILN_JOB_COMPILE, .binary = {.code = {"PTX", 3}, .entries = entries, .entry_count = 1}},
};

static void add_written(GPtrArray *seeds, kiln_wire *writer)
{
    g_assert(kiln_wire_complete(writer));
    g_ptr_array_add(seeds, g_bytes_new_take(writer->bytes.data, writer->bytes.size));
}

/* What a launch relies on as it packs the arguments. */
static void check_kernels(const kiln_prepared *prepared)
{
    for (uint32_t k = 0; k < prepared->kernel_count; k++) {
        const kiln_kernel_info *kernel = &prepared->kernels[k];
        g_assert(!(kernel->uses & KILN_USES_REPORT) || kernel->arg_bytes >= sizeof(void *));
        for (uint32_t i = 0; i < kernel->param_count; i++) {
            const kiln_param *param = &kernel->params[i];
            uint64_t bytes = param->kind == KILN_PARAM_VALUE ? param->bytes : sizeof(uint64_t);
            g_assert(param->name && param->offset + bytes <= kernel->arg_bytes);
        }
    }
}

static void check_answer(const kiln_job *job, kiln_result *result)
{
    g_assert(result->kind == job->kind);
    check_kernels(&result->prepared);
    g_assert(!job->compile.kernel || result->binary.entry_count > 0);
    kiln_result_clear(result);
}

/* ---- Messages */

static bool run_job(kiln_bytes input)
{
    kiln_job job = {0};
    kiln_wire reader = kiln_wire_reader(input), writer = {0};
    kiln_wire_job(&reader, &job);
    bool whole = kiln_wire_complete(&reader);
    if (whole) {
        kiln_job_describe(&job);
        kiln_wire_job(&writer, &job);
        g_assert(kiln_wire_complete(&writer) && writer.bytes.size <= input.size);
    }
    free(writer.bytes.data);
    kiln_job_clear(&job);
    return whole;
}

static void seed_job(GPtrArray *seeds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        kiln_wire writer = {0};
        kiln_wire_job(&writer, (kiln_job *)&jobs[i]);
        add_written(seeds, &writer);
    }
}

const fuzz_target fuzz_job = {"job", run_job, seed_job};

static bool run_reply(kiln_bytes input)
{
    kiln_reply reply = {0};
    kiln_wire reader = kiln_wire_reader(input), writer = {0};
    kiln_wire_reply(&reader, &reply);
    bool whole = kiln_wire_complete(&reader);
    if (whole) {
        g_assert(reply.status == KILN_OK || reply.message);
        check_kernels(&reply.result.prepared);
        kiln_wire_reply(&writer, &reply);
        g_assert(kiln_wire_complete(&writer) && writer.bytes.size <= input.size);
    }
    free(writer.bytes.data);
    free(reply.message);
    kiln_result_clear(&reply.result);
    return whole;
}

static void seed_reply(GPtrArray *seeds)
{
    kiln_reply replies[] = {{.result = results[0]},
                            {.result = results[1]},
                            {.status = KILN_ERROR_COMPILE, .message = "no"}};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        kiln_wire writer = {0};
        kiln_wire_reply(&writer, &replies[i]);
        add_written(seeds, &writer);
    }
}

const fuzz_target fuzz_reply = {"reply", run_reply, seed_reply};

/* ---- Cache entries. The first byte chooses the job. */

static kiln_compiler_setup setup;
static kiln_cache cache;
static kiln_cache_slot slots[G_N_ELEMENTS(results)];

static void open_cache(void)
{
    if (cache.folder)
        return;
    g_assert(kiln_compiler_setup_init(&setup, &(kiln_compiler_settings){0}) == KILN_OK);
    g_assert(kiln_cache_init(&cache, &setup, "cache") && kiln_make_folders("cache", S_IRWXU));
    g_assert(kiln_make_folders("headers", S_IRWXU) &&
             kiln_write_file(includes[0], (kiln_bytes){"\n", 1}));
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        kiln_result unused = {0};
        kiln_cache_load(&cache, &jobs[i], &slots[i], &unused);
        kiln_result_clear(&unused);
    }
}

/* An entry names files, which Kiln then reads. A string follows its length, whose last byte is 0.
 */
static bool leaves_the_folder(kiln_bytes input)
{
    return memmem(input.data, input.size, "\0/", 2) || memmem(input.data, input.size, "..", 2);
}

static bool run_entry(kiln_bytes input)
{
    if (input.size == 0 || leaves_the_folder(input))
        return false;
    open_cache();
    size_t which = *(uint8_t *)input.data % G_N_ELEMENTS(slots);
    kiln_wire entry = {0};
    KILN_WIRE_PLAIN(&entry, slots[which].key);
    kiln_wire_raw(&entry, (char *)input.data + 1, input.size - 1);
    kiln_wire_seal(&entry);
    (void)remove(slots[which].path); /* Replacing a file makes ext4 write it out. */
    g_assert(kiln_write_file(slots[which].path, entry.bytes));
    free(entry.bytes.data);

    kiln_result result = {0};
    bool hit = kiln_cache_load(&cache, &jobs[which], &slots[which], &result);
    if (hit)
        check_answer(&jobs[which], &result);
    return hit;
}

static void seed_entry(GPtrArray *seeds)
{
    open_cache();
    for (uint8_t which = 0; which < (uint8_t)G_N_ELEMENTS(results); which++) {
        kiln_wire writer = {0};
        KILN_WIRE_PLAIN(&writer, which);
        kiln_wire_result(&writer, &results[which]);
        if (which == KILN_JOB_PREPARE) {
            /* As inputs.c records them, with stamps that are out of date. */
            char *paths[] = {includes[0], "cache"};
            for (uint8_t is_folder = 0; is_folder < 2; is_folder++) {
                kiln_hash hashes[2] = {{0}, is_folder ? (kiln_hash){0} : kiln_hash_of("\n", 1)};
                kiln_wire_string(&writer, &paths[is_folder]);
                KILN_WIRE_PLAIN(&writer, is_folder);
                KILN_WIRE_PLAIN(&writer, hashes);
            }
        }
        add_written(seeds, &writer);
    }
}

const fuzz_target fuzz_entry = {"entry", run_entry, seed_entry};

/* ---- The precompiled part of an embedded image, which is the only part that libkiln parses. */

static bool run_bundle(kiln_bytes input)
{
    kiln_wire sealed = {0};
    kiln_wire_raw(&sealed, input.data, input.size);
    kiln_wire_seal(&sealed);
    kiln_bundle_list list = {0};
    bool answered = kiln_bundle_list_add(&list, sealed.bytes);
    free(sealed.bytes.data);
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        kiln_result result = {0};
        bool found = kiln_bundle_list_find(&list, &jobs[i], KILN_BUNDLE_ANY, &result);
        if (found)
            check_answer(&jobs[i], &result);
        answered &= found;
    }
    kiln_bundle_list_clear(&list);
    return answered;
}

static void wire_encoded(kiln_wire *writer, kiln_result *result)
{
    kiln_wire inner = {0};
    kiln_wire_result(&inner, result);
    kiln_wire_bytes(writer, &inner.bytes);
    free(inner.bytes.data);
}

/* As bundle.c writes one, which takes a worker. */
static void seed_bundle(GPtrArray *seeds)
{
    char *release = PACKAGE_STRING, *archs[] = {"sm_80", "gfx908", "cpu"};
    uint32_t protocol = KILN_PROTOCOL_VERSION, count = G_N_ELEMENTS(archs), flags = 0;
    kiln_hash hashes[] = {kiln_hash_of("IR", 2), kiln_hash_of("BC", 2)};
    kiln_host_cpu cpu = {0};
    kiln_wire writer = {0};
    kiln_wire_string(&writer, &release);
    KILN_WIRE_PLAIN(&writer, protocol);
    KILN_WIRE_PLAIN(&writer, hashes);
    KILN_WIRE_PLAIN(&writer, cpu);
    wire_encoded(&writer, &results[0]);
    KILN_WIRE_PLAIN(&writer, count);
    for (uint32_t i = 0; i < count; i++) {
        kiln_wire_string(&writer, &archs[i]);
        KILN_WIRE_PLAIN(&writer, flags);
        wire_encoded(&writer, &results[1]);
    }
    add_written(seeds, &writer);
}

const fuzz_target fuzz_bundle = {"bundle", run_bundle, seed_bundle};

/* ---- printf's records, after the kernel's texts. Any words at all are acceptable. */

enum { TEXT_BYTES = 96 };

static bool run_print(kiln_bytes input)
{
    if (input.size < TEXT_BYTES + sizeof(uint64_t))
        return false;
    size_t count = (input.size - TEXT_BYTES) / sizeof(uint64_t);
    g_autofree char *texts = memcpy(g_malloc0(TEXT_BYTES + 1), input.data, TEXT_BYTES);
    g_autofree uint64_t *words = g_memdup2((char *)input.data + TEXT_BYTES, count * sizeof *words);
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
    FILE *out = stdout, *err = stderr;
    stdout = stderr = nowhere;
    kiln_print_records((kiln_bytes){texts, TEXT_BYTES}, words, count);
    stdout = out;
    stderr = err;
    return true;
}

static void seed_print(GPtrArray *seeds)
{
    const struct {
        char texts[TEXT_BYTES];
        uint64_t words[13];
    } seed = {"tiisffdwp\0%-*hhd %.2s %v2f %5$+a %7$ls %8$p %%\n",
              {0, 10, 4, 300, 3, 'a', 1, 2, 3, 4, 'w', 5, TEXT_BYTES}};
    g_ptr_array_add(seeds, g_bytes_new(&seed, sizeof seed));
}

const fuzz_target fuzz_print = {"print", run_print, seed_print};
