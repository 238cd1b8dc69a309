/* The bandwidth of copies, from Kiln and from bare calls of the driver. */
#include "bench/card/card.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 8 };

typedef enum { ORDINARY, PINNED, DEVICE, OTHER_DEVICE, PLACES } place;

static const struct {
    const char *label;
    place from, to;
} routes[] = {
    {"pinned to device", PINNED, DEVICE},       {"device to pinned", DEVICE, PINNED},
    {"ordinary to device", ORDINARY, DEVICE},   {"device to ordinary", DEVICE, ORDINARY},
    {"device to device", DEVICE, OTHER_DEVICE},
};
enum { ROUTES = G_N_ELEMENTS(routes) };

typedef struct {
    const contest *sides;
    size_t bytes;
    int rounds;
    double seconds[ROUTES][SIDES];
} survey;

/* Sends data that no other route has, and sees that it arrives. */
static void check_route(const runtime *on, void *const *memory, size_t route, size_t bytes)
{
    g_autofree uint32_t *sent = g_malloc(bytes), *received = g_malloc0(bytes);
    for (size_t i = 0; i < bytes / sizeof *sent; i++)
        sent[i] = i * ROUTES + route;
    on->write(memory[routes[route].from], sent, bytes);
    on->write(memory[routes[route].to], memory[routes[route].from], bytes);
    on->read(received, memory[routes[route].to], bytes);
    if (memcmp(sent, received, bytes) != 0)
        bench_fail("a copy from %s changed the data", routes[route].label);
}

static void run_survey(void *data)
{
    survey *s = data;
    void *memory[SIDES][PLACES];
    g_autofree void *ordinary = g_malloc(s->bytes);
    for (size_t side = 0; side < s->sides->count; side++) {
        const runtime *on = s->sides->entrants[side]->on;
        on->open();
        memory[side][ORDINARY] = ordinary;
        memory[side][PINNED] = on->allocate_pinned(s->bytes);
        memory[side][DEVICE] = on->allocate(s->bytes);
        memory[side][OTHER_DEVICE] = on->allocate(s->bytes);
        for (size_t route = 0; route < ROUTES; route++) {
            check_route(on, memory[side], route, s->bytes);
            s->seconds[route][side] = INFINITY;
        }
    }
    for (size_t route = 0; route < ROUTES; route++) {
        for (size_t turn = 0; turn < s->rounds * s->sides->count; turn++) {
            size_t side = turn % s->sides->count;
            double began = bench_now();
            s->sides->entrants[side]->on->write(memory[side][routes[route].to],
                                                memory[side][routes[route].from], s->bytes);
            s->seconds[route][side] = fmin(s->seconds[route][side], bench_now() - began);
        }
    }
}

static void print_bandwidths(const survey *s)
{
    bool has_peer = s->sides->count == SIDES, within = true;
    g_autofree char *title = g_strdup_printf("Copies of %zu MiB, GB/s", s->bytes >> 20);
    printf(has_peer ? "\n%-30s%12s%12s%12s\n" : "\n%-30s%12s\n", title, "kiln", "driver",
           "time ratio");
    for (size_t route = 0; route < ROUTES; route++) {
        const double *seconds = s->seconds[route];
        printf("%-30s", routes[route].label);
        for (size_t side = 0; side < s->sides->count; side++)
            printf("%12.1f", (double)s->bytes / seconds[side] / 1e9);
        if (has_peer)
            printf("%12.3f", seconds[KILN] / seconds[PEER]);
        putchar('\n');
        within &= seconds[KILN] <= 1.05 * seconds[PEER];
    }
    if (has_peer)
        print_goal("every copy within 5% of the driver's", within);
}

unsigned report_copies(const card *c)
{
    const entrant driver = {.name = "driver", .on = c->driver};
    const contest sides = columns(&driver);
    survey s = {&sides, .bytes = c->is_double ? 1 << 20 : 128 << 20,
                .rounds = c->is_double ? 0 : ROUNDS};
    if (!run_apart("copies", run_survey, &s, sizeof s))
        return 1;
    if (c->is_double)
        puts("\nCopies are right, and not timed");
    else
        print_bandwidths(&s);
    return 0;
}
