/* This process's place among those that a launcher, such as mpirun, started on this machine. It is
 * read from the environment, so libkiln needs no MPI and works before MPI_Init. */
#ifndef KILN_LIB_CONTEXT_RANKS_H
#define KILN_LIB_CONTEXT_RANKS_H

#include <kiln.h>

typedef struct {
    unsigned rank, count; /* 0 of 1 with no launcher */
    unsigned cpus;        /* what the launcher says that they have between them, or 0 */
    char fault[256];      /* why the launcher's variables could not be used, or empty */
} kiln_ranks;

/* Fails only for Kiln's own variables. A launcher's may be stale ones that the user never set, so
 * a fault in them is kept for whatever asks for the rank. */
kiln_status kiln_ranks_read(kiln_ranks *ranks);

#endif
