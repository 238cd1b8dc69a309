/* The functions that the driver links into a module. */
#include "tests/doubles/cuda/ptx/thread.h"

#include <stdio.h>

enum { MAX_PRINTF_ARGUMENTS = 32 };

static uint64_t parameter(const ptx_thread *t, unsigned index)
{
    const ptx_frame *frame = ptx_top_frame(t);
    const GArray *parameters = frame->function->kernel.parameters;
    uint64_t value = 0;
    if (index < parameters->len) {
        ptx_span span = g_array_index(parameters, ptx_span, index);
        memcpy(&value, ptx_frame_bytes(t, frame, span), MIN(span.bytes, sizeof value));
    }
    return value;
}

static const char *read_string(ptx_thread *t, uint64_t address)
{
    if (!address)
        return "(null)";
    size_t length = 0;
    const uint8_t *start = ptx_locate(t, SPACE_GENERIC, address, 1, false);
    while (*ptx_locate(t, SPACE_GENERIC, address + length, 1, false))
        length++;
    return (const char *)start;
}

typedef struct {
    ptx_thread *thread;
    uint64_t address;
    uint32_t count;
} argument_list;

static uint64_t next_argument(argument_list *list, unsigned bytes)
{
    uint64_t value = 0;
    list->address = (list->address + bytes - 1) / bytes * bytes;
    memcpy(&value, ptx_locate(list->thread, SPACE_GENERIC, list->address, bytes, false), bytes);
    list->address += bytes;
    list->count++;
    return value;
}

/* Prints the conversion at `format`, and gives its length. Like a card, it prints as they stand
 * those that it does not know and those past the last argument that it can take. */
static size_t print_conversion(GString *out, const char *format, argument_list *list)
{
    size_t sized = 1 + strspn(format + 1, "#0- +123456789.");
    size_t length = sized + strspn(format + sized, "hl");
    char letter = format[length], conversion[32];
    if (!letter || !strchr("cdiouxXpeEfgGaAs", letter) || length + 2 > sizeof conversion ||
        list->count == MAX_PRINTF_ARGUMENTS) {
        g_string_append_c(out, '%');
        return format[1] == '%' ? 2 : 1;
    }
    g_strlcpy(conversion, format, length + 2);
    if (strchr("eEfgGaA", letter))
        g_string_append_printf(
            out, conversion,
            ptx_unpack(next_argument(list, 8), (ptx_type){KIND_REAL, 64, 1}, false));
    else if (letter == 's')
        g_string_append_printf(out, conversion, read_string(list->thread, next_argument(list, 8)));
    else if (letter == 'p' || format[sized] == 'l')
        g_string_append_printf(out, conversion, next_argument(list, 8));
    else
        g_string_append_printf(out, conversion, (uint32_t)next_argument(list, 4));
    return length + 1;
}

/* Its result is the number of arguments, not of characters. */
static void run_vprintf(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    GString *out = t->grid->launch->printed;
    argument_list list = {t, parameter(t, 1), 0};
    for (const char *at = read_string(t, parameter(t, 0)); *at;) {
        if (*at == '%')
            at += print_conversion(out, at, &list);
        else
            g_string_append_c(out, *at++);
    }
    const ptx_frame *frame = ptx_top_frame(t);
    ptx_span result = frame->function->result;
    memcpy(ptx_frame_bytes(t, frame, result), &list.count, MIN(result.bytes, sizeof list.count));
}

static void run_assertfail(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    const uint32_t *block = t->grid->block_id, *size = t->grid->launch->block;
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            read_string(t, parameter(t, 1)), (unsigned)parameter(t, 2),
            read_string(t, parameter(t, 3)), block[0], block[1], block[2], t->index % size[0],
            t->index / size[0] % size[1], t->index / size[0] / size[1],
            read_string(t, parameter(t, 0)));
    ptx_fault(t, PTX_ASSERT, "fails an assertion");
}

static void run_missing(ptx_thread *t, const ptx_op *op)
{
    (void)op;
    fake_unsupported("a kernel calls %s", ptx_top_frame(t)->function->name);
}

ptx_action *ptx_find_service(const char *name)
{
    if (g_str_equal(name, "malloc") || g_str_equal(name, "free"))
        return run_missing;
    if (g_str_equal(name, "__assertfail"))
        return run_assertfail;
    return g_str_equal(name, "vprintf") ? run_vprintf : NULL;
}
