#include "lib/compiler/bundle.h"

#include "arch/arch.h"
#include "common/error.h"
#include "config.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/hash.h"
#include "lib/compiler/host_cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Results stay encoded, since each job that finds one gets a copy. */
typedef struct {
    char *arch;
    uint32_t flags;
    kiln_bytes binary;
} image;

struct kiln_bundle {
    kiln_bundle *next;
    kiln_hash code, bitcode; /* before and after preparing */
    kiln_host_cpu cpu;       /* what "cpu" meant, if an image is for it */
    kiln_bytes prepared;
    image *images;
    uint32_t image_count;
};

static void wire_bundle(kiln_wire *wire, kiln_bundle *bundle)
{
    char *release = wire->reading ? NULL : PACKAGE_STRING;
    uint32_t protocol = KILN_PROTOCOL_VERSION;
    kiln_wire_string(wire, &release);
    KILN_WIRE_PLAIN(wire, protocol);
    wire->failed =
        wire->failed || strcmp(release, PACKAGE_STRING) != 0 || protocol != KILN_PROTOCOL_VERSION;
    if (wire->reading)
        free(release);

    KILN_WIRE_PLAIN(wire, bundle->code);
    KILN_WIRE_PLAIN(wire, bundle->bitcode);
    KILN_WIRE_PLAIN(wire, bundle->cpu);
    kiln_wire_bytes(wire, &bundle->prepared);
    KILN_WIRE_ARRAY(wire, bundle->images, bundle->image_count);
    for (uint32_t i = 0; i < bundle->image_count; i++) {
        kiln_wire_string(wire, &bundle->images[i].arch);
        KILN_WIRE_PLAIN(wire, bundle->images[i].flags);
        kiln_wire_bytes(wire, &bundle->images[i].binary);
    }
}

static void clear_bundle(kiln_bundle *bundle)
{
    for (uint32_t i = 0; i < bundle->image_count; i++) {
        free(bundle->images[i].arch);
        free(bundle->images[i].binary.data);
    }
    free(bundle->images);
    free(bundle->prepared.data);
}

/* ---- Making one */

static kiln_status no_memory(void)
{
    return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for code compiled ahead of time");
}

static kiln_status encode(kiln_result *result, kiln_bytes *bytes)
{
    kiln_wire wire = {0};
    kiln_wire_result(&wire, result);
    *bytes = wire.bytes;
    return kiln_wire_complete(&wire) ? KILN_OK : no_memory();
}

static kiln_status add_image(kiln_compiler *compiler, const kiln_compile_job *job,
                             kiln_bundle *bundle)
{
    image *images = reallocarray(bundle->images, bundle->image_count + 1, sizeof *images);
    if (!images)
        return no_memory();
    bundle->images = images;

    kiln_result result = {.kind = KILN_JOB_COMPILE};
    KILN_TRY(kiln_compiler_compile(compiler, job, &result.binary));
    image *added = &bundle->images[bundle->image_count++];
    *added = (image){.arch = strdup(job->arch), .flags = job->variant.flags};
    if (strcmp(job->arch, "cpu") == 0)
        bundle->cpu = kiln_host_cpu_identify();
    kiln_status status = added->arch ? encode(&result, &added->binary) : no_memory();
    kiln_result_clear(&result);
    return status;
}

/* Each combination of these gets an image, as launches may ask for any. */
static uint32_t launch_flags(const char *name)
{
    kiln_arch arch;
    kiln_arch_error error;
    return kiln_arch_parse(name, &arch, &error) && arch.processor->family == KILN_FAMILY_SPIRV
               ? KILN_VARIANT_PADDED_RANGE | KILN_VARIANT_SPIRV_1_0
               : KILN_VARIANT_SMALL_RANGE;
}

static kiln_status add_images(kiln_compiler *compiler, kiln_compile_job job,
                              const char *const *archs, size_t arch_count, kiln_bundle *bundle)
{
    for (size_t i = 0; i < arch_count; i++) {
        uint32_t flags = launch_flags(archs[i]);
        job.arch = archs[i];
        do {
            KILN_TRY(add_image(compiler, &job, bundle));
            job.variant.flags = (job.variant.flags - flags) & flags; /* the next subset */
        } while (job.variant.flags);
    }
    return KILN_OK;
}

static kiln_status seal(kiln_bundle *bundle, kiln_bytes *bytes)
{
    kiln_wire wire = {0};
    wire_bundle(&wire, bundle);
    kiln_wire_seal(&wire);
    if (!kiln_wire_complete(&wire)) {
        free(wire.bytes.data);
        return no_memory();
    }
    *bytes = wire.bytes;
    return KILN_OK;
}

kiln_status kiln_compiler_bundle(kiln_compiler *compiler, const kiln_prepare_job *job,
                                 const char *const *archs, size_t arch_count, kiln_bytes *bytes)
{
    kiln_result result = {.kind = KILN_JOB_PREPARE};
    KILN_TRY(kiln_compiler_prepare(compiler, job, &result.prepared));
    const kiln_compile_job each = {
        .name = job->name, .bitcode = result.prepared.bitcode, .dump_dir = job->dump_dir};
    kiln_bundle bundle = {.code = kiln_hash_of(job->code.data, job->code.size),
                          .bitcode = kiln_hash_of(each.bitcode.data, each.bitcode.size)};
    kiln_status status = encode(&result, &bundle.prepared);
    if (status == KILN_OK)
        status = add_images(compiler, each, archs, arch_count, &bundle);
    if (status == KILN_OK)
        status = seal(&bundle, bytes);
    clear_bundle(&bundle);
    kiln_result_clear(&result);
    return status;
}

/* ---- Using them */

bool kiln_bundle_list_add(kiln_bundle_list *list, kiln_bytes bytes)
{
    kiln_bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle)
        return false;
    kiln_wire wire = kiln_wire_unseal(bytes);
    wire_bundle(&wire, bundle);
    if (!kiln_wire_complete(&wire)) {
        clear_bundle(bundle);
        free(bundle);
        return false;
    }
    while (!atomic_compare_exchange_weak(&list->first, &bundle->next, bundle))
        continue;
    return true;
}

void kiln_bundle_list_clear(kiln_bundle_list *list)
{
    for (kiln_bundle *bundle = list->first, *next; bundle; bundle = next) {
        next = bundle->next;
        clear_bundle(bundle);
        free(bundle);
    }
}

static bool is_this_cpu(const kiln_host_cpu *cpu)
{
    kiln_host_cpu host = kiln_host_cpu_identify();
    return memcmp(cpu, &host, sizeof host) == 0;
}

/* How well an image serves a job: higher is better, and 0 is not at all. */
static uint64_t rate(const kiln_bundle *bundle, const image *candidate, const kiln_compile_job *job,
                     kiln_bundle_match match)
{
    const kiln_variant *variant = &job->variant;
    kiln_arch built;
    kiln_arch wanted;
    kiln_arch_error error;
    if (!kiln_arch_parse(candidate->arch, &built, &error) ||
        !kiln_arch_parse(job->arch, &wanted, &error))
        return 0;

    uint32_t width = built.processor->subgroup_size;
    bool exact = kiln_arch_equal(&built, &wanted);
    bool runs = strcmp(candidate->arch, "cpu") == 0 ? exact && is_this_cpu(&bundle->cpu)
                                                    : kiln_arch_runs_on(&built, &wanted);
    /* Code that relies on fewer promises than the launch makes is right for it too. */
    uint32_t unused_promises = variant->flags & ~candidate->flags & KILN_VARIANT_PROMISES;
    bool flags_suit = candidate->flags == (variant->flags & ~unused_promises);
    bool width_suits = !variant->subgroup_size || !width || variant->subgroup_size == width;
    if (!runs || !flags_suit || !width_suits)
        return 0;

    /* The CPU's loops over work-items gain much from a known group size. */
    bool tuned = built.processor->family == KILN_FAMILY_CPU &&
                 (variant->local_size[0] || variant->vector_width);
    if (match == KILN_BUNDLE_AS_GOOD && (!exact || tuned || job->constants.size > 0))
        return 0;
    return 1 + (candidate->flags != 0) +
           (2 * (exact ? UINT32_MAX : (uint64_t)built.processor->version));
}

static const kiln_bytes *find_binary(const kiln_bundle *first, const kiln_compile_job *job,
                                     kiln_bundle_match match)
{
    kiln_hash bitcode = kiln_hash_of(job->bitcode.data, job->bitcode.size);
    const kiln_bytes *best = NULL;
    uint64_t best_rating = 0;
    for (const kiln_bundle *bundle = first; bundle; bundle = bundle->next) {
        for (uint32_t i = 0; kiln_hash_equal(bundle->bitcode, bitcode) && i < bundle->image_count;
             i++) {
            uint64_t rating = rate(bundle, &bundle->images[i], job, match);
            if (rating > best_rating) {
                best = &bundle->images[i].binary;
                best_rating = rating;
            }
        }
    }
    return best;
}

static const kiln_bytes *find_prepared(const kiln_bundle *first, const kiln_prepare_job *job)
{
    kiln_hash code = kiln_hash_of(job->code.data, job->code.size);
    for (const kiln_bundle *bundle = first; bundle; bundle = bundle->next)
        if (kiln_hash_equal(bundle->code, code))
            return &bundle->prepared;
    return NULL;
}

/* An image holds all of its module's kernels. */
static bool keep_entry(kiln_binary *binary, const char *kernel)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < binary->entry_count; i++) {
        if (strcmp(binary->entries[i].name, kernel) == 0) {
            binary->entries[kept++] = binary->entries[i];
        } else {
            free(binary->entries[i].name);
            free(binary->entries[i].symbol);
        }
    }
    binary->entry_count = kept;
    return kept;
}

bool kiln_bundle_list_find(const kiln_bundle_list *list, const kiln_job *job,
                           kiln_bundle_match match, kiln_result *result)
{
    const kiln_bundle *first = list->first;
    if (!first || kiln_job_has_source(job) || job->prepare.partial)
        return false;
    const kiln_bytes *found = job->kind == KILN_JOB_PREPARE
                                  ? find_prepared(first, &job->prepare)
                                  : find_binary(first, &job->compile, match);
    if (!found)
        return false;
    kiln_wire wire = kiln_wire_reader(*found);
    kiln_wire_result(&wire, result);
    if (kiln_wire_complete(&wire) && kiln_result_answers(result, job) &&
        (!job->compile.kernel || keep_entry(&result->binary, job->compile.kernel)))
        return true;
    kiln_result_clear(result);
    return false;
}
