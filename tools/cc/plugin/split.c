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
 * Every kernel has an image of its own, so one that cannot run does not spoil its neighbours, and
 * editing one leaves the cached code of the others valid. */
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"
#include "tools/cc/settings.h"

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

static LLVMValueRef image_of(LLVMValueRef kernel, const kiln_marks *marks)
{
    const char *fault = signature_fault(kernel);
    if (fault) {
        refuse(kernel, fault, "");
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    LLVMModuleRef device = kiln_device_module(kernel, marks);
    LLVMValueRef image = kiln_embed_image(kernel, device, &error);
    LLVMDisposeModule(device);
    if (!image)
        refuse(kernel, "cannot be compiled for --arch: ", error->message);
    return image;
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
    if (marks.kernels->len) {
        split_kernels(&marks);
        /* A helper that only kernels used may call what the host lacks. */
        kiln_remove_dead_globals(module);
    }
    kiln_define_host_builtins(module);
    if (getenv(KILN_CC_UNOPTIMISED))
        kiln_keep_unoptimised(module);
}
