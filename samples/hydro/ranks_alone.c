#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>

int my_rank = 0, rank_count = 1;

void ranks_start(int *argc, char ***argv)
{
    (void)argc, (void)argv;
}

void ranks_exit(int status)
{
    exit(status);
}

void ranks_abort(const char *why)
{
    fprintf(stderr, "hydro: %s\n", why);
    exit(1);
}

double ranks_max(double value)
{
    return value;
}

void ranks_exchange(double *const out[2], double *const in[2], int count)
{
    (void)out, (void)in, (void)count;
}

void ranks_gather(void *all, int rows, size_t row_bytes)
{
    (void)all, (void)rows, (void)row_bytes;
}
