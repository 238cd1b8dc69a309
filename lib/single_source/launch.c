/* The entry point of the stubs that kiln-cc writes.
 *
 * A context knows an image by its digest and keeps its own copy of the code. So nothing here
 * points into a library that may be unloaded, and no image points at a context. */
#include "lib/launch/launch.h"
#include "common/error.h"
#include "lib/context/context.h"
#include "lib/module/embedded.h"
#include "lib/single_source/images.h"

kiln_status kiln_image_check_version(const kiln_image *image)
{
    if (image->version <= KILN_IMAGE_VERSION)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "kernel '%s' of %s was built by a newer kiln-cc (image version %u; this "
                     "libkiln reads up to %d): upgrade Kiln, or rebuild the program",
                     kiln_image_text(image, image->kernel), kiln_image_text(image, image->source),
                     image->version, KILN_IMAGE_VERSION);
}

static kiln_status load_module(kiln_context *context, const kiln_image *image, kiln_module **module)
{
    KILN_TRY(kiln_image_check_version(image));
    if (image->precompiled.bytes) {
        kiln_bytes bundle = {(void *)kiln_image_text(image, image->precompiled),
                             image->precompiled.bytes};
        KILN_TRY(kiln_compiler_preload(context->compiler, bundle));
    }
    return kiln_module_register(
        context, kiln_image_text(image, image->bitcode), image->bitcode.bytes,
        KILN_DESC(kiln_module_desc, .name = kiln_image_text(image, image->source)), module);
}

static kiln_status find_module(kiln_context *context, const kiln_image *image, kiln_module **module)
{
    kiln_module_id id = {{image->digest[0], image->digest[1]}};
    *module = kiln_module_find(context, id);
    if (!*module) {
        KILN_TRY(load_module(context, image, module));
        *module = kiln_module_adopt(*module, id);
    }
    return KILN_OK;
}

/* root is NULL unless the kernel has imports. */
static void launch(const kiln_image *image, kiln_image_root *root, const kiln_arg *args,
                   size_t count)
{
    const char *name = kiln_image_text(image, image->kernel);
    kiln_context *context = kiln_launch_claim(name);
    if (!context)
        return;
    kiln_module *module = NULL;
    kiln_kernel *kernel = NULL;
    kiln_status status =
        root ? kiln_image_link(context, root, &module) : find_module(context, image, &module);
    if (status == KILN_OK)
        status = kiln_module_kernel(module, name, &kernel);
    if (status == KILN_OK)
        kiln_launch_supply(kernel, args, count);
    else
        kiln_launch_abandon(status);
}

void kiln_image_launch(const kiln_image *image, const kiln_arg *args, size_t count)
{
    launch(image, NULL, args, count);
}

void kiln_image_launch_linked(kiln_image_root *root, const kiln_arg *args, size_t count)
{
    launch(root->linked.image, root, args, count);
}
