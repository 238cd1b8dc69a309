/* The handles: each is a range of a store. */
#include "lib/buffer/host.h"
#include "lib/memory/memory.h"

#include <stdlib.h>

kiln_status kiln_buffer_check(const kiln_buffer *buffer, size_t offset, size_t bytes,
                              const char *function)
{
    if (!buffer)
        return kiln_invalid("%s: the buffer is NULL", function);
    kiln_context *context = buffer->store->context;
    KILN_TRY(kiln_context_resolve(&context));
    if (offset > buffer->bytes || bytes > buffer->bytes - offset)
        return kiln_invalid("%s: %zu bytes at offset %zu are out of bounds: %s%s has %zu bytes; "
                            "give a range inside it, in bytes",
                            function, bytes, offset,
                            buffer->bytes < buffer->store->bytes ? "this slice of " : "",
                            buffer->store->label, buffer->bytes);
    return KILN_OK;
}

/* Takes over a reference to the store, even on failure. */
static kiln_status make_handle(kiln_store *store, size_t offset, size_t bytes, kiln_buffer **buffer)
{
    kiln_buffer *made = malloc(sizeof *made);
    if (!made) {
        kiln_store_release(store);
        return kiln_no_memory("a buffer");
    }
    *made = (kiln_buffer){.refs = 1, .store = store, .offset = offset, .bytes = bytes};
    *buffer = made;
    return KILN_OK;
}

static kiln_status make_buffer(kiln_context *context, void *memory, size_t bytes,
                               const kiln_buffer_desc *desc, const char *function,
                               kiln_buffer **buffer)
{
    kiln_buffer_desc options;
    KILN_TRY(kiln_desc_read(&options, sizeof options, desc, function));
    KILN_TRY(kiln_context_resolve(&context));
    if (bytes > PTRDIFF_MAX)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                         "%s: %zu bytes are more than memory can hold; is the size negative?",
                         function, bytes);
    if (memory)
        KILN_TRY(kiln_check_host_memory(context, memory, bytes, function));
    kiln_store *store = NULL;
    KILN_TRY(kiln_store_create(context, bytes, memory, options.name, &store));
    return make_handle(store, 0, bytes, buffer);
}

kiln_status kiln_buffer_create(kiln_context *context, const void *initial, size_t bytes,
                               const kiln_buffer_desc *desc, kiln_buffer **buffer)
{
    KILN_REQUIRE(buffer);
    kiln_buffer *made = NULL;
    KILN_TRY(make_buffer(context, NULL, bytes, desc, __func__, &made));
    kiln_status status =
        initial ? kiln_buffer_write_as(made, 0, initial, bytes, __func__) : KILN_OK;
    if (status == KILN_OK)
        *buffer = made;
    else
        kiln_buffer_release(made);
    return status;
}

kiln_status kiln_buffer_wrap(kiln_context *context, void *memory, size_t bytes,
                             const kiln_buffer_desc *desc, kiln_buffer **buffer)
{
    KILN_REQUIRE(memory);
    KILN_REQUIRE(buffer);
    return make_buffer(context, memory, bytes, desc, __func__, buffer);
}

kiln_status kiln_buffer_slice(kiln_buffer *buffer, size_t offset, size_t bytes, kiln_buffer **slice)
{
    KILN_TRY(kiln_buffer_check(buffer, offset, bytes, __func__));
    KILN_REQUIRE(slice);
    kiln_ref(&buffer->store->refs);
    return make_handle(buffer->store, buffer->offset + offset, bytes, slice);
}

size_t kiln_buffer_size(const kiln_buffer *buffer)
{
    return buffer ? buffer->bytes : 0;
}

void kiln_buffer_retain(kiln_buffer *buffer)
{
    if (buffer)
        kiln_ref(&buffer->refs);
}

void kiln_buffer_release(kiln_buffer *buffer)
{
    if (!buffer || kiln_context_inherited(buffer->store->context) || !kiln_unref(&buffer->refs))
        return;
    kiln_store_release(buffer->store);
    free(buffer);
}
