#include "lib/move_kernels.h"

#include "lib/embedded.h"
#include "lib/queue.h"

#include <string.h>

/* A work-item stores its 16 bytes at once, whatever their alignment. The last may have fewer, and
 * stores them one by one. WHOLE defines %value; ONE defines %byte, the Nth of them. */
#define KERNEL(signature, whole, one)                                   \
    "define void @" signature " \"kiln-kernel\" {\n"                    \
    "start:\n"                                                          \
    "  %id = call i64 @kiln_global_id(i32 0)\n"                         \
    "  %first = shl nuw i64 %id, 4\n"                                   \
    "  %left = sub i64 %bytes, %first\n"                                \
    "  %target = getelementptr i8, ptr %to, i64 %first\n"               \
    "  %is_last = icmp ult i64 %left, 16\n"                             \
    "  br i1 %is_last, label %one, label %whole\n"                      \
    "whole:\n" whole "  store <4 x i32> %value, ptr %target, align 1\n" \
    "  ret void\n"                                                      \
    "one:\n"                                                            \
    "  %n = phi i64 [0, %start], [%next, %one]\n" one                   \
    "  %place = getelementptr i8, ptr %target, i64 %n\n"                \
    "  store volatile i8 %byte, ptr %place\n"                           \
    "  %next = add i64 %n, 1\n"                                         \
    "  %more = icmp ult i64 %next, %left\n"                             \
    "  br i1 %more, label %one, label %end\n"                           \
    "end:\n"                                                            \
    "  ret void\n"                                                      \
    "}\n"

#define COPY                                                        \
    KERNEL("kiln_copy(ptr %to, i64 %bytes, ptr %from)",             \
           "  %source = getelementptr i8, ptr %from, i64 %first\n"  \
           "  %value = load <4 x i32>, ptr %source, align 1\n",     \
           "  %offset = add i64 %first, %n\n"                       \
           "  %origin = getelementptr i8, ptr %from, i64 %offset\n" \
           "  %byte = load i8, ptr %origin\n")

#define FILL                                                       \
    KERNEL("kiln_fill(ptr %to, i64 %bytes, <4 x i32> %value)", "", \
           "  %pattern = bitcast <4 x i32> %value to <16 x i8>\n"  \
           "  %byte = extractelement <16 x i8> %pattern, i64 %n\n")

static const char code[] = "declare i64 @kiln_global_id(i32)\n" COPY FILL;

/* The context keeps the module, under an id that no image's digest will be. */
static kiln_status find_kernel(kiln_context *context, const char *name, kiln_kernel **kernel)
{
    const kiln_module_id id = {{0, 0}};
    kiln_module *module = kiln_module_find(context, id);
    if (!module) {
        KILN_TRY(kiln_module_register(context, code, sizeof code - 1,
                                      KILN_DESC(kiln_module_desc, .name = "Kiln's own kernels"),
                                      &module));
        module = kiln_module_adopt(module, id);
    }
    return kiln_module_kernel(module, name, kernel);
}

static kiln_status launch(kiln_queue *queue, const char *name, void *to, uint64_t bytes,
                          kiln_arg source, const kiln_submit_desc *options)
{
    kiln_kernel *kernel = NULL;
    KILN_TRY(find_kernel(queue->context, name, &kernel));
    return kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(to), KILN_ARG(bytes), source}, 3,
                       KILN_DESC(kiln_launch_desc,
                                 .global = KILN_RANGE(kiln_divide_up(bytes, KILN_MOVE_BYTES)),
                                 .after = options->after, .event = options->event));
}

kiln_status kiln_move_launch(kiln_queue *queue, const kiln_command *command,
                             const kiln_submit_desc *options)
{
    if (command->kind == KILN_COMMAND_COPY)
        return launch(queue, "kiln_copy", command->copy.to, command->copy.bytes,
                      (kiln_arg)KILN_ARG(command->copy.from), options);
    char pattern[KILN_MOVE_BYTES];
    size_t each = command->fill.pattern_bytes;
    for (size_t done = 0; done < sizeof pattern; done += each)
        memcpy(pattern + done, command->fill.pattern, each);
    return launch(queue, "kiln_fill", command->fill.to, each * command->fill.count,
                  (kiln_arg)KILN_ARG(pattern), options);
}
