/* The history of a word across commands. Many commands may read it with no order among them, and
 * the next to write must follow them all, so a history is a list. */
#include "lib/check/parts.h"

#include "common/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool make_room(kiln_checker *checker)
{
    if (checker->visit_count < checker->visit_capacity)
        return true;
    uint64_t capacity = kiln_max(2 * (uint64_t)checker->visit_capacity, 64);
    kiln_visit *visits =
        capacity <= UINT32_MAX ? realloc(checker->visits, capacity * sizeof *visits) : NULL;
    if (!visits)
        return false;
    if (checker->visit_count == 0)
        visits[checker->visit_count++] = (kiln_visit){0};
    checker->visits = visits;
    checker->visit_capacity = capacity;
    return true;
}

const char *kiln_check_intern(kiln_checker *checker, const char *start, const char *end,
                              bool *added)
{
    char *text = kiln_text_new("%s%s", start, end);
    char **node = text ? (char **)tsearch(text, &checker->names, compare_names) : NULL;
    if (node && *node == text)
        *added = true;
    else
        free(text);
    return node ? *node : NULL;
}

bool kiln_check_begin_visits(kiln_check_run *run)
{
    kiln_checker *checker = run->checker;
    if (!make_room(checker))
        return false;
    /* A spare one keeps each command's first number its own, even if it visits nothing. */
    run->first_visit = checker->visit_count++;
    checker->visits[run->first_visit] = (kiln_visit){0};
    return true;
}

static bool is_past(const kiln_check_run *run, const kiln_visit *visit)
{
    return visit->all_past == run->first_visit || kiln_past_has(run->past, visit->actor.id);
}

uint32_t kiln_check_visit(kiln_check_run *run, kiln_touch_kind kind, unsigned mask, uint32_t list,
                          unsigned list_mask)
{
    kiln_checker *checker = run->checker;
    kiln_visit *visits = checker->visits;
    /* Whatever would conflict with a superseded visit conflicts with the new one too. */
    while (list && !(list_mask & ~mask) &&
           !(kiln_touch_rivals(visits[list].kind) & ~kiln_touch_rivals(kind)) &&
           is_past(run, &visits[list])) {
        list_mask = visits[list].next_mask;
        list = visits[list].next;
    }
    for (uint32_t made = visits[list].child; made >= run->first_visit; made = visits[made].sibling)
        if (visits[made].kind == kind && visits[made].next_mask == list_mask)
            return made;

    if (!make_room(checker)) {
        run->starved = true;
        return 0;
    }
    kiln_visit *next = &checker->visits[list];
    checker->visits[checker->visit_count] =
        (kiln_visit){.actor = run->actor,
                     .next = list,
                     .next_mask = list_mask,
                     .kind = kind,
                     .kinds_in_list = next->kinds_in_list | 1 << kind,
                     .sibling = next->child};
    next->child = checker->visit_count;
    return checker->visit_count++;
}

const kiln_visit *kiln_check_find_rival(kiln_check_run *run, kiln_touch_kind kind, unsigned mask,
                                        uint32_t list, unsigned list_mask)
{
    kiln_visit *visits = run->checker->visits, *head = &visits[list];
    unsigned rivals = kiln_touch_rivals(kind);
    bool all_past = true;
    while (list && visits[list].all_past != run->first_visit) {
        const kiln_visit *visit = &visits[list];
        bool past = is_past(run, visit);
        if (!past && list_mask & mask && rivals >> visit->kind & 1)
            return visit;
        all_past &= past;
        list_mask = visit->next_mask;
        list = visit->next;
    }
    if (all_past)
        head->all_past = run->first_visit;
    return NULL;
}
