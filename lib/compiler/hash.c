#include "lib/compiler/hash.h"

#include <string.h>

/* Compiled in, which spares every application the loading of one more library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

kiln_hash kiln_hash_of(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data ? data : "", data ? size : 0);
    return (kiln_hash){hash.low64, hash.high64};
}

void kiln_wire_seal(kiln_wire *writer)
{
    kiln_hash checksum = kiln_hash_of(writer->bytes.data, writer->bytes.size);
    KILN_WIRE_PLAIN(writer, checksum);
}

kiln_wire kiln_wire_unseal(kiln_bytes sealed)
{
    kiln_hash checksum;
    kiln_wire reader = kiln_wire_reader(sealed);
    reader.failed = sealed.size < sizeof checksum;
    if (reader.failed)
        return reader;
    reader.bytes.size -= sizeof checksum;
    memcpy(&checksum, (char *)sealed.data + reader.bytes.size, sizeof checksum);
    reader.failed = !kiln_hash_equal(checksum, kiln_hash_of(sealed.data, reader.bytes.size));
    return reader;
}
