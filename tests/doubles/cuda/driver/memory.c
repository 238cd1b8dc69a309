/* Allocation, and questions about pointers. */
#include "tests/doubles/cuda/driver/memory.h"

#include "tests/doubles/cuda/driver/streams.h"

bool memory_is_mapped(const context *user, const fake_block *block)
{
    const context *owner = block->data;
    if (!owner || block->access & (MEMORY_NOT_YET | MEMORY_ELSEWHERE))
        return false;
    if (owner == user || block->kind == MEMORY_MANAGED || block->kind == MEMORY_PINNED)
        return true;
    if (block->kind == MEMORY_REGISTERED)
        return block->access & MEMORY_PORTABLE;
    return user->peers >> owner->gpu->ordinal & 1;
}

static CUresult adopt(fake_block *block, context *owner, memory_kind kind, unsigned flags)
{
    REQUIRE(block, OUT_OF_MEMORY);
    block->kind = kind;
    block->data = owner;
    block->access = flags;
    if (kind == MEMORY_DEVICE)
        owner->gpu->used_bytes += block->size;
    return CUDA_SUCCESS;
}

static void discard(fake_block *block)
{
    if (block->kind == MEMORY_DEVICE)
        ((context *)block->data)->gpu->used_bytes -= block->size;
    fake_block_remove(block);
}

void memory_free_all(context *owner)
{
    fake_block *block;
    for (uint64_t address = 0; (block = fake_block_find_next(address)); fake_block_release(block)) {
        address = block->address + block->size;
        if (block->data == owner)
            discard(block);
    }
}

static CUresult allocate_on_device(context *owner, size_t bytes, unsigned flags, CUdeviceptr *out)
{
    REQUIRE(out && bytes, INVALID_VALUE);
    REQUIRE(bytes <= owner->gpu->total_bytes - owner->gpu->used_bytes, OUT_OF_MEMORY);
    fake_block *block = fake_block_create_device(bytes);
    TRY(adopt(block, owner, MEMORY_DEVICE, flags));
    *out = block->address;
    return CUDA_SUCCESS;
}

/* The host is given as much as all the cards could have. */
static CUresult allocate_on_host(context *owner, size_t bytes, memory_kind kind, unsigned flags,
                                 void *out)
{
    REQUIRE(out && bytes, INVALID_VALUE);
    REQUIRE(bytes / MAX_CARDS <= owner->gpu->total_bytes, OUT_OF_MEMORY);
    fake_block *block = fake_block_create_host(bytes);
    TRY(adopt(block, owner, kind, flags));
    memcpy(out, &block->address, sizeof block->address);
    return CUDA_SUCCESS;
}

static bool starts(uint64_t address, memory_kind first, memory_kind last)
{
    g_autoptr(fake_block) block = fake_block_find(address);
    return block && block->address == address && block->kind >= first && block->kind <= last;
}

/* Frees a block of one of those kinds. */
static CUresult stall_and_free(uint64_t address, memory_kind first, memory_kind last)
{
    REQUIRE(starts(address, first, last), INVALID_VALUE);
    g_autoptr(fake_block) block = fake_block_find(address);
    TRY(context_stall(block->data));
    REQUIRE(starts(address, first, last), INVALID_VALUE); /* another thread may have freed it */
    discard(block);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free, size_t *total)
{
    ENTER_CONTEXT();
    if (free)
        *free = current->gpu->total_bytes - current->gpu->used_bytes;
    if (total)
        *total = current->gpu->total_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER_CONTEXT();
    return allocate_on_device(current, bytesize, 0, dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    ENTER_CONTEXT();
    REQUIRE(card_managed_level(current->gpu) > 0, NOT_SUPPORTED);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, INVALID_VALUE);
    return allocate_on_host(current, bytesize, MEMORY_MANAGED, 0, dptr);
}

CUresult cuMemFree_v2(CUdeviceptr dptr)
{
    ENTER_CONTEXT();
    return dptr ? stall_and_free(dptr, MEMORY_DEVICE, MEMORY_MANAGED) : CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **pp, size_t bytesize)
{
    ENTER_CONTEXT();
    return allocate_on_host(current, bytesize, MEMORY_PINNED, 0, pp);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    ENTER_CONTEXT();
    REQUIRE(Flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED, INVALID_VALUE);
    unsigned flags = (Flags & CU_MEMHOSTALLOC_PORTABLE ? MEMORY_PORTABLE : 0) |
                     (Flags & CU_MEMHOSTALLOC_WRITECOMBINED ? MEMORY_ELSEWHERE : 0);
    return allocate_on_host(current, bytesize, MEMORY_PINNED, flags, pp);
}

CUresult cuMemFreeHost(void *p)
{
    ENTER_CONTEXT();
    return p ? stall_and_free((uintptr_t)p, MEMORY_PINNED, MEMORY_PINNED) : CUDA_SUCCESS;
}

CUresult cuMemHostRegister_v2(void *p, size_t bytesize, unsigned Flags)
{
    ENTER_CONTEXT();
    REQUIRE(p && bytesize && Flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY, INVALID_VALUE);
    g_autoptr(fake_block) next = fake_block_find_next((uintptr_t)p);
    if (next && next->address < (uintptr_t)p + bytesize)
        return next->kind == MEMORY_REGISTERED ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                               : CUDA_ERROR_INVALID_VALUE;
    unsigned portable = Flags & CU_MEMHOSTREGISTER_PORTABLE ? MEMORY_PORTABLE : 0;
    return adopt(fake_block_borrow(p, bytesize), current, MEMORY_REGISTERED, portable);
}

CUresult cuMemHostUnregister(void *p)
{
    ENTER_CONTEXT();
    REQUIRE(starts((uintptr_t)p, MEMORY_REGISTERED, MEMORY_REGISTERED), HOST_MEMORY_NOT_REGISTERED);
    return stall_and_free((uintptr_t)p, MEMORY_REGISTERED, MEMORY_REGISTERED);
}

/* ---- In a stream's order */

typedef struct {
    command base;
    CUdeviceptr address;
    bool frees;
} change;

static void make_change(command *base)
{
    const change *made = (change *)base;
    g_autoptr(fake_block) block = fake_block_find(made->address);
    if (!block)
        fake_broken_rule("0x%llx was freed before its stream reached it", made->address);
    if (made->frees)
        discard(block);
    else
        block->access = 0;
}

static CUresult submit_change(stream *line, CUdeviceptr address, bool frees)
{
    static const command_kind kind = {.clear = make_change};
    change *created = command_create(&kind, sizeof *created);
    created->address = address;
    created->frees = frees;
    stream_submit(line, &created->base);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    system_check_age(__func__);
    ENTER();
    stream *line;
    TRY(stream_for_work(hStream, &line));
    TRY(allocate_on_device(line->owner, bytesize, MEMORY_NOT_YET, dptr));
    return submit_change(line, *dptr, false);
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream)
{
    system_check_age(__func__);
    ENTER();
    stream *line;
    TRY(stream_for_work(hStream, &line));
    REQUIRE(starts(dptr, MEMORY_DEVICE, MEMORY_DEVICE), INVALID_VALUE);
    return submit_change(line, dptr, true);
}

static CUresult prefetch(CUdeviceptr address, size_t bytes, CUdevice ordinal, CUstream handle)
{
    stream *line;
    TRY(stream_for_work(handle, &line));
    card *gpu = line->owner->gpu;
    if (ordinal != CU_DEVICE_CPU)
        TRY(card_of(ordinal, &gpu));
    REQUIRE(card_managed_level(gpu) > 1, INVALID_DEVICE);
    g_autoptr(fake_block) block = fake_block_find(address);
    REQUIRE(bytes && fake_block_bytes(block, address, bytes) && block->kind == MEMORY_MANAGED,
            INVALID_VALUE);
    stream_submit(line, command_create_marker());
    return CUDA_SUCCESS;
}

CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice dstDevice, CUstream hStream)
{
    ENTER();
    return prefetch(devPtr, count, dstDevice, hStream);
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr devPtr, size_t count, CUmemLocation location,
                               unsigned flags, CUstream hStream)
{
    system_check_age(__func__);
    ENTER();
    REQUIRE(flags == 0, INVALID_VALUE);
    bool to_device = location.type == CU_MEM_LOCATION_TYPE_DEVICE;
    return prefetch(devPtr, count, to_device ? location.id : CU_DEVICE_CPU, hStream);
}

/* ---- Questions */

/* One that differs from the host's is only for show: nothing is there. */
static CUdeviceptr device_address(const fake_block *block, CUdeviceptr address)
{
    return block->access & MEMORY_ELSEWHERE ? address | 1ULL << 56 : address;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *pdptr, void *p, unsigned Flags)
{
    ENTER_CONTEXT();
    g_autoptr(fake_block) block = fake_block_find((uintptr_t)p);
    REQUIRE(pdptr && Flags == 0 && block && memory_is_on_host(block), INVALID_VALUE);
    *pdptr = device_address(block, (uintptr_t)p);
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    ENTER_CONTEXT();
    g_autoptr(fake_block) block = fake_block_find(dptr);
    REQUIRE(block, NOT_FOUND);
    if (pbase)
        *pbase = block->address;
    if (psize)
        *psize = block->size;
    return CUDA_SUCCESS;
}

#define IS(name, type, value, otherwise)                                   \
    case CU_POINTER_ATTRIBUTE_##name:                                      \
        memcpy(out, &(type){owner ? (value) : (otherwise)}, sizeof(type)); \
        return

static void describe(const fake_block *block, CUdeviceptr address, CUpointer_attribute which,
                     void *out)
{
    const context *owner = block ? block->data : NULL;
    switch (which) {
        IS(CONTEXT, CUcontext, owner->handle, NULL);
        IS(MEMORY_TYPE, unsigned,
           memory_is_on_host(block) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, 0);
        IS(DEVICE_POINTER, CUdeviceptr, device_address(block, address), 0);
        IS(HOST_POINTER, uintptr_t, block->kind >= MEMORY_MANAGED ? address : 0, 0);
        IS(IS_MANAGED, unsigned, block->kind == MEMORY_MANAGED, 0);
        IS(DEVICE_ORDINAL, int, owner->gpu->ordinal, CU_DEVICE_INVALID);
        IS(RANGE_START_ADDR, CUdeviceptr, block->address, 0);
        IS(RANGE_SIZE, size_t, block->size, 0);
    default:
        fake_unsupported("the pointer attribute %d", which);
    }
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    ENTER();
    g_autoptr(fake_block) block = fake_block_find(ptr);
    REQUIRE(data && block, INVALID_VALUE);
    describe(block, ptr, attribute, data);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    ENTER();
    REQUIRE(numAttributes && attributes && data, INVALID_VALUE);
    g_autoptr(fake_block) block = fake_block_find(ptr);
    for (unsigned i = 0; i < numAttributes; i++)
        describe(block, ptr, attributes[i], data[i]);
    return CUDA_SUCCESS;
}
