/* Whole messages over a stream socket. Nothing here raises SIGPIPE or minds being interrupted. */
#ifndef KILN_COMMON_CHANNEL_H
#define KILN_COMMON_CHANNEL_H

#include "common/bytes.h"

#include <stdbool.h>

enum { KILN_CHANNEL_TICK_MS = 20 };

typedef struct {
    int socket;
    /* Asked after each tick spent waiting for the peer. NULL: wait for ever. */
    bool (*keep_waiting)(void *data);
    void *data;
} kiln_channel;

/* False if the peer is gone, keep_waiting gave up, or memory ran out. */
bool kiln_channel_send(const kiln_channel *channel, kiln_bytes message);
bool kiln_channel_receive(const kiln_channel *channel, kiln_bytes *message);

#endif
