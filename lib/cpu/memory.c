/* The CPU device's memory, copies and fills. */
#include "lib/cpu/cpu.h"
#include "lib/cpu/parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    STAGGERED_BYTES = 16 << 10, /* from this size, allocations start at varied offsets */
    UNIT_BYTES = 128 << 10,     /* of a copy or fill: worth another thread's while */
    FILL_BLOCK_BYTES = 8 << 10, /* stays in the first-level cache */
};

/* A kernel walks several arrays in step. If they all began at a page's start, their elements would
 * compete for the same cache sets, and loads would be mistaken for reads of recent stores (4K
 * aliasing). The stride visits all 32 aligned places in a page, and spreads over the sets of the
 * outer caches too. */
static size_t next_offset(void)
{
    enum { PLACES = PAGE / KILN_BLOCK_ALIGN, STRIDE = 2 * PAGE + 13 * KILN_BLOCK_ALIGN };
    static atomic_size_t count;
    return atomic_fetch_add_explicit(&count, 1, memory_order_relaxed) % PLACES * STRIDE;
}

static char *map_huge(size_t bytes)
{
    size_t length = kiln_round_up(bytes, PAGE);
    char *mapping =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)mapping % HUGE_PAGE;
    if (lead > 0)
        munmap(mapping, lead);
    munmap(mapping + lead + length, HUGE_PAGE - lead);
    madvise(mapping + lead, length, MADV_HUGEPAGE);
    return mapping + lead;
}

/* An allocation's offset is less than this, so rounding its base down finds the block again. */
static size_t block_alignment(size_t bytes)
{
    if (bytes >= HUGE_PAGE)
        return HUGE_PAGE;
    return bytes >= STAGGERED_BYTES ? PAGE : KILN_BLOCK_ALIGN;
}

kiln_status kiln_cpu_allocate(kiln_allocation *allocation)
{
    size_t bytes = allocation->bytes, alignment = block_alignment(bytes);
    size_t offset = alignment > KILN_BLOCK_ALIGN ? next_offset() % alignment : 0;
    void *block = NULL;
    if (alignment == HUGE_PAGE)
        block = bytes <= PTRDIFF_MAX ? map_huge(offset + bytes) : NULL;
    else if (posix_memalign(&block, alignment, offset + bytes) != 0)
        block = NULL;
    if (!block)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "the system is out of memory");
    allocation->base = (char *)block + offset;
    return KILN_OK;
}

void kiln_cpu_deallocate(const kiln_allocation *allocation)
{
    size_t alignment = block_alignment(allocation->bytes);
    size_t offset = (uintptr_t)allocation->base % alignment;
    char *block = (char *)allocation->base - offset;
    if (alignment == HUGE_PAGE)
        munmap(block, offset + allocation->bytes);
    else
        free(block);
}

static void run_copy(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    (void)scratch;
    const kiln_command *command = kiln_job_command(job);
    size_t start = first * UNIT_BYTES;
    char *to = kiln_cpu_reveal(command->copy.to), *from = kiln_cpu_reveal(command->copy.from);
    memcpy(to + start, from + start, kiln_min(end * UNIT_BYTES, command->copy.bytes) - start);
}

kiln_job kiln_cpu_copy_job(const kiln_command *command)
{
    return (kiln_job){.run = run_copy, .units = kiln_divide_up(command->copy.bytes, UNIT_BYTES)};
}

void kiln_cpu_copy_rows(const kiln_box *box, size_t first, size_t end)
{
    while (first < end) {
        char *to = (char *)kiln_cpu_reveal(box->to) + kiln_box_row_at(box, box->to_pitch, first);
        const char *from =
            (const char *)kiln_cpu_reveal(box->from) + kiln_box_row_at(box, box->from_pitch, first);
        size_t rows = kiln_min(end - first, box->rows - first % box->rows);
        for (size_t row = 0; row < rows; row++)
            memcpy(to + row * box->to_pitch[0], from + row * box->from_pitch[0], box->width);
        first += rows;
    }
}

/* A short row costs a cache line all the same. */
static size_t rows_per_unit(const kiln_box *box)
{
    return kiln_divide_up(UNIT_BYTES, kiln_max(box->width, KILN_CACHE_LINE));
}

static void run_box(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    (void)scratch;
    const kiln_box *box = &kiln_job_command(job)->box;
    size_t per_unit = rows_per_unit(box);
    kiln_cpu_copy_rows(box, first * per_unit, kiln_min(end * per_unit, box->rows * box->slices));
}

kiln_job kiln_cpu_box_job(const kiln_command *command)
{
    const kiln_box *box = &command->box;
    return (kiln_job){.run = run_box,
                      .units = kiln_divide_up(box->rows * box->slices, rows_per_unit(box))};
}

static size_t patterns_per_unit(const kiln_command *command)
{
    return kiln_divide_up(UNIT_BYTES, command->fill.pattern_bytes);
}

static void run_fill(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    (void)scratch;
    const kiln_command *command = kiln_job_command(job);
    const unsigned char *pattern = command->fill.pattern;
    size_t size = command->fill.pattern_bytes, per_unit = patterns_per_unit(command);
    char *to = (char *)kiln_cpu_reveal(command->fill.to) + first * per_unit * size;
    size_t bytes = (kiln_min(end * per_unit, command->fill.count) - first * per_unit) * size;
    if (memcmp(pattern, pattern + 1, size - 1) == 0) {
        memset(to, pattern[0], bytes);
        return;
    }
    /* Doubles what is written until it makes a block, then repeats that. */
    memcpy(to, pattern, size);
    for (size_t written = size, block = size; written < bytes;) {
        memcpy(to + written, to, kiln_min(block, bytes - written));
        written += block;
        if (block < FILL_BLOCK_BYTES)
            block = written;
    }
}

kiln_job kiln_cpu_fill_job(const kiln_command *command)
{
    return (kiln_job){.run = run_fill,
                      .units = kiln_divide_up(command->fill.count, patterns_per_unit(command))};
}
