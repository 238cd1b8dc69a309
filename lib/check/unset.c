/* Which bytes nothing has written. The shadow records what commands write, but the host's writes
 * cannot be seen. So fresh memory holds a pattern, and counts as unset only while that lasts. */
#include "lib/check/parts.h"

#include <string.h>

/* A NaN in both precisions, and an unlikely integer. */
static const unsigned char pattern[KILN_WORD] = {0xc7, 0x9a, 0xf5, 0x7f};

/* The host may have written a byte or two of the pattern by chance. Their neighbours will tell. */
enum { NEIGHBOURHOOD = 16 };

void kiln_check_poison(unsigned char *data, uint64_t bytes)
{
    for (uint64_t at = 0; at < bytes; at += KILN_WORD)
        memcpy(data + at, pattern, KILN_WORD);
}

static bool is_tracked(const kiln_object *object)
{
    return object->kind == KILN_OBJECT_BLOCK || object->kind == KILN_OBJECT_LOCAL;
}

static bool is_marked(const kiln_object *object, uint64_t at)
{
    return object->cells[at / KILN_WORD].set >> at % KILN_WORD & 1;
}

static void mark(const kiln_object *object, uint64_t at, bool set)
{
    uint8_t *bits = &object->cells[at / KILN_WORD].set, bit = 1 << at % KILN_WORD;
    *bits = set ? *bits | bit : *bits & ~bit;
}

void kiln_check_discard(const kiln_object *object, uint64_t offset, uint64_t bytes)
{
    for (uint64_t at = offset; at < offset + bytes; at++) {
        object->data[at] = pattern[at % KILN_WORD];
        mark(object, at, false);
    }
}

/* How many unmarked bytes there are, or 0 if any of them has lost the pattern. */
static unsigned count_untouched(const kiln_object *object, uint64_t first, uint64_t end)
{
    unsigned count = 0;
    for (uint64_t at = first; at < kiln_min(end, object->bytes); at++) {
        if (is_marked(object, at))
            continue;
        if (object->data[at] != pattern[at % KILN_WORD])
            return 0;
        count++;
    }
    return count;
}

static bool is_word_untouched(const kiln_object *object, uint64_t start)
{
    if (object->kind == KILN_OBJECT_LOCAL)
        return true;
    unsigned count = count_untouched(object, start, start + KILN_WORD);
    if (count == 0 || count == KILN_WORD)
        return count > 0;
    count = count_untouched(object, start - kiln_min(start, NEIGHBOURHOOD), start + NEIGHBOURHOOD);
    const kiln_block *block = KILN_CONTAINER(object, const kiln_block, object);
    return count >= (block->kind == KILN_MEMORY_DEVICE ? 1 : KILN_WORD);
}

static unsigned unset_in_word(const kiln_object *object, uint64_t word)
{
    unsigned unmarked = ~object->cells[word].set & 0xf;
    return unmarked && is_word_untouched(object, word * KILN_WORD) ? unmarked : 0;
}

static bool is_unset(const kiln_object *object, uint64_t at)
{
    return is_tracked(object) && unset_in_word(object, at / KILN_WORD) >> at % KILN_WORD & 1;
}

uint64_t kiln_check_unset_bytes(const kiln_check_access *access)
{
    if (!is_tracked(access->object))
        return 0;
    uint64_t first = access->offset, bytes = kiln_min(access->bytes, 64), unset = 0;
    for (uint64_t word = first / KILN_WORD; word * KILN_WORD < first + bytes; word++) {
        uint64_t bits = unset_in_word(access->object, word), start = word * KILN_WORD;
        unset |= start < first ? bits >> (first - start) : bits << (start - first);
    }
    return bytes < 64 ? unset & ((UINT64_C(1) << bytes) - 1) : unset;
}

bool kiln_check_is_all_unset(const kiln_check_access *access)
{
    for (uint64_t i = 0; i < access->bytes; i++)
        if (!is_unset(access->object, access->offset + i))
            return false;
    return true;
}

void kiln_check_mark_set(const kiln_check_access *access, uint64_t but_for)
{
    const kiln_object *object = access->object;
    if (!is_tracked(object))
        return;
    for (uint64_t i = 0; i < access->bytes;) {
        uint64_t at = access->offset + i;
        if (!but_for && at % KILN_WORD == 0 && access->bytes - i >= KILN_WORD) {
            object->cells[at / KILN_WORD].set = 0xf;
            i += KILN_WORD;
        } else {
            mark(object, at, i >= 64 || !(but_for >> i & 1));
            i++;
        }
    }
}

/* Private memory has no shadow, but a struct that passes through it keeps its pattern. */
static void unmark_patterns(const kiln_check_access *to, const kiln_check_access *from)
{
    const unsigned char *data = kiln_check_data(from);
    for (uint64_t i = -to->offset % KILN_WORD; i + KILN_WORD <= to->bytes; i += KILN_WORD)
        if (memcmp(data + i, pattern, KILN_WORD) == 0)
            to->object->cells[(to->offset + i) / KILN_WORD].set = 0;
}

/* Runs before the data moves. Within one object it goes the way that memmove would. */
void kiln_check_copy_set(const kiln_check_access *to, const kiln_check_access *from)
{
    if (!is_tracked(from->object)) {
        kiln_check_mark_set(to, 0);
        if (from->object->kind == KILN_OBJECT_PRIVATE && is_tracked(to->object))
            unmark_patterns(to, from);
        return;
    }
    bool backwards = to->object == from->object && to->offset > from->offset;
    bool words = (to->offset | from->offset | to->bytes) % KILN_WORD == 0;
    uint64_t step = words ? KILN_WORD : 1;
    for (uint64_t done = 0; done < to->bytes && is_tracked(to->object); done += step) {
        uint64_t i = backwards ? to->bytes - step - done : done;
        if (words)
            to->object->cells[(to->offset + i) / KILN_WORD].set =
                ~unset_in_word(from->object, (from->offset + i) / KILN_WORD) & 0xf;
        else
            mark(to->object, to->offset + i, !is_unset(from->object, from->offset + i));
    }
}
