// Compressible hydrodynamics on many patches, on one device or under mpirun. It checks its result
// against theory. The kernels are in grid.c.
//
//   make hydro && ./hydro sod
//   make hydro-mpi && mpirun -n 4 ./hydro-mpi blast --picture blast.ppm
#include "options.h"
#include "ranks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void simulate(grid *g, double duration)
{
    double start = seconds(), reported = start;
    long steps = 0;
    for (double left = duration; left > 0; steps++) {
        double dt = grid_step(g, left);
        if (!(dt > 0))
            ranks_abort("the flow has become infinitely fast");
        left -= dt;
        if (my_rank == 0 && seconds() > reported + 2) {
            fprintf(stderr, "  step %ld: %.1f%% done\n", steps + 1, 100 * (1 - left / duration));
            reported = seconds();
        }
    }
    if (my_rank == 0)
        printf("  %ld steps in %.3f s\n", steps, seconds() - start);
}

// FNV-1a, to show that two runs gave the same bits.
static unsigned long long fingerprint(const void *data, size_t bytes)
{
    unsigned long long hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return hash;
}

static _Noreturn void cannot_write(const char *path)
{
    char message[1024];
    snprintf(message, sizeof message, "cannot write the picture '%s': %s", path, strerror(errno));
    ranks_abort(message);
}

// Black where there is no gas, then red and yellow, to white where it is densest.
static void draw(const char *path, const gas *all, int cells)
{
    double densest = 0;
    for (int i = 0; i < cells * cells; i++)
        densest = fmax(densest, all[i].density);
    FILE *file = fopen(path, "wb");
    if (!file)
        cannot_write(path);
    fprintf(file, "P6\n%d %d\n255\n", cells, cells);
    for (int y = cells - 1; y >= 0; y--)
        for (int x = 0; x < cells; x++) {
            double heat = 3 * pow(all[y * cells + x].density / densest, 0.8);
            for (int colour = 0; colour < 3; colour++)
                putc((int)(255 * fmin(fmax(heat - colour, 0), 1)), file);
        }
    if (ferror(file) | fclose(file))
        cannot_write(path);
}

// So that a wrong path is found before a long run. Appending keeps any earlier picture.
static void try_writing(const char *path)
{
    FILE *file = fopen(path, "ab");
    if (!file || fclose(file) != 0)
        cannot_write(path);
}

static bool judge(const options *o, const gas *all)
{
    int cells = o->shape.cells;
    printf("  fingerprint %016llx\n", fingerprint(all, sizeof *all * cells * cells));
    bool conserved = check_conservation(o->problem, all, cells);
    bool right = o->problem->check(all, cells, o->time) && conserved;
    if (o->picture)
        draw(o->picture, all, cells);
    printf("hydro: %s\n", right ? "passed" : "FAILED");
    return right;
}

int main(int argc, char **argv)
{
    ranks_start(&argc, &argv);
    // Whole lines keep the ranks' output apart. MPICH has taken stdout's own buffer away.
    static char line[BUFSIZ];
    setvbuf(stdout, line, _IOLBF, sizeof line);
    options o = options_parse(argc, argv);
    if (my_rank == 0 && o.picture)
        try_writing(o.picture);

    grid *g = grid_create(o.shape, o.problem->initial);
    if (my_rank == 0)
        printf("%s: %d x %d cells in patches of %d x %d, %d queue(s), %d rank(s)\n",
               o.problem->name, o.shape.cells, o.shape.cells, o.shape.patch, o.shape.patch,
               o.shape.queues, rank_count);
    grid_print_device(g);
    simulate(g, o.time);
    gas *all = grid_gather(g);
    grid_destroy(g);

    bool right = my_rank != 0 || judge(&o, all);
    free(all);
    ranks_exit(!right);
}
