/* What kiln-cc embeds in an object for each kernel.
 *
 * This is a stored format: every later release must launch the images of every earlier one. A new
 * version may add fields after the last, and must leave these as they are.
 *
 * An image is this header and then its parts, little-endian and aligned to 8 bytes. It is constant
 * and holds no address, so it needs no relocation and no constructor. */
#ifndef KILN_COMMON_IMAGE_H
#define KILN_COMMON_IMAGE_H

#include <kiln.h>
#include <stdint.h>

#define KILN_IMAGE_MAGIC "KILN"
enum { KILN_IMAGE_VERSION = 1 };

/* A NUL follows each part, and is not counted. */
typedef struct {
    uint64_t offset; /* from the start of the image */
    uint64_t bytes;
} kiln_image_part;

typedef struct {
    char magic[4];
    uint32_t version;
    uint64_t digest[2];          /* of the parts: two images with one digest are interchangeable */
    kiln_image_part source;      /* the file's name, for messages */
    kiln_image_part kernel;      /* its name, or the external function's */
    kiln_image_part bitcode;     /* the kernel and what it reaches, in the Kiln dialect */
    kiln_image_part precompiled; /* from --arch, or empty. A release may ignore it. */
} kiln_image;

/* What a kernel's stub calls: submits the image's kernel to this thread's current launch. There is
 * one argument for each IR parameter, as for kiln_launch: an i24 is 3 bytes, a byval its contents.
 */
#define KILN_IMAGE_LAUNCH "kiln_image_launch"
void kiln_image_launch(const kiln_image *image, const kiln_arg *args, size_t count);

/* An image, and those of the KILN_EXTERNAL functions that it calls. Such a function f has one under
 * the symbol f.KILN_EXTERNAL. Programs may hold copies of a library's, so this can never grow. */
#define KILN_EXTERNAL_SUFFIX ".KILN_EXTERNAL"
typedef struct kiln_linked_image {
    const kiln_image *image;
    const struct kiln_linked_image *const *imports; /* ends with NULL */
} kiln_linked_image;

typedef struct {
    kiln_linked_image linked;
    _Atomic uint64_t memo[2]; /* zeros at first, and then libkiln's own */
} kiln_image_root;

/* What the stub of a kernel with imports calls instead. */
#define KILN_IMAGE_LAUNCH_LINKED "kiln_image_launch_linked"
void kiln_image_launch_linked(kiln_image_root *root, const kiln_arg *args, size_t count);

#endif
