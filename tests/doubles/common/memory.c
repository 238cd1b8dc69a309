#include "tests/doubles/common/memory.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, POISON_FILE_BYTES = 1 << 20, QUARANTINED = 256 };

typedef struct {
    void *start;
    size_t size;
} mapping;

typedef struct {
    fake_block block;
    unsigned references;
    mapping addresses; /* ends in a page that nothing may touch */
    mapping contents;  /* where they are apart from the addresses */
} tracked_block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GTree *blocks; /* by their last address */
static mapping quarantine[QUARANTINED];
static unsigned quarantined;

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

__attribute__((constructor)) static void create_table(void)
{
    blocks = g_tree_new(compare_addresses);
}

static void *key_of(const fake_block *block)
{
    return (void *)(block->address + block->size - 1);
}

void fake_poison(void *bytes, size_t size)
{
    static const uint32_t word = FAKE_POISON;
    size_t done = MIN(size, sizeof word);
    memcpy(bytes, &word, done);
    for (; done < size; done *= 2)
        memcpy((char *)bytes + done, bytes, MIN(done, size - done));
}

static size_t whole_pages(size_t size)
{
    return (size + PAGE - 1) / PAGE * PAGE;
}

static mapping reserve(void *at, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
    void *start = mmap(at, size, PROT_NONE, flags, -1, 0);
    return start == MAP_FAILED ? (mapping){0} : (mapping){start, size};
}

static void unmap(mapping range)
{
    if (range.start)
        munmap(range.start, range.size);
}

/* Private views of one file of poison: a page is copied only when it is written. */
static bool map_poison_file(char *start, size_t size)
{
    size_t step = MAX(POISON_FILE_BYTES, whole_pages(size / 1024));
    g_autofree void *poison = g_malloc(step);
    fake_poison(poison, step);
    int file = memfd_create("fake GPU memory", MFD_CLOEXEC);
    bool mapped = write(file, poison, step) == (ssize_t)step;
    for (size_t done = 0; mapped && done < size; done += step)
        mapped = mmap(start + done, MIN(step, size - done), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
    close(file);
    return mapped;
}

static bool map_poison(void *start, size_t size)
{
    if (size > POISON_FILE_BYTES) {
        if (!map_poison_file(start, size))
            return false;
    } else {
        if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0)
            return false;
        fake_poison(start, size);
    }
    madvise(start, size, MADV_DONTFORK);
    return true;
}

static fake_block *add(void *address, size_t size, void *bytes, mapping addresses, mapping contents)
{
    tracked_block *tracked = g_new(tracked_block, 1);
    *tracked = (tracked_block){
        {.address = (uintptr_t)address, .size = size, .bytes = bytes}, 1, addresses, contents};
    pthread_mutex_lock(&lock);
    g_tree_insert(blocks, key_of(&tracked->block), tracked);
    pthread_mutex_unlock(&lock);
    return &tracked->block;
}

static fake_block *create(size_t size, bool hidden)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    mapping addresses = reserve(NULL, whole_pages(size) + PAGE);
    mapping contents = hidden ? reserve(NULL, whole_pages(size)) : (mapping){0};
    void *bytes = hidden ? contents.start : addresses.start;
    if (addresses.start && bytes && map_poison(bytes, whole_pages(size)))
        return add(addresses.start, size, bytes, addresses, contents);
    unmap(addresses);
    unmap(contents);
    return NULL;
}

fake_block *fake_block_create_device(size_t size)
{
    return create(size, true);
}

fake_block *fake_block_create_host(size_t size)
{
    return create(size, false);
}

fake_block *fake_block_borrow(void *host, size_t size)
{
    return add(host, size, host, (mapping){0}, (mapping){0});
}

fake_block *fake_block_alias(void *host, size_t size)
{
    size_t offset = (uintptr_t)host % PAGE;
    mapping addresses = reserve(NULL, whole_pages(offset + size) + PAGE);
    if (!addresses.start)
        return NULL;
    return add((char *)addresses.start + offset, size, host, addresses, (mapping){0});
}

void fake_block_remove(fake_block *block)
{
    pthread_mutex_lock(&lock);
    g_tree_remove(blocks, key_of(block));
    pthread_mutex_unlock(&lock);
    fake_block_release(block);
}

static fake_block *find(uint64_t address, bool or_next)
{
    pthread_mutex_lock(&lock);
    GTreeNode *node = g_tree_lower_bound(blocks, (void *)address);
    tracked_block *found = node ? g_tree_node_value(node) : NULL;
    if (found && (or_next || found->block.address <= address))
        found->references++;
    else
        found = NULL;
    pthread_mutex_unlock(&lock);
    return (fake_block *)found;
}

fake_block *fake_block_find(uint64_t address)
{
    return find(address, false);
}

fake_block *fake_block_find_next(uint64_t address)
{
    return find(address, true);
}

void fake_block_release(fake_block *block)
{
    tracked_block *tracked = (tracked_block *)block;
    if (!tracked)
        return;
    pthread_mutex_lock(&lock);
    if (--tracked->references == 0) {
        unmap(tracked->contents);
        if (tracked->addresses.start) {
            mapping *place = &quarantine[quarantined++ % QUARANTINED];
            unmap(*place);
            *place = reserve(tracked->addresses.start, tracked->addresses.size);
        }
        g_free(tracked);
    }
    pthread_mutex_unlock(&lock);
}
