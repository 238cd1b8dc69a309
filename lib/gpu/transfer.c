#include "lib/gpu/transfer.h"

#include "lib/device/device.h"
#include "lib/support/base.h"

#include <string.h>

/* The buffer has two halves: the host works on one while the device works on the other. */
enum { HALF_BYTES = 2 << 20, SMALLEST_PIECE = 256 << 10, SEED_BYTES = 64 << 10 };

/* A middling copy is cut up too, so that some of its two steps overlap. */
static size_t piece_bytes(size_t total)
{
    return kiln_min(kiln_max(kiln_round_up(total / 4, SMALLEST_PIECE), SMALLEST_PIECE), HALF_BYTES);
}

static char *half(char *buffer, size_t piece)
{
    return buffer + (piece % 2 * HALF_BYTES);
}

static kiln_status upload(const kiln_gpu_copier *copier, char *buffer, char *to, const char *from,
                          size_t total)
{
    size_t step = piece_bytes(total);
    for (size_t piece = 0, done = 0; done < total; piece++, done += step) {
        size_t bytes = kiln_min(total - done, step);
        memcpy(half(buffer, piece), from + done, bytes);
        if (piece > 0)
            KILN_TRY(copier->wait(copier->data));
        KILN_TRY(copier->start(copier->data, to + done, half(buffer, piece), bytes));
    }
    return copier->wait(copier->data);
}

static kiln_status download(const kiln_gpu_copier *copier, char *buffer, char *to, const char *from,
                            size_t total)
{
    size_t step = piece_bytes(total);
    KILN_TRY(copier->start(copier->data, buffer, from, kiln_min(total, step)));
    for (size_t piece = 0, done = 0; done < total; piece++, done += step) {
        size_t next = done + step;
        KILN_TRY(copier->wait(copier->data));
        if (next < total)
            KILN_TRY(copier->start(copier->data, half(buffer, piece + 1), from + next,
                                   kiln_min(total - next, step)));
        memcpy(to + done, half(buffer, piece), kiln_min(total - done, step));
    }
    return KILN_OK;
}

static kiln_status copy_now(const kiln_gpu_copier *copier, void *to, const void *from, size_t bytes)
{
    KILN_TRY(copier->start(copier->data, to, from, bytes));
    return copier->wait(copier->data);
}

/* Uploads the first few copies of the pattern, and doubles them on the device. */
static kiln_status fill(const kiln_gpu_copier *copier, char *buffer, const kiln_command *command)
{
    char *to = command->fill.to;
    size_t each = command->fill.pattern_bytes;
    size_t total = each * command->fill.count;
    size_t done = each;
    if (each > SEED_BYTES) {
        KILN_TRY(upload(copier, buffer, to, command->fill.pattern, each));
    } else {
        memcpy(buffer, command->fill.pattern, each);
        for (; done < kiln_min(total, SEED_BYTES); done *= 2)
            memcpy(buffer + done, buffer, done);
        KILN_TRY(copy_now(copier, to, buffer, kiln_min(done, total)));
    }
    for (; done < total; done *= 2)
        KILN_TRY(copy_now(copier, to + done, to, kiln_min(done, total - done)));
    return KILN_OK;
}

kiln_status kiln_gpu_transfer(kiln_device *device, const kiln_gpu_copier *copier,
                              const kiln_command *command)
{
    kiln_allocation buffer = {NULL, 2 * (size_t)HALF_BYTES, KILN_MEMORY_HOST, device};
    kiln_status status = device->driver->allocate(&buffer);
    if (status != KILN_OK)
        return kiln_fail(status, "cannot pin %zu bytes to pass data through to %s: %s",
                         buffer.bytes, device->selector, kiln_error_message());
    if (command->kind == KILN_COMMAND_FILL)
        status = fill(copier, buffer.base, command);
    else
        status = (command->copy.to_ordinary ? download : upload)(
            copier, buffer.base, command->copy.to, command->copy.from, command->copy.bytes);
    device->driver->deallocate(&buffer);
    return status;
}

kiln_gpu_words kiln_gpu_fill_words(const kiln_command *fill)
{
    const char *pattern = fill->fill.pattern;
    size_t each = fill->fill.pattern_bytes;
    for (unsigned bytes = 1; bytes <= sizeof(uint32_t) && bytes <= each; bytes *= 2) {
        if (each % bytes != 0 || (uintptr_t)fill->fill.to % bytes != 0 ||
            memcmp(pattern, pattern + bytes, each - bytes) != 0)
            continue;
        kiln_gpu_words words = {.bytes = bytes, .count = each / bytes * fill->fill.count};
        memcpy(&words.value, pattern, bytes);
        return words;
    }
    return (kiln_gpu_words){0};
}
