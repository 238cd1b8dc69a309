#include "bench/harness/problem.h"

#include <math.h>

size_t argument_bytes(const argument *arg)
{
    static const size_t sizes[] = {
        [TYPE_U8] = 1, [TYPE_I32] = 4, [TYPE_U32] = 4, [TYPE_F32] = 4, [TYPE_F64] = 8};
    return sizes[arg->type] * arg->count;
}

double element_load(element_type type, const void *data, size_t index)
{
    switch (type) {
    case TYPE_U8:
        return ((const uint8_t *)data)[index];
    case TYPE_I32:
        return ((const int32_t *)data)[index];
    case TYPE_U32:
        return ((const uint32_t *)data)[index];
    case TYPE_F32:
        return ((const float *)data)[index];
    case TYPE_F64:
        break;
    }
    return ((const double *)data)[index];
}

static void element_store(element_type type, void *data, size_t index, double value)
{
    switch (type) {
    case TYPE_U8:
        ((uint8_t *)data)[index] = (uint8_t)value;
        break;
    case TYPE_I32:
        ((int32_t *)data)[index] = (int32_t)floor(value);
        break;
    case TYPE_U32:
        ((uint32_t *)data)[index] = (uint32_t)value;
        break;
    case TYPE_F32:
        ((float *)data)[index] = (float)value;
        break;
    case TYPE_F64:
        ((double *)data)[index] = value;
        break;
    }
}

static void prepare_argument(argument *arg)
{
    arg->initial = g_malloc0(argument_bytes(arg));
    if (arg->role == ROLE_OUT || arg->role == ROLE_INOUT)
        arg->expected = g_new0(double, arg->count);
    if (arg->role == ROLE_OUT)
        return;
    double value = 0;
    for (size_t i = 0; i < arg->count; i++) {
        value = arg->fill->element(arg->parameters, i, value);
        element_store(arg->type, arg->initial, i, value);
        if (arg->expected)
            arg->expected[i] = element_load(arg->type, arg->initial, i);
    }
}

void problem_prepare(problem *p)
{
    for (size_t i = 0; i < p->argument_count; i++)
        if (p->arguments[i].role != ROLE_LOCAL)
            prepare_argument(&p->arguments[i]);
    reference_compute(p);
}

void problem_unprepare(problem *p)
{
    for (size_t i = 0; i < p->argument_count; i++) {
        g_clear_pointer(&p->arguments[i].initial, g_free);
        g_clear_pointer(&p->arguments[i].expected, g_free);
    }
}

void problem_free(problem *p)
{
    problem_unprepare(p);
    for (size_t i = 0; i < p->argument_count; i++)
        g_free(p->arguments[i].name);
    g_free(p->name);
    g_free(p->source);
    g_bytes_unref(p->ir);
    g_free(p);
}

double output_error(const argument *output, const void *got)
{
    double difference = 0, size = 0;
    for (size_t i = 0; i < output->count; i++) {
        difference += fabs(element_load(output->type, got, i) - output->expected[i]);
        size += fabs(output->expected[i]);
    }
    return isnan(difference / size) ? INFINITY : difference / size;
}
