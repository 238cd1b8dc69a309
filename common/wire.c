#include "common/wire.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, LEAST_ITEM_BYTES = 8 };

static size_t unread(const kiln_wire *wire)
{
    return wire->failed ? 0 : wire->bytes.size - wire->position;
}

static void append(kiln_wire *wire, const void *value, size_t size)
{
    if (wire->failed)
        return;
    if (size > wire->capacity - wire->bytes.size) {
        size_t capacity = (2 * wire->bytes.size) + size + FIRST_CAPACITY;
        void *grown = realloc(wire->bytes.data, capacity);
        if (!grown) {
            wire->failed = true;
            return;
        }
        wire->bytes.data = grown;
        wire->capacity = capacity;
    }
    memcpy((char *)wire->bytes.data + wire->bytes.size, value, size);
    wire->bytes.size += size;
}

static void take(kiln_wire *wire, void *value, size_t size)
{
    if (size > unread(wire)) {
        wire->failed = true;
        memset(value, 0, size);
        return;
    }
    memcpy(value, (char *)wire->bytes.data + wire->position, size);
    wire->position += size;
}

void kiln_wire_raw(kiln_wire *wire, void *value, size_t size)
{
    if (size && wire->reading)
        take(wire, value, size);
    else if (size)
        append(wire, value, size);
}

void kiln_wire_bool(kiln_wire *wire, bool *value)
{
    uint8_t byte = *value;
    KILN_WIRE_PLAIN(wire, byte);
    wire->failed |= byte > 1;
    if (wire->reading)
        *value = byte;
}

void kiln_wire_bytes(kiln_wire *wire, kiln_bytes *bytes)
{
    uint64_t size = bytes->size;
    KILN_WIRE_PLAIN(wire, size);
    if (wire->reading) {
        char *data = wire->failed || size > unread(wire) ? NULL : malloc(size + 1);
        *bytes = (kiln_bytes){data, data ? size : 0};
        if (!data) {
            wire->failed = true;
            return;
        }
        data[size] = '\0';
    }
    kiln_wire_raw(wire, bytes->data, bytes->size);
}

void kiln_wire_string(kiln_wire *wire, char **string)
{
    kiln_bytes bytes = {0};
    if (!wire->reading && *string)
        bytes = (kiln_bytes){*string, strlen(*string)};
    kiln_wire_bytes(wire, &bytes);
    if (wire->reading)
        *string = bytes.data;
}

void kiln_wire_optional_string(kiln_wire *wire, char **string)
{
    bool present = *string != NULL;
    kiln_wire_bool(wire, &present);
    if (present)
        kiln_wire_string(wire, string);
}

void *kiln_wire_array(kiln_wire *wire, void *items, uint32_t *count, size_t item_bytes)
{
    KILN_WIRE_PLAIN(wire, *count);
    if (!wire->reading || !*count)
        return items;
    /* So a damaged count cannot ask for much more memory than the bytes themselves take. */
    items = *count <= unread(wire) / LEAST_ITEM_BYTES ? calloc(*count, item_bytes) : NULL;
    if (!items) {
        wire->failed = true;
        *count = 0;
    }
    return items;
}
