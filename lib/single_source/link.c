/* The system's linkers have already chosen the definition of each KILN_EXTERNAL function, just as
 * they do for the host. This follows their pointers, and hands what it finds to the compiler. So
 * the cache's key holds every library's code as it is now. */
#include "lib/compiler/hash.h"
#include "lib/module/module.h"
#include "lib/single_source/images.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const kiln_linked_image **images; /* the kernel's first */
    size_t count, capacity;
    void *seen; /* a tsearch tree */
} closure;

static int compare_digests(const void *left, const void *right)
{
    const kiln_image *a = left, *b = right;
    return memcmp(a->digest, b->digest, sizeof a->digest);
}

static void leave_alone(void *image)
{
    (void)image;
}

static kiln_status include(closure *all, const kiln_linked_image *linked)
{
    if (tfind(linked->image, &all->seen, compare_digests))
        return KILN_OK;
    KILN_TRY(kiln_image_check_version(linked->image));
    if (all->count == all->capacity) {
        all->capacity = (2 * all->capacity) + 8;
        void *larger = reallocarray((void *)all->images, all->capacity, sizeof(void *));
        if (!larger)
            return kiln_no_memory("a list of external functions");
        all->images = (const kiln_linked_image **)larger;
    }
    if (!tsearch(linked->image, &all->seen, compare_digests))
        return kiln_no_memory("a list of external functions");
    all->images[all->count++] = linked;
    return KILN_OK;
}

static kiln_status gather(closure *all, const kiln_linked_image *root)
{
    KILN_TRY(include(all, root));
    for (size_t i = 0; i < all->count; i++)
        for (const kiln_linked_image *const *import = all->images[i]->imports; *import; import++)
            KILN_TRY(include(all, *import));
    return KILN_OK;
}

static kiln_module_id identify(const closure *all)
{
    kiln_hash hash = {0};
    for (size_t i = 0; i < all->count; i++) {
        const uint64_t *digest = all->images[i]->image->digest;
        const uint64_t words[] = {hash.low, hash.high, digest[0], digest[1]};
        hash = kiln_hash_of(words, sizeof words);
    }
    return (kiln_module_id){{hash.low, hash.high}};
}

static kiln_status find_or_link(kiln_context *context, const closure *all, kiln_module **module)
{
    kiln_module_id id = identify(all);
    *module = kiln_module_find(context, id);
    if (*module)
        return KILN_OK;
    kiln_part *parts = calloc(kiln_max(all->count, 1), sizeof *parts);
    if (!parts)
        return kiln_no_memory("a list of external functions");
    for (size_t i = 0; i < all->count; i++) {
        const kiln_image *image = all->images[i]->image;
        parts[i] =
            (kiln_part){kiln_image_text(image, image->source),
                        {(void *)kiln_image_text(image, image->bitcode), image->bitcode.bytes}};
    }
    kiln_prepare_job job = {.name = parts[0].name, .parts = parts, .part_count = all->count};
    kiln_status status = kiln_module_prepare(context, job, module);
    free(parts);
    if (status == KILN_OK)
        *module = kiln_module_adopt(*module, id);
    return status;
}

kiln_status kiln_image_link(kiln_context *context, kiln_image_root *root, kiln_module **module)
{
    /* Threads can race only to store the same words, and half of an id names no module. */
    *module = kiln_module_find(context, (kiln_module_id){{root->memo[0], root->memo[1]}});
    if (*module)
        return KILN_OK;
    closure all = {0};
    kiln_status status = gather(&all, &root->linked);
    if (status == KILN_OK)
        status = find_or_link(context, &all, module);
    for (size_t i = 0; status == KILN_OK && i < 2; i++)
        root->memo[i] = (*module)->id.words[i];
    tdestroy(all.seen, leave_alone);
    free((void *)all.images);
    return status;
}
