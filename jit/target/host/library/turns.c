/* What turns.c calls. Time passes in rounds, with a barrier between each and the next. What is
 * written in one round is read in the next, while the items that run first are already writing
 * again: so there are two of everything, for odd and even rounds. */
#include <stdbool.h>
#include <stdint.h>

/* The first site at which any lane of a sub-group waits, and the votes of those that wait there. */
typedef struct {
    uint32_t round, site;
    uint64_t votes;
} meeting;

/* In each item's private memory. Only lane 0's meetings are used. */
typedef struct {
    uint32_t round, lane;
    int64_t stride; /* from one item's record to the next's */
    uint32_t *busy; /* the group's last rounds in which an item waited at an exchange */
    uint64_t offered[2];
    meeting meetings[2];
} item;
_Static_assert(sizeof(item) == 72, "turns.c reserves this much");

#define DEFINE(result, name, ...)                          \
    result name(__VA_ARGS__) __asm__("kiln.turns." #name); \
    __attribute__((noinline)) result name(__VA_ARGS__)

static item *of_lane(item *own, int64_t lane)
{
    return (item *)((char *)own + (lane - own->lane) * own->stride);
}

static meeting *current(item *own)
{
    return &of_lane(own, 0)->meetings[own->round % 2];
}

DEFINE(void, begin, item *own, int64_t stride, uint32_t lane, uint32_t *busy)
{
    *own = (item){.lane = lane, .stride = stride, .busy = busy};
    /* The first round counts as busy, since earlier items may have said so already. */
    busy[0] = 0;
    busy[1] = 1;
}

DEFINE(void, offer, item *own, uint32_t site, uint64_t value)
{
    uint32_t round = ++own->round;
    own->busy[round % 2] = round;
    own->offered[round % 2] = value;
    meeting *first = current(own);
    if (first->round != round || site < first->site)
        *first = (meeting){round, site, 0};
    if (site == first->site)
        first->votes |= (value & 1) << own->lane;
}

DEFINE(bool, is_passed_over, item *own, uint32_t site)
{
    return current(own)->site != site;
}

DEFINE(uint64_t, votes, item *own)
{
    return current(own)->votes;
}

DEFINE(uint64_t, fetch, item *own, uint32_t lane)
{
    return of_lane(own, lane)->offered[own->round % 2];
}

DEFINE(void, idle, item *own)
{
    own->round++;
}

DEFINE(bool, others_are_busy, item *own)
{
    return own->busy[own->round % 2] == own->round;
}
