/* Memory that is not the checking device's. The kernel's list of mappings says whether touching it
 * would crash. What is learnt lasts for one launch, since the application may unmap it. */
#include "lib/check/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE_MAPPING_BYTES = 64 << 20 };

/* Neighbours with the same permissions count as one: an array may lie across them. */
static bool read_mappings(kiln_check_run *run)
{
    FILE *list = fopen("/proc/self/maps", "re");
    run->starved |= !list && errno != ENOENT;
    if (!list)
        return false;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, list) > 0;) {
        char *rest = line;
        uint64_t first = strtoull(rest, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        bool read_only = rest[2] != 'w';
        kiln_object *last = run->mappings;
        if (rest[1] != 'r')
            continue;
        if (last && last->base + last->bytes == first && last->read_only == read_only) {
            last->bytes += end - first;
            continue;
        }
        kiln_object *made = malloc(sizeof *made);
        if (!made)
            break;
        *made = (kiln_object){.kind = KILN_OBJECT_MAPPING,
                              .base = first,
                              .bytes = end - first,
                              .data = (unsigned char *)first,
                              .read_only = read_only,
                              .next = last};
        run->mappings = made;
    }
    run->starved |= !feof(list);
    free(line);
    (void)fclose(list);
    return true;
}

kiln_object *kiln_check_find_mapping(kiln_check_run *run, uint64_t address)
{
    if (!run->mappings && !read_mappings(run))
        return NULL;
    kiln_object *mapping = run->mappings;
    while (mapping && address - mapping->base >= mapping->bytes)
        mapping = mapping->next;
    /* Only the pages that are touched take room. If it is too large even so, races go unseen. */
    if (mapping && !mapping->read_only && mapping->number++ == 0) {
        mapping->cells = calloc(mapping->bytes / KILN_WORD, sizeof(kiln_cell));
        run->starved |= !mapping->cells && mapping->bytes < LARGE_MAPPING_BYTES;
    }
    return mapping;
}

void kiln_check_forget_mappings(kiln_check_run *run)
{
    for (kiln_object *mapping; (mapping = run->mappings);) {
        run->mappings = mapping->next;
        free(mapping->cells);
        free(mapping);
    }
}
