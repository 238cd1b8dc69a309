/* Moves each kernel into an embedded image, before anything is optimised for the host.
 *
 *   before:  define void @scale(ptr %x, float %a) { ... the kernel ... }
 *
 *   after:   @kiln.image.scale = internal constant [N x i8] c"KILN..."
 *            define void @scale(ptr %x, float %a) {
 *              ... list the arguments in %args ...
 *              call void @kiln_image_launch(ptr @kiln.image.scale, ptr %args, i64 2)
 *            }
 *
 * Every kernel, and every KILN_EXTERNAL function, has an image of its own, so editing one leaves
 * the cached code of the others valid. */
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"
#include "tools/cc/settings.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

static const char *signature_fault(LLVMValueRef kernel)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(kernel);
    if (LLVMGetTypeKind(LLVMGetReturnType(type)) != LLVMVoidTypeKind ||
        kiln_ir_attribute(kernel, 1, "sret"))
        return "must return void: write its result through a pointer";
    if (LLVMIsFunctionVarArg(type))
        return "must have a fixed list of parameters: remove the '...'";
    if (kiln_ir_attribute(kernel, LLVMAttributeFunctionIndex, "noreturn"))
        return "cannot be noreturn: its launch returns to the host";
    return NULL;
}

static void refuse(LLVMValueRef kernel, const char *fault, const char *detail)
{
    g_autofree char *message =
        g_strdup_printf("kernel '%s' %s%s", kiln_ir_name(kernel), fault, detail);
    kiln_report_error(kernel, message);
}

/* Gives NULL if it is refused. */
static LLVMValueRef embed(LLVMValueRef root, LLVMModuleRef device, const GPtrArray *imports,
                          bool precompile)
{
    if (!kiln_check_device_module(root, device, imports))
        return NULL;
    if (!kiln_has_debug_info(device))
        LLVMStripModuleDebugInfo(device); /* the lines that were kept only for that check */
    g_autoptr(GError) error = NULL;
    LLVMValueRef image = kiln_embed_image(root, device, precompile, &error);
    if (!image)
        refuse(root, "cannot be compiled for --arch: ", error->message);
    return image;
}

static void warn_not_precompiled(LLVMValueRef kernel, const char *import)
{
    g_autofree char *message =
        g_strdup_printf("kernel '%s' calls '%s' of another file, so it is compiled at run time "
                        "in spite of --arch",
                        kiln_ir_name(kernel), import);
    kiln_report_warning(kernel, message);
}

static LLVMValueRef image_of(LLVMValueRef kernel, const kiln_marks *marks)
{
    const char *fault = signature_fault(kernel);
    if (fault) {
        refuse(kernel, fault, "");
        return NULL;
    }
    LLVMModuleRef device = kiln_device_module(kernel, true, marks);
    g_autoptr(GPtrArray) imports = kiln_imports_of(device, marks);
    if (getenv(KILN_CC_ARCH) && imports->len)
        warn_not_precompiled(kernel, imports->pdata[0]);
    LLVMValueRef image = embed(kernel, device, imports, getenv(KILN_CC_ARCH) && !imports->len);
    LLVMDisposeModule(device);
    return image && imports->len ? kiln_add_image_root(image, imports) : image;
}

static void export_function(LLVMValueRef function, const kiln_marks *marks)
{
    LLVMModuleRef device = kiln_device_module(function, false, marks);
    g_autoptr(GPtrArray) imports = kiln_imports_of(device, marks);
    LLVMValueRef image = embed(function, device, imports, false);
    LLVMDisposeModule(device);
    if (image)
        kiln_export_image(function, image, imports);
}

static void split_kernels(const kiln_marks *marks)
{
    /* A kernel may call another as a plain function, so all are copied before any is replaced. */
    g_autofree LLVMValueRef *images = g_new(LLVMValueRef, marks->kernels->len);
    for (unsigned i = 0; i < marks->kernels->len; i++)
        images[i] = image_of(marks->kernels->pdata[i], marks);
    kiln_keep_lines(marks);
    for (unsigned i = 0; i < marks->kernels->len; i++)
        if (images[i])
            kiln_replace_with_stub(marks->kernels->pdata[i], images[i]);
}

void kiln_split_module(LLVMModuleRef module)
{
    g_auto(kiln_marks) marks = kiln_marks_take(module);
    for (unsigned i = 0; i < marks.exports->len; i++)
        export_function(marks.exports->pdata[i], &marks);
    if (marks.kernels->len) {
        split_kernels(&marks);
        /* A helper that only kernels used may call what the host lacks. */
        kiln_remove_dead_globals(module);
    }
    kiln_define_host_builtins(module);
    if (getenv(KILN_CC_UNOPTIMISED))
        kiln_keep_unoptimised(module);
}
