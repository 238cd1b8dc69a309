/* What orders the work-items of a launch: barriers, and atomics or fences that release and acquire.
 *
 * Work-items run one after another, so a single clock serves them all. An access counts as ordered
 * if its owner released after it, and we have acquired some release that is no older. That may miss
 * a race among several locks, but never invents one. */
#include "lib/check/parts.h"

#include <string.h>

static uint32_t tick(kiln_check_run *run)
{
    return run->now < UINT32_MAX ? run->now++ : run->now;
}

static void advance(uint32_t *time, uint32_t to)
{
    if (to > *time)
        *time = to;
}

static kiln_team *subgroup_of(const kiln_check_run *run, uint32_t item)
{
    return &run->teams[1 + item / run->subgroup_size];
}

static uint32_t team_count(const kiln_check_run *run)
{
    return 1 + kiln_divide_up(run->group_size, run->subgroup_size);
}

bool kiln_check_precedes(const kiln_check_run *run, uint32_t other, uint32_t time, uint32_t item)
{
    uint32_t neighbour = other - run->first_item;
    bool acquired = time <= run->items[item].acquired;
    if (neighbour >= run->group_size)
        return acquired && (time <= run->item_releases[other] ||
                            time <= run->group_releases[other / run->group_size]);
    if (time <= run->teams[0].met)
        return true;
    if (acquired && (time <= run->items[neighbour].released || time <= run->group_published))
        return true;
    const kiln_team *subgroup = subgroup_of(run, item);
    return time <= subgroup->met && subgroup == subgroup_of(run, neighbour);
}

/* ---- Barriers */

static void report_absentees(kiln_check_run *run)
{
    if (run->arrived == 0 || run->arrived == run->group_size)
        return;
    char *text = kiln_check_new_finding(run, KILN_FINDING_BARRIER, run->barrier);
    if (text)
        kiln_append(
            text, KILN_FINDING_BYTES,
            "divergent barrier: only %u of a group's %u work-items reach it\n  the first is "
            "%s\n  move it out of the branch or loop, and let none return before it",
            run->arrived, run->group_size,
            kiln_check_who(run, run->first_item + run->first_arrival, run->barrier).text);
}

/* Only for the group's barriers: a sub-group's is for whichever lanes are active. */
static void count_arrival(kiln_check_run *run, const kiln_check_site *site, uint32_t item)
{
    if (run->arrived++ == 0) {
        run->barrier = site;
        run->first_arrival = item;
    }
    char *text =
        site == run->barrier ? NULL : kiln_check_new_finding(run, KILN_FINDING_BARRIER, site);
    if (text)
        kiln_append(text, KILN_FINDING_BYTES,
                    "divergent barrier: work-items wait at different ones\n  %s\n  %s\n  make them "
                    "all reach the same barrier, outside the branch",
                    kiln_check_who(run, run->first_item + run->first_arrival, run->barrier).text,
                    kiln_check_who(run, run->first_item + item, site).text);
}

static void arrive(kiln_check_run *run, kiln_team *team, const kiln_check_site *site, uint32_t item)
{
    run->items[item].waits_at = team->barriers;
    advance(&team->will, run->items[item].acquired);
    if (team == run->teams)
        count_arrival(run, site, item);
}

/* All who are coming have arrived by the time the first one leaves. */
static void leave(kiln_check_run *run, kiln_team *team, kiln_item_state *item)
{
    if (item->waits_at == team->barriers) {
        team->barriers++;
        team->met = tick(run);
        team->acquired = team->will;
        if (team == run->teams)
            kiln_check_end_phase(run);
    }
    advance(&item->acquired, team->acquired);
}

void kiln_check_begin_group(kiln_check_run *run)
{
    memset(run->items, 0, run->group_size * sizeof *run->items);
    memset(run->teams, 0, team_count(run) * sizeof *run->teams);
    run->group_published = 0;
}

void kiln_check_end_phase(kiln_check_run *run)
{
    report_absentees(run);
    run->arrived = 0;
}

/* ---- Release and acquire */

/* A release also passes on what other work-items did before they met this one. */
static uint32_t publish(kiln_check_run *run, const kiln_check_site *site, uint32_t item)
{
    kiln_item_state *state = &run->items[item];
    uint32_t inherited =
        kiln_max(state->acquired, kiln_max(run->teams[0].met, subgroup_of(run, item)->met));
    state->released = tick(run);
    advance(&run->group_published, inherited);
    if (!(site->flags & KILN_SITE_NARROW)) {
        uint32_t number = run->first_item + item;
        run->item_releases[number] = state->released;
        advance(&run->group_releases[number / run->group_size], inherited);
    }
    return state->released;
}

void kiln_check_acquire(kiln_check_run *run, const kiln_check_access *atomic)
{
    kiln_item_state *state = &run->items[atomic->item];
    if (run->place_releases && atomic->site->flags & KILN_SITE_READS)
        advance(atomic->site->flags & KILN_SITE_ACQUIRES ? &state->acquired : &state->seen,
                run->place_releases[kiln_check_place(atomic)]);
}

void kiln_check_release(kiln_check_run *run, const kiln_check_access *atomic)
{
    if (run->place_releases && atomic->site->flags & KILN_SITE_WRITES)
        advance(&run->place_releases[kiln_check_place(atomic)],
                atomic->site->flags & KILN_SITE_RELEASES ? publish(run, atomic->site, atomic->item)
                                                         : run->items[atomic->item].fenced);
}

void kiln_check_synchronise(kiln_check_run *run, uint32_t site_number, uint32_t item)
{
    const kiln_check_site *site = &run->link->sites[site_number];
    kiln_team *team = site->flags & KILN_SITE_SUBGROUP ? subgroup_of(run, item) : run->teams;
    kiln_item_state *state = &run->items[item];
    if (site->flags & KILN_SITE_ARRIVES)
        arrive(run, team, site, item);
    if (site->flags & KILN_SITE_LEAVES)
        leave(run, team, state);
    if (site->flags & KILN_SITE_ACQUIRES)
        advance(&state->acquired, state->seen);
    if (site->flags & KILN_SITE_RELEASES)
        state->fenced = publish(run, site, item);
}
