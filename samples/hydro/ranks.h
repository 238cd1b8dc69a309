// What the program needs of MPI. ranks_alone.c does without it.
#ifndef RANKS_H
#define RANKS_H

#include <stddef.h>

extern int my_rank, rank_count;

void ranks_start(int *argc, char ***argv);
// For every rank to call together.
_Noreturn void ranks_exit(int status);
// For a rank that fails by itself.
_Noreturn void ranks_abort(const char *why);

double ranks_max(double value);
// Sends count values to the rank below and the rank above, and receives theirs.
void ranks_exchange(double *const out[2], double *const in[2], int count);
// Joins each rank's rows, in order, on rank 0. There they must be at the start of all already.
void ranks_gather(void *all, int rows, size_t row_bytes);

#endif
