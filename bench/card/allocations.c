/* Counts allocations by standing between the process and the C library's allocator. Only calls from
 * libkiln count, and from the C library, which may act for it: a driver's own are not Kiln's. */
#include "bench/card/card.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_uint_least64_t count;

uint64_t allocation_count(void)
{
    return count;
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

bool start_counting_allocations(void)
{
    return false;
}

#else

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t items, size_t bytes);
void *__libc_realloc(void *old, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static struct dl_find_object counted[2];

static void note(const char *caller)
{
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++)
        if (caller >= (char *)counted[i].dlfo_map_start && caller < (char *)counted[i].dlfo_map_end)
            count++;
}

void *malloc(size_t bytes)
{
    note(__builtin_return_address(0));
    return __libc_malloc(bytes);
}

void *calloc(size_t items, size_t bytes)
{
    note(__builtin_return_address(0));
    return __libc_calloc(items, bytes);
}

void *realloc(void *old, size_t bytes)
{
    note(__builtin_return_address(0));
    return __libc_realloc(old, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    note(__builtin_return_address(0));
    return __libc_memalign(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    note(__builtin_return_address(0));
    *memory = __libc_memalign(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

bool start_counting_allocations(void)
{
    return _dl_find_object(dlsym(RTLD_NEXT, "kiln_launch"), &counted[0]) == 0 &&
           _dl_find_object(dlsym(RTLD_NEXT, "malloc"), &counted[1]) == 0;
}

#endif
