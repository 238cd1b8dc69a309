#include "ranks.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

int my_rank, rank_count;

// Kiln has threads, but only this one calls MPI.
void ranks_start(int *argc, char ***argv)
{
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
}

void ranks_exit(int status)
{
    MPI_Finalize();
    exit(status);
}

void ranks_abort(const char *why)
{
    fprintf(stderr, "hydro: rank %d: %s\n", my_rank, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

// MPI_Wait alone would spin, on a core that the kernels may be using.
static void await(MPI_Request *request)
{
    for (int done = 0; !done; sched_yield())
        MPI_Request_get_status(*request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

double ranks_max(double value)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    await(&request);
    return value;
}

void ranks_exchange(double *const out[2], double *const in[2], int count)
{
    int peers[2] = {my_rank > 0 ? my_rank - 1 : MPI_PROC_NULL,
                    my_rank + 1 < rank_count ? my_rank + 1 : MPI_PROC_NULL};
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        MPI_Irecv(in[side], count, MPI_DOUBLE, peers[side], 0, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(out[side], count, MPI_DOUBLE, peers[side], 0, MPI_COMM_WORLD,
                  &requests[2 + side]);
    }
    for (int i = 0; i < 4; i++)
        await(&requests[i]);
}

void ranks_gather(void *all, int rows, size_t row_bytes)
{
    MPI_Datatype row;
    MPI_Type_contiguous((int)row_bytes, MPI_BYTE, &row);
    MPI_Type_commit(&row);
    int counts[rank_count], starts[rank_count];
    MPI_Allgather(&rows, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < rank_count; rank++)
        starts[rank] = rank == 0 ? 0 : starts[rank - 1] + counts[rank - 1];
    MPI_Gatherv(my_rank == 0 ? MPI_IN_PLACE : all, rows, row, all, counts, starts, row, 0,
                MPI_COMM_WORLD);
    MPI_Type_free(&row);
}
