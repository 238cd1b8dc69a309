/* Processes that miss the same cache entry together, as the ranks of an MPI job do, would all
 * compile it. Instead one takes the turn, and the others wait for its entry. This only saves work:
 * where there are no locks, or the holder is slow, each goes ahead by itself. */
#ifndef KILN_LIB_COMPILER_TURN_H
#define KILN_LIB_COMPILER_TURN_H

#include <limits.h>
#include <stdbool.h>

typedef struct {
    bool held;
    int file;
    char path[PATH_MAX];
} kiln_turn;

/* Takes the turn for the entry at this path, or else waits until its holder is done. True if the
 * entry is worth looking for again. Either way, kiln_turn_end must follow. */
bool kiln_turn_begin(kiln_turn *turn, const char *entry);
void kiln_turn_end(kiln_turn *turn);

#endif
