#include "tests/doubles/hsa/runtime/metadata.h"

#include <string.h>

typedef struct {
    const uint8_t *next, *end;
} cursor;

typedef struct {
    enum { DAMAGED, NUMBER, TEXT, LIST } type; /* a map is a list of keys and values in turn */
    uint64_t number;                           /* or the length */
    const uint8_t *text;
} token;

static uint64_t read_big_endian(cursor *at, unsigned bytes)
{
    uint64_t value = 0;
    while (bytes-- > 0 && at->next < at->end)
        value = value << 8 | *at->next++;
    return value;
}

static token read_text(cursor *at, uint64_t length)
{
    if (length > (size_t)(at->end - at->next))
        return (token){0};
    at->next += length;
    return (token){TEXT, length, at->next - length};
}

/* Only the formats that LLVM writes. */
static token read_token(cursor *at)
{
    if (at->next == at->end)
        return (token){0};
    unsigned tag = *at->next++;
    if (tag < 0x80)
        return (token){NUMBER, tag, NULL};
    if (tag < 0xa0)
        return (token){LIST, (tag & 15) * (tag < 0x90 ? 2 : 1), NULL};
    if (tag < 0xc0)
        return read_text(at, tag & 31);
    if (tag == 0xc2 || tag == 0xc3)
        return (token){NUMBER, tag & 1, NULL};
    if (tag >= 0xcc && tag <= 0xd3)
        return (token){NUMBER, read_big_endian(at, 1 << (tag & 3)), NULL};
    if (tag >= 0xd9 && tag <= 0xdb)
        return read_text(at, read_big_endian(at, 1 << (tag - 0xd9)));
    if (tag >= 0xdc && tag <= 0xdf)
        return (token){LIST, read_big_endian(at, 2 << (tag & 1)) * (tag >= 0xde ? 2 : 1), NULL};
    return (token){0};
}

static void skip_value(cursor *at)
{
    for (uint64_t left = 1; left > 0 && at->next < at->end; left--) {
        token next = read_token(at);
        left += next.type == LIST ? next.number : 0;
    }
}

static bool is_text(token read, const char *text)
{
    return read.type == TEXT && read.number == strlen(text) &&
           !memcmp(read.text, text, read.number);
}

/* The value under a key of the map that starts here, or a cursor at the end. */
static cursor look_up(cursor at, const char *key)
{
    token map = read_token(&at);
    for (uint64_t i = 0; map.type == LIST && i < map.number / 2 && at.next < at.end; i++) {
        if (is_text(read_token(&at), key))
            return at;
        skip_value(&at);
    }
    return (cursor){at.end, at.end};
}

static token token_under(cursor map, const char *key)
{
    cursor value = look_up(map, key);
    return read_token(&value);
}

bool metadata_find_kernel(const uint8_t *note, size_t size, const char *symbol,
                          kernel_metadata *found)
{
    cursor at = look_up((cursor){note, note + size}, "amdhsa.kernels");
    for (uint64_t left = read_token(&at).number; left > 0 && at.next < at.end; left--) {
        if (is_text(token_under(at, ".symbol"), symbol)) {
            found->max_group_items = token_under(at, ".max_flat_workgroup_size").number;
            found->needs_whole_groups = token_under(at, ".uniform_work_group_size").number;
            found->kernarg_alignment = token_under(at, ".kernarg_segment_align").number;
            cursor sizes = look_up(at, ".reqd_workgroup_size");
            read_token(&sizes);
            for (int dim = 0; dim < 3; dim++)
                found->required_group[dim] = read_token(&sizes).number;
            return true;
        }
        skip_value(&at);
    }
    return false;
}
