#include "lib/context/ranks.h"

#include "arch/text.h"
#include "lib/support/base.h"

#include <stdlib.h>

enum { MAX_DIGITS = 9 };

static span value_of(const char *name)
{
    const char *value = secure_getenv(name);
    return trim(span_of(value ? value : ""), BLANKS QUOTES);
}

static bool is_set(const char *name)
{
    return span_length(value_of(name)) > 0;
}

static bool take_number(span *text, unsigned *number)
{
    span digits = take_while(text, DIGITS);
    if (span_length(digits) == 0 || span_length(digits) > MAX_DIGITS)
        return false;
    *number = (unsigned)strtoul(digits.at, NULL, 10);
    return true;
}

static bool read_number(const char *name, unsigned *number)
{
    span text = value_of(name);
    return take_number(&text, number) && span_length(text) == 0;
}

/* Slurm gives every node's count: "4(x2),1" is 4, 4 and 1. */
static bool read_slurm_count(const char *name, unsigned *count)
{
    span text = value_of(name);
    unsigned node = 0;
    if (!read_number("SLURM_NODEID", &node))
        return false;
    do {
        unsigned nodes = 1;
        if (!take_number(&text, count) ||
            (take_prefix(&text, "(x") && !(take_number(&text, &nodes) && take_prefix(&text, ")"))))
            return false;
        if (node < nodes)
            return true;
        node -= nodes;
    } while (take_prefix(&text, ","));
    return false;
}

typedef struct {
    const char *rank, *count, *cpus;
    bool (*read_count)(const char *name, unsigned *count);
} launcher;

static const launcher by_hand = {"KILN_LOCAL_RANK", "KILN_LOCAL_RANKS", NULL, read_number};

/* Slurm comes last: an mpirun inside its job inherits its variables. A batch script has a rank but
 * no step, and so no count. */
static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", NULL, read_number},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL, read_number},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_CPUS_ON_NODE", read_slurm_count},
};

static void read_launcher(const launcher *names, kiln_ranks *ranks)
{
    kiln_ranks found = {0};
    if (!read_number(names->rank, &found.rank) || !names->read_count(names->count, &found.count) ||
        found.rank >= found.count) {
        kiln_append(ranks->fault, sizeof ranks->fault,
                    "%s is \"%.*s\" and %s is \"%.*s\"; they must be a rank from 0, and how many "
                    "ranks this machine has",
                    names->rank, SPAN_ARGS(value_of(names->rank)), names->count,
                    SPAN_ARGS(value_of(names->count)));
        return;
    }
    if (!names->cpus || !read_number(names->cpus, &found.cpus))
        found.cpus = 0;
    *ranks = found;
}

kiln_status kiln_ranks_read(kiln_ranks *ranks)
{
    *ranks = (kiln_ranks){.count = 1};
    if (is_set(by_hand.rank) || is_set(by_hand.count)) {
        read_launcher(&by_hand, ranks);
        return ranks->fault[0] ? kiln_invalid("%s", ranks->fault) : KILN_OK;
    }
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (is_set(launchers[i].count)) {
            read_launcher(&launchers[i], ranks);
            break;
        }
    return KILN_OK;
}
