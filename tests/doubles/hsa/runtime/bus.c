#include "tests/doubles/hsa/runtime/bus.h"

enum { PAGE = 4096, RUBBISH = 0xa5, MAX_STALE_RANGES = 64 };

typedef struct {
    uint64_t start, end;
} range;

typedef struct {
    uint64_t address;
    bool is_written[PAGE];
} dirty_page;

typedef struct {
    GHashTable *unreleased; /* dirty pages by address */
    bool is_hidden;
    range stale[MAX_STALE_RANGES]; /* the latest that copies wrote since the last acquire */
    uint64_t stale_count;
} cache;

static cache caches[MAX_CARDS];

void bus_start(void)
{
    for (unsigned i = 0; i < MAX_CARDS; i++)
        caches[i] = (cache){.unreleased = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void bus_stop(void)
{
    for (unsigned i = 0; i < MAX_CARDS; i++)
        g_clear_pointer(&caches[i].unreleased, g_hash_table_unref);
}

/* ---- Writes that have had no release */

static void mark_written(cache *own, uint64_t address, size_t size)
{
    while (size > 0) {
        uint64_t offset = address % PAGE, step = MIN(size, PAGE - offset);
        dirty_page *page = g_hash_table_lookup(own->unreleased, (void *)(address - offset));
        if (!page) {
            page = g_new0(dirty_page, 1);
            page->address = address - offset;
            g_hash_table_insert(own->unreleased, (void *)page->address, page);
        }
        memset(page->is_written + offset, true, step);
        address += step, size -= step;
    }
}

static bool is_unreleased(const cache *other, uint64_t address, size_t size)
{
    while (size > 0 && g_hash_table_size(other->unreleased) > 0) {
        uint64_t offset = address % PAGE, step = MIN(size, PAGE - offset);
        const dirty_page *page = g_hash_table_lookup(other->unreleased, (void *)(address - offset));
        if (page && memchr(page->is_written + offset, true, step))
            return true;
        address += step, size -= step;
    }
    return false;
}

/* Doing it twice undoes it. */
static void scramble(void *key, void *value, void *unused)
{
    (void)unused;
    const dirty_page *page = value;
    g_autoptr(fake_block) block = fake_block_find_next((uintptr_t)key);
    for (unsigned i = 0; block && !block_is_on_card(block) && i < PAGE; i++) {
        uint8_t *byte = page->is_written[i] ? fake_block_bytes(block, page->address + i, 1) : NULL;
        if (byte)
            *byte ^= RUBBISH;
    }
}

static void set_hidden(cache *own, bool is_hidden)
{
    if (own->is_hidden != is_hidden)
        g_hash_table_foreach(own->unreleased, scramble, NULL);
    own->is_hidden = is_hidden;
}

void bus_hide_writes(const fake_agent *card)
{
    set_hidden(&caches[card->index], true);
}

void bus_release(const fake_agent *card)
{
    set_hidden(&caches[card->index], false);
    g_hash_table_remove_all(caches[card->index].unreleased);
}

void bus_acquire(const fake_agent *card)
{
    caches[card->index].stale_count = 0;
}

void bus_note_copy(uint64_t to, uint64_t from, size_t size)
{
    for (cache *each = caches; each < caches + MAX_CARDS; each++) {
        if (is_unreleased(each, from, size) || is_unreleased(each, to, size))
            fake_broken_rule("a copy from %#" PRIx64 " to %#" PRIx64
                             " touches what a kernel wrote, "
                             "with no release at system scope since",
                             from, to);
        each->stale[each->stale_count++ % MAX_STALE_RANGES] = (range){to, to + size};
    }
}

/* ---- Kernels' accesses */

/* Narrows `safe` to the part around the access that no copy has made stale. */
static void avoid_stale(const bus_port *port, range access, range *safe)
{
    const cache *own = &caches[port->card->index];
    for (unsigned i = 0; i < MIN(own->stale_count, MAX_STALE_RANGES); i++) {
        range stale = own->stale[i];
        if (stale.end <= access.start)
            safe->start = MAX(safe->start, stale.end);
        else if (stale.start >= access.end)
            safe->end = MIN(safe->end, stale.start);
        else
            fake_broken_rule("%s reads %#" PRIx64 ", which a copy wrote, with no acquire at system "
                             "scope since",
                             port->kernel, access.start);
    }
}

/* Says whether every access must come this way. */
static bool check_other_cards(const bus_port *port, uint64_t address, size_t size)
{
    bool any = false;
    for (unsigned i = 0; i < MAX_CARDS; i++) {
        if (i == port->card->index || g_hash_table_size(caches[i].unreleased) == 0)
            continue;
        if (is_unreleased(&caches[i], address, size))
            fake_broken_rule("%s touches %#" PRIx64
                             ", which another card wrote, with no release at "
                             "system scope since",
                             port->kernel, address);
        any = true;
    }
    return any;
}

static fake_block *find_block(bus_port *port, uint64_t address, size_t size)
{
    for (unsigned i = port->blocks->len; i-- > 0;)
        if (fake_block_bytes(port->blocks->pdata[i], address, size))
            return port->blocks->pdata[i];
    g_autoptr(fake_block) block = fake_block_find(address);
    if (!fake_block_bytes(block, address, size) || !block_allows(block, port->card))
        return NULL;
    g_ptr_array_add(port->blocks, block);
    return g_steal_pointer(&block);
}

static uint8_t *reach(gfx_memory *memory, uint64_t address, size_t size, gfx_access how,
                      gfx_window *window)
{
    bus_port *port = (bus_port *)memory;
    const fake_block *block = find_block(port, address, size);
    if (!block)
        return NULL;
    /* PCIe has no such operation, and the card drops it without a word. */
    if (how == GFX_ADD_FLOAT && (block->kind == MEMORY_HOST_FINE || block->kind == MEMORY_KERNARG))
        fake_broken_rule("%s uses the native float atomic on fine-grained memory", port->kernel);
    range safe = {block->address, block->address + block->size};
    if (how != GFX_WRITE && how != GFX_READ_AHEAD)
        avoid_stale(port, (range){address, address + size}, &safe);
    bool is_tracked = how >= GFX_WRITE && !port->will_release;
    if (is_tracked)
        mark_written(&caches[port->card->index], address, size);
    if (!check_other_cards(port, address, size) && !is_tracked)
        *window = (gfx_window){safe.start, safe.end - safe.start,
                               block->bytes + (safe.start - block->address)};
    return fake_block_bytes(block, address, size);
}

void bus_open(bus_port *port, const fake_agent *card, const char *kernel, bool will_release)
{
    *port =
        (bus_port){.memory.reach = reach,
                   .card = card,
                   .kernel = kernel,
                   .will_release = will_release,
                   .blocks = g_ptr_array_new_with_free_func((GDestroyNotify)fake_block_release)};
    set_hidden(&caches[card->index], false);
}

void bus_close(bus_port *port)
{
    g_ptr_array_unref(port->blocks);
}
