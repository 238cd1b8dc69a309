/* Writes a kernel's image (common/image.h) into the host's module. */
#include "common/image.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"

#include <llvm-c/BitWriter.h>
#include <stdalign.h>
#include <string.h>
#include <xxhash.h>

static kiln_image_part append_part(GString *image, const char *data, size_t bytes)
{
    while (image->len % alignof(kiln_image))
        g_string_append_c(image, '\0');
    kiln_image_part part = {image->len, bytes};
    g_string_append_len(image, data, (gssize)bytes);
    g_string_append_c(image, '\0');
    return part;
}

static GString *build_image(const char *source, const char *kernel, LLVMMemoryBufferRef bitcode,
                            GBytes *precompiled)
{
    kiln_image header = {.version = KILN_IMAGE_VERSION};
    memcpy(header.magic, KILN_IMAGE_MAGIC, sizeof header.magic);
    GString *image = g_string_new_len((const char *)&header, sizeof header);
    header.source = append_part(image, source, strlen(source));
    header.kernel = append_part(image, kernel, strlen(kernel));
    header.bitcode = append_part(image, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    header.precompiled =
        append_part(image, g_bytes_get_data(precompiled, NULL), g_bytes_get_size(precompiled));

    XXH128_hash_t digest = XXH3_128bits(image->str, image->len);
    header.digest[0] = digest.low64;
    header.digest[1] = digest.high64;
    memcpy(image->str, &header, sizeof header);
    return image;
}

static LLVMValueRef add_constant(LLVMModuleRef module, const char *name, const GString *bytes)
{
    LLVMValueRef value =
        LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes->str, bytes->len, true);
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetAlignment(global, alignof(kiln_image));
    return global;
}

LLVMValueRef kiln_embed_image(LLVMValueRef kernel, LLVMModuleRef device, bool precompile,
                              GError **error)
{
    LLVMModuleRef host = LLVMGetGlobalParent(kernel);
    size_t length;
    /* Without its folder, so that a build gives the same bytes wherever it runs. */
    g_autofree char *source = g_path_get_basename(LLVMGetSourceFileName(host, &length));
    LLVMSetSourceFileName(device, source, strlen(source));

    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(device);
    g_autoptr(GBytes) precompiled =
        precompile ? kiln_precompile(source, bitcode, error) : g_bytes_new(NULL, 0);
    g_autoptr(GString) image =
        precompiled ? build_image(source, kiln_ir_name(kernel), bitcode, precompiled) : NULL;
    LLVMDisposeMemoryBuffer(bitcode);
    if (!image)
        return NULL;

    g_autofree char *name = g_strconcat("kiln.image.", kiln_ir_name(kernel), NULL);
    return add_constant(host, name, image);
}
