/* Copies and memsets, which wait as "API synchronization behavior" in the Driver API says they may,
 * and no more. */
#include "tests/doubles/cuda/driver/memory.h"
#include "tests/doubles/cuda/driver/streams.h"

#include <inttypes.h>

typedef enum { ANYWHERE, ON_HOST, ON_DEVICE } side;

typedef struct {
    uint64_t address;
    side said_to_be;
} place;

typedef struct {
    command base;
    uint64_t to, from;
    size_t bytes;
    bool to_driver, from_driver; /* memory of the driver's, which must still exist when this runs */
    void *staged;
    uint32_t pattern, pattern_bytes;
} transfer;

/* NULL, with a note, if the driver's memory has gone. */
static uint8_t *reach(uint64_t address, size_t bytes, bool of_driver, fake_block **held)
{
    if (!of_driver)
        return (uint8_t *)address;
    *held = fake_block_find(address);
    uint8_t *found = fake_block_bytes(*held, address, bytes);
    if (found && !((*held)->access & MEMORY_NOT_YET))
        return found;
    fake_note("a copy or memset runs while 0x%" PRIx64 " is not allocated", address);
    return NULL;
}

static CUresult run_transfer(command *base)
{
    const transfer *job = (transfer *)base;
    g_autoptr(fake_block) target = NULL;
    g_autoptr(fake_block) source = NULL;
    uint8_t *to = reach(job->to, job->bytes, job->to_driver, &target);
    const void *from = job->pattern_bytes ? &job->pattern
                       : job->staged
                           ? job->staged
                           : (void *)reach(job->from, job->bytes, job->from_driver, &source);
    REQUIRE(to && from, ILLEGAL_ADDRESS);
    size_t done = job->pattern_bytes ? job->pattern_bytes : job->bytes;
    memcpy(to, from, done);
    for (; done < job->bytes; done *= 2)
        memcpy(to + done, to, MIN(done, job->bytes - done));
    return CUDA_SUCCESS;
}

static void clear_transfer(command *base)
{
    g_free(((transfer *)base)->staged);
}

static void submit(stream *line, transfer job)
{
    static const command_kind kind = {.name = "copy", .run = run_transfer, .clear = clear_transfer};
    transfer *created = command_create(&kind, sizeof job);
    job.base = created->base;
    *created = job;
    stream_submit(line, &created->base);
}

typedef struct {
    bool of_driver, on_host, pageable;
} nature;

static CUresult examine(const context *user, place end, size_t bytes, nature *out)
{
    g_autoptr(fake_block) block = fake_block_find(end.address);
    bool on_host = !block || memory_is_on_host(block);
    REQUIRE(block ? fake_block_bytes(block, end.address, bytes) != NULL
                  : end.address && end.said_to_be != ON_DEVICE,
            INVALID_VALUE);
    if (end.said_to_be == ON_HOST && block && block->kind < MEMORY_MANAGED)
        fake_broken_rule("a copy is given the device address 0x%" PRIx64 " as the host's",
                         end.address);
    bool pinned = block && (block->data == user || block->access & MEMORY_PORTABLE);
    *out = (nature){block != NULL, on_host, on_host && !pinned};
    return CUDA_SUCCESS;
}

static CUresult copy(place to, place from, size_t bytes, CUstream handle, bool is_async)
{
    stream *line;
    TRY(stream_for_work(handle, &line));
    if (!bytes)
        return CUDA_SUCCESS;
    nature target, source;
    TRY(examine(line->owner, to, bytes, &target));
    TRY(examine(line->owner, from, bytes, &source));
    if (to.address - from.address < bytes || from.address - to.address < bytes)
        fake_broken_rule("the two ends of a copy of %zu bytes overlap", bytes);

    transfer job = {.to = to.address,
                    .from = from.address,
                    .bytes = bytes,
                    .to_driver = target.of_driver,
                    .from_driver = source.of_driver};
    if (source.pageable && !target.on_host) {
        TRY(stream_stall(line));
        job.staged = g_memdup2((void *)from.address, bytes);
    }
    submit(line, job);
    bool waits = target.pageable || (target.on_host && source.on_host) ||
                 (!is_async && !job.staged && (target.on_host || source.on_host));
    return waits ? stream_stall(line) : CUDA_SUCCESS;
}

#define ANY(address) ((place){address, ANYWHERE})
#define DEVICE(address) ((place){address, ON_DEVICE})
#define HOST(pointer) ((place){(uintptr_t)(pointer), ON_HOST})

/* Defines a plain function and its asynchronous twin. */
#define COPIES(plain, async, to, from, ...)                         \
    CUresult plain(__VA_ARGS__, size_t ByteCount)                   \
    {                                                               \
        ENTER();                                                    \
        return copy(to, from, ByteCount, NULL, false);              \
    }                                                               \
    CUresult async(__VA_ARGS__, size_t ByteCount, CUstream hStream) \
    {                                                               \
        ENTER();                                                    \
        return copy(to, from, ByteCount, hStream, true);            \
    }

COPIES(cuMemcpy, cuMemcpyAsync, ANY(dst), ANY(src), CUdeviceptr dst, CUdeviceptr src)
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, DEVICE(dstDevice), HOST(srcHost),
       CUdeviceptr dstDevice, const void *srcHost)
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, HOST(dstHost), DEVICE(srcDevice), void *dstHost,
       CUdeviceptr srcDevice)
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, DEVICE(dstDevice), DEVICE(srcDevice),
       CUdeviceptr dstDevice, CUdeviceptr srcDevice)
COPIES(cuMemcpyPeer, cuMemcpyPeerAsync, DEVICE(dstDevice), DEVICE(srcDevice), CUdeviceptr dstDevice,
       CUcontext dstContext G_GNUC_UNUSED, CUdeviceptr srcDevice,
       CUcontext srcContext G_GNUC_UNUSED)

static CUresult fill(CUdeviceptr to, uint32_t pattern, unsigned pattern_bytes, size_t count,
                     CUstream handle, bool is_async)
{
    stream *line;
    TRY(stream_for_work(handle, &line));
    if (!count)
        return CUDA_SUCCESS;
    REQUIRE(to % pattern_bytes == 0 && count <= SIZE_MAX / pattern_bytes, INVALID_VALUE);
    nature target;
    TRY(examine(line->owner, DEVICE(to), count * pattern_bytes, &target));
    submit(line, (transfer){.to = to,
                            .bytes = count * pattern_bytes,
                            .to_driver = true,
                            .pattern = pattern,
                            .pattern_bytes = pattern_bytes});
    return !is_async && target.on_host ? stream_stall(line) : CUDA_SUCCESS;
}

#define MEMSETS(bits, type, value)                                                                 \
    CUresult cuMemsetD##bits##_v2(CUdeviceptr dstDevice, type value, size_t N)                     \
    {                                                                                              \
        ENTER();                                                                                   \
        return fill(dstDevice, value, sizeof(value), N, NULL, false);                              \
    }                                                                                              \
    CUresult cuMemsetD##bits##Async(CUdeviceptr dstDevice, type value, size_t N, CUstream hStream) \
    {                                                                                              \
        ENTER();                                                                                   \
        return fill(dstDevice, value, sizeof(value), N, hStream, true);                            \
    }

MEMSETS(8, unsigned char, uc)
MEMSETS(16, unsigned short, us)
MEMSETS(32, unsigned, ui)
