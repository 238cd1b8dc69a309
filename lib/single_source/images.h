/* Turns the images that kiln-cc embeds into modules that their context owns
 * (lib/module/embedded.h). */
#ifndef KILN_LIB_SINGLE_SOURCE_IMAGES_H
#define KILN_LIB_SINGLE_SOURCE_IMAGES_H

#include "common/image.h"

static inline const char *kiln_image_text(const kiln_image *image, kiln_image_part part)
{
    return (const char *)image + part.offset;
}

kiln_status kiln_image_check_version(const kiln_image *image);

/* Finds or links the module of a kernel that calls functions of other files. */
kiln_status kiln_image_link(kiln_context *context, kiln_image_root *root, kiln_module **module);

#endif
