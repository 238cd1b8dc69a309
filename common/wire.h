/* Values as bytes, for the worker's messages and for stored results.
 *
 * One function per type serves both directions, so the two cannot disagree: it appends the value
 * to a writer, or fills it from a reader. What is read is a copy, from malloc. A failure sticks
 * and later reads give zeros, so callers check once, at the end. Numbers are in the host's order.
 */
#ifndef KILN_COMMON_WIRE_H
#define KILN_COMMON_WIRE_H

#include "common/bytes.h"

#include <stdbool.h>
#include <stdint.h>

/* All zeros is an empty writer, whose bytes.data its user frees. A reader borrows its bytes. */
typedef struct {
    kiln_bytes bytes;
    size_t capacity; /* of a writer */
    size_t position; /* of a reader */
    bool reading, failed;
} kiln_wire;

static inline kiln_wire kiln_wire_reader(kiln_bytes bytes)
{
    return (kiln_wire){.bytes = bytes, .reading = true};
}

/* Whether all went well and a reader has nothing left over. */
static inline bool kiln_wire_complete(const kiln_wire *wire)
{
    return !wire->failed && (!wire->reading || wire->position == wire->bytes.size);
}

void kiln_wire_raw(kiln_wire *wire, void *value, size_t size);
#define KILN_WIRE_PLAIN(wire, value) kiln_wire_raw(wire, &(value), sizeof(value))

void kiln_wire_bool(kiln_wire *wire, bool *value);
void kiln_wire_bytes(kiln_wire *wire, kiln_bytes *bytes);
void kiln_wire_string(kiln_wire *wire, char **string);
void kiln_wire_optional_string(kiln_wire *wire, char **string);

/* Carries an array's count, and gives its items: a writer's own, or zeroed ones for a reader.
 * The caller carries each item, in no fewer than 8 bytes. */
void *kiln_wire_array(kiln_wire *wire, void *items, uint32_t *count, size_t item_bytes);
#define KILN_WIRE_ARRAY(wire, items, count)                                      \
    do {                                                                         \
        void *carried = kiln_wire_array(wire, items, &(count), sizeof *(items)); \
        if ((wire)->reading)                                                     \
            (items) = carried;                                                   \
    } while (0)

#endif
