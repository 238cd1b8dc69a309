#include "tests/faults/ledger.h"

#include <glib.h>

typedef struct {
    uintptr_t site;
    size_t count; /* a library's handle, for one, is given out many times */
} entry;

static GMutex lock;
static GHashTable *tables[CALL_KINDS];
static entry pages;

bool sites_hold(const sites *all, uintptr_t site)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i] == site)
            return true;
    return false;
}

void sites_add(sites *all, uintptr_t site)
{
    if (!sites_hold(all, site) && all->count < G_N_ELEMENTS(all->items))
        all->items[all->count++] = site;
}

static GHashTable *table_of(call_kind kind)
{
    if (!tables[kind])
        tables[kind] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return tables[kind];
}

/* The upper half of a descriptor's register is rubbish. */
static void *key_of(call_kind kind, uintptr_t resource)
{
    return GSIZE_TO_POINTER(kind == CALL_FILE ? (uint32_t)resource : resource);
}

void ledger_add(const call *from, uintptr_t resource, uintptr_t site)
{
    g_mutex_lock(&lock);
    void *key = key_of(from->kind, resource);
    entry *held = g_hash_table_lookup(table_of(from->kind), key);
    if (!held)
        g_hash_table_insert(table_of(from->kind), key, held = g_new0(entry, 1));
    *held = (entry){site, held->count + 1};
    g_mutex_unlock(&lock);
}

void ledger_remove(call_kind kind, uintptr_t resource)
{
    g_mutex_lock(&lock);
    entry *held = g_hash_table_lookup(table_of(kind), key_of(kind, resource));
    if (held && --held->count == 0)
        g_hash_table_remove(table_of(kind), key_of(kind, resource));
    g_mutex_unlock(&lock);
}

void ledger_add_pages(long count, uintptr_t site)
{
    g_mutex_lock(&lock);
    pages = (entry){count > 0 ? site : pages.site, pages.count + count};
    g_mutex_unlock(&lock);
}

static size_t count_entry(const entry *found, const sites *excused, sites *held)
{
    if (found->count == 0 || sites_hold(excused, found->site))
        return 0;
    sites_add(held, found->site);
    return found->count;
}

size_t ledger_count(const sites *excused, sites *held)
{
    g_mutex_lock(&lock);
    size_t count = count_entry(&pages, excused, held);
    for (call_kind kind = 0; kind < CALL_KINDS; kind++) {
        GHashTableIter place;
        g_hash_table_iter_init(&place, table_of(kind));
        for (entry *found; g_hash_table_iter_next(&place, NULL, (void **)&found);)
            count += count_entry(found, excused, held);
    }
    g_mutex_unlock(&lock);
    return count;
}
