#include "common/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>

/* No module comes near it, so a larger size is not a size. */
static const uint64_t MAX_MESSAGE_BYTES = UINT64_C(1) << 36;

static bool await(const kiln_channel *channel, short event)
{
    struct pollfd watched = {.fd = channel->socket, .events = event};
    for (;;) {
        int ready = poll(&watched, 1, channel->keep_waiting ? KILN_CHANNEL_TICK_MS : -1);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready > 0;
        if (channel->keep_waiting && !channel->keep_waiting(channel->data))
            return false;
    }
}

static bool transfer(const kiln_channel *channel, short direction, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        ssize_t moved = direction == POLLOUT
                            ? send(channel->socket, rest, size - done, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(channel->socket, rest, size - done, MSG_DONTWAIT);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR) || !await(channel, direction))
            return false;
    }
    return true;
}

bool kiln_channel_send(const kiln_channel *channel, kiln_bytes message)
{
    uint64_t size = message.size;
    return transfer(channel, POLLOUT, &size, sizeof size) &&
           transfer(channel, POLLOUT, message.data, message.size);
}

bool kiln_channel_receive(const kiln_channel *channel, kiln_bytes *message)
{
    uint64_t size = 0;
    if (!transfer(channel, POLLIN, &size, sizeof size) || size > MAX_MESSAGE_BYTES)
        return false;
    void *data = malloc(size + 1);
    if (!data || !transfer(channel, POLLIN, data, size)) {
        free(data);
        return false;
    }
    *message = (kiln_bytes){data, size};
    return true;
}
