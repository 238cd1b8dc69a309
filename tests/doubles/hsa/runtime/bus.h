/* How cards reach memory, and what their caches hide from others between fences.
 * Only the engine's thread calls these. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_BUS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_BUS_H

#include "tests/doubles/hsa/gfx9/gfx9.h"
#include "tests/doubles/hsa/runtime/pools.h"

void bus_start(void);
void bus_stop(void);

/* A kernel's way to memory, for one turn. */
typedef struct {
    gfx_memory memory;
    const fake_agent *card;
    const char *kernel;
    bool will_release; /* at system scope, so that its writes need no tracking */
    GPtrArray *blocks;
} bus_port;

void bus_open(bus_port *port, const fake_agent *card, const char *kernel, bool will_release);
void bus_close(bus_port *port);

/* Fences at system scope. */
void bus_acquire(const fake_agent *card);
void bus_release(const fake_agent *card);
/* Makes the card's unreleased writes to host memory read as rubbish, until it next runs. */
void bus_hide_writes(const fake_agent *card);

/* Call it before each copy. */
void bus_note_copy(uint64_t to, uint64_t from, size_t size);

#endif
