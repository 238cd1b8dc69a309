/* The entry point of the stubs that kiln-cc writes.
 *
 * A context knows an image by its digest and keeps its own copy of the code. So nothing here
 * points into a library that may be unloaded, and no image points at a context. */
#include "lib/launch.h"
#include "common/error.h"
#include "common/image.h"
#include "lib/context.h"
#include "lib/embedded.h"

static const char *part_of(const kiln_image *image, kiln_image_part part)
{
    return (const char *)image + part.offset;
}

static kiln_status check_version(const kiln_image *image)
{
    if (image->version <= KILN_IMAGE_VERSION)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "kernel '%s' of %s was built by a newer kiln-cc (image version %u; this "
                     "libkiln reads up to %d): upgrade Kiln, or rebuild the program",
                     part_of(image, image->kernel), part_of(image, image->source), image->version,
                     KILN_IMAGE_VERSION);
}

static kiln_status load_module(kiln_context *context, const kiln_image *image, kiln_module **module)
{
    KILN_TRY(check_version(image));
    if (image->precompiled.bytes) {
        kiln_bytes bundle = {(void *)part_of(image, image->precompiled), image->precompiled.bytes};
        KILN_TRY(kiln_compiler_preload(context->compiler, bundle));
    }
    return kiln_module_register(context, part_of(image, image->bitcode), image->bitcode.bytes,
                                KILN_DESC(kiln_module_desc, .name = part_of(image, image->source)),
                                module);
}

static kiln_status find_kernel(kiln_context *context, const kiln_image *image, kiln_kernel **kernel)
{
    kiln_module_id id = {{image->digest[0], image->digest[1]}};
    kiln_module *module = kiln_module_find(context, id);
    if (!module) {
        KILN_TRY(load_module(context, image, &module));
        module = kiln_module_adopt(module, id);
    }
    return kiln_module_kernel(module, part_of(image, image->kernel), kernel);
}

void kiln_image_launch(const kiln_image *image, const kiln_arg *args, size_t count)
{
    kiln_context *context = kiln_launch_claim(part_of(image, image->kernel));
    if (!context)
        return;
    kiln_kernel *kernel;
    kiln_status status = find_kernel(context, image, &kernel);
    if (status == KILN_OK)
        kiln_launch_supply(kernel, args, count);
    else
        kiln_launch_abandon(status);
}
