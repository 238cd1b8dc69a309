/* "Did you mean": edit distance (Damerau 1964), weighted towards the slips that fingers make. */
#include "arch/name.h"

enum { SLIP = 2, EDIT = 3 }; /* two keys swapped or one doubled; any other change */
enum { MAX_COST = 2 * EDIT, MAX_LENGTH = 24 };

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned distance(const char *typed, const char *name)
{
    size_t rows = strlen(typed), columns = strlen(name);
    unsigned cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (size_t j = 0; j <= columns; j++)
        cost[0][j] = j * EDIT;
    for (size_t i = 1; i <= rows; i++) {
        unsigned extra_key = i > 1 && typed[i - 1] == typed[i - 2] ? SLIP : EDIT;
        cost[i][0] = cost[i - 1][0] + extra_key;
        for (size_t j = 1; j <= columns; j++) {
            unsigned best = cost[i - 1][j - 1] + (typed[i - 1] == name[j - 1] ? 0 : EDIT);
            best = least(best, least(cost[i - 1][j] + extra_key, cost[i][j - 1] + EDIT));
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                best = least(best, cost[i - 2][j - 2] + SLIP);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

static size_t shared_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

typedef struct {
    char typed[MAX_LENGTH + 1];
    const char *best;
    unsigned cost;
} search;

/* A tie goes to the name that agrees for longest, and then to the later, which is the newer. */
static void consider(search *s, const char *name, unsigned handicap)
{
    unsigned cost = distance(s->typed, name);
    if (cost > MAX_COST || cost > strlen(name))
        return;
    cost += handicap;
    if (!s->best || cost < s->cost ||
        (cost == s->cost && shared_start(s->typed, name) >= shared_start(s->typed, s->best))) {
        s->best = name;
        s->cost = cost;
    }
}

const char *kiln_arch_suggest(span typed)
{
    static const char *const words[] = {"native", "maxwell", "pascal", "volta",    "turing",
                                        "ampere", "ada",     "hopper", "blackwell"};
    search s = {0};
    if (span_length(typed) > MAX_LENGTH)
        return NULL;
    for (size_t i = 0; i < span_length(typed); i++)
        s.typed[i] = (char)ascii_lower(typed.at[i]);
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        consider(&s, row->name, !row->supported || row->suffix);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        consider(&s, words[i], 0);
    return s.best;
}
