#include "lib/module/constants.h"

static void append(kiln_constants *constants, kiln_constant constant, const char *value)
{
    size_t bytes = sizeof constant + constant.bytes;
    if (constant.bytes == 0 || bytes > sizeof constants->records - constants->size)
        return;
    char *record = constants->records + constants->size;
    memmove(record + sizeof constant, value, constant.bytes);
    memcpy(record, &constant, sizeof constant);
    constants->size += bytes;
}

/* One record for each stretch between the parameter's gaps. */
static void gather_param(const kiln_param *param, const char *value, kiln_constants *constants)
{
    const char *gaps = param->gaps.size == param->bytes ? param->gaps.data : NULL;
    for (uint32_t start = 0, end = 0; start < param->bytes; start = end + 1) {
        const char *gap = gaps ? memchr(gaps + start, 1, param->bytes - start) : NULL;
        end = gap ? (uint32_t)(gap - gaps) : param->bytes;
        append(constants, (kiln_constant){param->offset + start, end - start}, value + start);
    }
}

void kiln_constants_gather(const kiln_kernel_info *kernel, const kiln_arg *args,
                           kiln_constants *constants)
{
    constants->size = 0;
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const kiln_param *param = &kernel->params[i];
        if ((param->constant || args[i].flags == KILN_ARG_CONSTANT) &&
            param->kind == KILN_PARAM_VALUE)
            gather_param(param, args[i].value, constants);
    }
}

static bool holds(kiln_bytes list, kiln_constant wanted, const char *value)
{
    kiln_constant constant;
    for (const char *held; (held = kiln_constant_take(&list, &constant));)
        if (constant.offset == wanted.offset)
            return constant.bytes == wanted.bytes && memcmp(held, value, wanted.bytes) == 0;
    return false;
}

void kiln_constants_intersect(kiln_constants *constants, kiln_bytes other)
{
    kiln_bytes list = {constants->records, constants->size};
    constants->size = 0;
    kiln_constant constant;
    for (const char *value; (value = kiln_constant_take(&list, &constant));)
        if (holds(other, constant, value))
            append(constants, constant, value);
}
