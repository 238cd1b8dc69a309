/* Notices the losses that go unreported. The runtime tells of a process's first page fault, and of
 * its first reset, and then stops listening. But a fault stops all of the process's queues on that
 * card, whereas a long kernel holds up only its own. So from then on an empty step goes round a
 * ring of its own, and a card that leaves it there is lost. */
#include "lib/hsa/engine.h"
#include "lib/support/thread.h"

/* Patience is counted in beats, so that time for which the process was stopped does not count. */
enum { BEAT_MS = 100, MAX_MISSED_BEATS = 30 };

static void beat(kiln_hsa_engine *engine)
{
    static const kiln_command marker = {.kind = KILN_COMMAND_MARKER};
    kiln_hsa_ring *ring = &engine->probe;
    kiln_hsa_ring_retire(ring);
    if (ring->retired == ring->written) {
        engine->missed_beats = 0;
        if (ring->queue || kiln_hsa_ring_open(ring, engine->card) == KILN_OK)
            kiln_hsa_ring_write(ring, (kiln_hsa_step){0}, &marker, NULL); /* or at the next beat */
    } else if (++engine->missed_beats == MAX_MISSED_BEATS) {
        atomic_store(&engine->card->silent, true);
        atomic_store(&engine->card->lost, true);
        kiln_hsa_engine_wake(engine);
    }
}

uint64_t kiln_hsa_engine_probe(kiln_hsa_engine *engine)
{
    const kiln_hsa_card *card = engine->card;
    if (!atomic_load(&card->unguarded) || atomic_load(&card->lost))
        return UINT64_MAX;
    uint64_t now = kiln_now_ns();
    if (now >= engine->next_beat_ns) {
        engine->next_beat_ns = now + (BEAT_MS * UINT64_C(1000000));
        beat(engine);
    }
    return BEAT_MS * card->agent.ticks_per_ms;
}
