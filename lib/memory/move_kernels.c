#include "lib/memory/move_kernels.h"

#include "lib/launch/launch.h"
#include "lib/module/embedded.h"
#include "lib/module/module.h"
#include "lib/queue/queue.h"

#include <string.h>

/* A work-item stores its 16 bytes at once, whatever their alignment. The last may have fewer, and
 * stores them one by one. WHOLE defines %value; ONE defines %byte, the Nth of them. */
#define KERNEL(signature, start, whole, one)                            \
    "define void @" signature " \"kiln-kernel\" {\n"                    \
    "start:\n" start "  %id = call i64 @kiln_global_id(i32 0)\n"        \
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

#define COPY_WHOLE                                          \
    "  %source = getelementptr i8, ptr %from, i64 %first\n" \
    "  %value = load <4 x i32>, ptr %source, align 1\n"

#define COPY_ONE                                             \
    "  %offset = add i64 %first, %n\n"                       \
    "  %origin = getelementptr i8, ptr %from, i64 %offset\n" \
    "  %byte = load i8, ptr %origin\n"

#define COPY KERNEL("kiln_copy(ptr %to, i64 %bytes, ptr %from)", "", COPY_WHOLE, COPY_ONE)

/* Defines %to or %from as the start of this work-item's row. */
#define ROW(side)                                                   \
    "  %" side "_row = mul i64 %row, %" side "_pitch\n"             \
    "  %" side "_slice = mul i64 %slice, %" side "_slice_pitch\n"   \
    "  %" side "_offset = add i64 %" side "_row, %" side "_slice\n" \
    "  %" side " = getelementptr i8, ptr %" side "_box, i64 %" side "_offset\n"

#define COPY_BOX                                                                             \
    KERNEL("kiln_copy_strided(ptr %to_box, i64 %to_pitch, i64 %to_slice_pitch, i64 %bytes, " \
           "ptr %from_box, i64 %from_pitch, i64 %from_slice_pitch)",                         \
           "  %row = call i64 @kiln_global_id(i32 1)\n"                                      \
           "  %slice = call i64 @kiln_global_id(i32 2)\n" ROW("to") ROW("from"),             \
           COPY_WHOLE, COPY_ONE)

#define FILL                                                           \
    KERNEL("kiln_fill(ptr %to, i64 %bytes, <4 x i32> %value)", "", "", \
           "  %pattern = bitcast <4 x i32> %value to <16 x i8>\n"      \
           "  %byte = extractelement <16 x i8> %pattern, i64 %n\n")

static const char code[] = "declare i64 @kiln_global_id(i32)\n" COPY COPY_BOX FILL;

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

/* The range is in bytes. */
static kiln_status build(kiln_queue *queue, const char *name, const kiln_arg *args,
                         kiln_range range, kiln_events after, kiln_event **event)
{
    kiln_kernel *kernel = NULL;
    KILN_TRY(find_kernel(queue->context, name, &kernel));
    range.size[0] = kiln_divide_up(range.size[0], KILN_MOVE_BYTES);
    return kiln_launch_make(queue, kernel, args, kernel->info->param_count,
                            KILN_DESC(kiln_launch_desc, .global = range, .after = after), event);
}

kiln_status kiln_move_build(kiln_queue *queue, const kiln_command *command, kiln_events after,
                            kiln_event **event)
{
    if (command->kind == KILN_COMMAND_COPY) {
        const kiln_arg args[] = {KILN_ARG(command->copy.to), KILN_ARG(command->copy.bytes),
                                 KILN_ARG(command->copy.from)};
        return build(queue, "kiln_copy", args, KILN_RANGE(command->copy.bytes), after, event);
    }
    if (command->kind == KILN_COMMAND_COPY_BOX) {
        const kiln_box *box = &command->box;
        const kiln_arg args[] = {KILN_ARG(box->to),           KILN_ARG(box->to_pitch[0]),
                                 KILN_ARG(box->to_pitch[1]),  KILN_ARG(box->width),
                                 KILN_ARG(box->from),         KILN_ARG(box->from_pitch[0]),
                                 KILN_ARG(box->from_pitch[1])};
        return build(queue, "kiln_copy_strided", args,
                     KILN_RANGE(box->width, box->rows, box->slices), after, event);
    }
    char pattern[KILN_MOVE_BYTES];
    size_t each = command->fill.pattern_bytes, bytes = each * command->fill.count;
    for (size_t done = 0; done < sizeof pattern; done += each)
        memcpy(pattern + done, command->fill.pattern, each);
    const kiln_arg args[] = {KILN_ARG(command->fill.to), KILN_ARG(bytes), KILN_ARG(pattern)};
    return build(queue, "kiln_fill", args, KILN_RANGE(bytes), after, event);
}
