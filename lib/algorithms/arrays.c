#include "lib/algorithms/arrays.h"

#include <math.h>

static const struct {
    const char *suffix;
    size_t bytes;
    kiln_number least, most, one;
} types[] = {
    [KILN_INT32] = {"i32", 4, {.u32 = (uint32_t)INT32_MIN}, {.u32 = INT32_MAX}, {.u32 = 1}},
    [KILN_UINT32] = {"u32", 4, {.u32 = 0}, {.u32 = UINT32_MAX}, {.u32 = 1}},
    [KILN_INT64] = {"i64", 8, {.u64 = (uint64_t)INT64_MIN}, {.u64 = INT64_MAX}, {.u64 = 1}},
    [KILN_UINT64] = {"u64", 8, {.u64 = 0}, {.u64 = UINT64_MAX}, {.u64 = 1}},
    [KILN_FLOAT] = {"f32", 4, {.f32 = -INFINITY}, {.f32 = INFINITY}, {.f32 = 1}},
    [KILN_DOUBLE] = {"f64", 8, {.f64 = -INFINITY}, {.f64 = INFINITY}, {.f64 = 1}},
};

kiln_status kiln_number_check(const char *function, kiln_number_type type, kiln_op operation)
{
    if (type < KILN_INT32 || type > KILN_DOUBLE)
        return kiln_invalid("%s: %d is no kiln_number_type; give one such as KILN_FLOAT, or "
                            "KILN_TYPE_OF(pointer)",
                            function, type);
    if ((unsigned)operation > KILN_OP_XOR)
        return kiln_invalid("%s: %d is no kiln_op; give one such as KILN_OP_MAX", function,
                            operation);
    if (kiln_number_is_real(type) && operation >= KILN_OP_AND)
        return kiln_invalid("%s: AND, OR and XOR are for integers, but the type is %s; to work on "
                            "its bits, give an unsigned type",
                            function, type == KILN_FLOAT ? "KILN_FLOAT" : "KILN_DOUBLE");
    return KILN_OK;
}

size_t kiln_number_bytes(kiln_number_type type)
{
    return types[type].bytes;
}

const char *kiln_number_suffix(kiln_number_type type)
{
    return types[type].suffix;
}

kiln_number kiln_number_identity(kiln_number_type type, kiln_op operation)
{
    if (operation == KILN_OP_MUL)
        return types[type].one;
    if (operation == KILN_OP_MIN)
        return types[type].most;
    if (operation == KILN_OP_MAX)
        return types[type].least;
    return (kiln_number){.u64 = operation == KILN_OP_AND ? UINT64_MAX : 0};
}

/* The error text is the end of a sentence about the array. */
static kiln_status check_memory(const kiln_queue *queue, const void *start, size_t bytes)
{
    kiln_device *device = queue->device;
    kiln_allocation found = {0};
    if (!kiln_allocation_find(queue->context, start, &found) && device->driver->interop)
        KILN_TRY(device->driver->interop->recognise(device, start, bytes, &found));
    if (!found.base && kiln_device_has_streams(device))
        return kiln_invalid("is ordinary host memory, which %s cannot use; copy it to memory from "
                            "kiln_malloc_device",
                            device->selector);
    if (!found.base)
        return KILN_OK;
    bool on_host = found.kind != KILN_MEMORY_DEVICE || !kiln_device_has_streams(found.device);
    if (found.device != device && (kiln_device_has_streams(device) || !on_host))
        return kiln_invalid("is memory of %s, but the queue is on %s; copy it there first",
                            found.device->selector, device->selector);
    size_t offset = (size_t)((const char *)start - (const char *)found.base);
    if (bytes > found.bytes - offset)
        return kiln_invalid("is an allocation of %zu bytes, too small for %zu bytes at offset %zu; "
                            "check the count and the type",
                            found.bytes, bytes, offset);
    return KILN_OK;
}

kiln_status kiln_array_check(const char *function, const kiln_queue *queue, kiln_array array)
{
    if (array.count == 0)
        return KILN_OK;
    if (!array.start)
        return kiln_invalid("%s: %s is NULL", function, array.name);
    if (array.count > PTRDIFF_MAX / 4 / array.element_bytes)
        return kiln_invalid("%s: %s cannot hold %zu elements of %zu bytes; is the count negative?",
                            function, array.name, array.count, array.element_bytes);
    if ((uintptr_t)array.start % array.alignment != 0)
        return kiln_invalid("%s: %s is %p, which is not aligned to the %zu bytes of its type",
                            function, array.name, array.start, array.alignment);
    kiln_status status = check_memory(queue, array.start, array.count * array.element_bytes);
    if (status != KILN_OK)
        return kiln_fail(status, "%s: %s %s", function, array.name, kiln_error_message());
    return KILN_OK;
}

kiln_status kiln_arrays_check_apart(const char *function, kiln_array a, kiln_array b)
{
    uintptr_t a_start = (uintptr_t)a.start, b_start = (uintptr_t)b.start;
    if (a_start - b_start < b.count * b.element_bytes ||
        b_start - a_start < a.count * a.element_bytes)
        return kiln_invalid("%s: %s and %s overlap; give each its own memory", function, a.name,
                            b.name);
    return KILN_OK;
}
