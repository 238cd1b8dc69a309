// Solves Poisson's equation on a disc by finite elements, on three ever finer meshes, and checks
// that the error falls at second order. The kernels are in solver.c.
//
//   make && ./poisson
#include "solver.h"

#include <getopt.h>
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LEVELS = 3, FEWEST_RINGS = 16, MOST_RINGS = 4000 };
static const double tolerance = 1e-10;

static const char usage[] = "usage: poisson [--rings N]\n"
                            "  --rings N   of the finest mesh, from 16 to 4000 (default 256)\n"
                            "KILN_DEVICE chooses the device.\n";

static int parse_command_line(int argc, char **argv)
{
    static const struct option options[] = {
        {"rings", required_argument, NULL, 'r'}, {"help", no_argument, NULL, 'h'}, {0}};
    long rings = 256;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option != 'r') {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
        char *end;
        rings = strtol(optarg, &end, 10);
        if (*end || rings < FEWEST_RINGS || rings > MOST_RINGS) {
            fprintf(stderr, "poisson: --rings is '%s'; it must be a whole number from %d to %d\n",
                    optarg, FEWEST_RINGS, MOST_RINGS);
            exit(2);
        }
    }
    if (optind < argc) {
        fprintf(stderr, "poisson: '%s' is not an option\n%s", argv[optind], usage);
        exit(2);
    }
    return (int)rings;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Gives the number of steps.
static int converge(solver *s, int most_steps)
{
    double first = solver_assemble(s), left = 1, reported = seconds();
    int steps = 0;
    for (; left > tolerance && steps < most_steps; steps += BATCH) {
        if (seconds() > reported + 2) {
            fprintf(stderr, "  step %d: the residual is %.1e, and must reach %.0e\n", steps, left,
                    tolerance);
            reported = seconds();
        }
        left = solver_iterate(s) / first;
    }
    if (!(left <= tolerance)) {
        fprintf(stderr, "poisson: the residual is still %.1e after %d steps\n", left, steps);
        exit(1);
    }
    return steps;
}

// Prints a row of the table, and gives the error.
static double solve(int rings)
{
    mesh disc;
    if (!mesh_create(&disc, rings)) {
        fprintf(stderr, "poisson: no memory for a mesh of %d rings\n", rings);
        exit(1);
    }
    solver *s = solver_create(&disc);
    mesh_destroy(&disc);
    double start = seconds();
    int steps = converge(s, 50 * rings);
    double error = solver_error(s);
    solver_destroy(s);
    printf("%6d %10d %6d %8.3f %12.4e", rings, disc.triangle_count, steps, seconds() - start,
           error);
    return error;
}

int main(int argc, char **argv)
{
    int finest = parse_command_line(argc, argv);
    kiln_device *device;
    if (kiln_device_select(NULL, NULL, &device) != KILN_OK) {
        fprintf(stderr, "poisson: %s\n", kiln_error_message());
        return 1;
    }
    setlinebuf(stdout);
    printf("Poisson's equation on %s\n", kiln_device_name(device));
    kiln_device_release(device);

    printf("%6s %10s %6s %8s %12s %6s\n", "rings", "triangles", "steps", "seconds", "L2 error",
           "order");
    double before = solve(finest >> (LEVELS - 1));
    printf("\n");
    bool right = true;
    for (int level = LEVELS - 2; level >= 0; level--) {
        int rings = finest >> level, coarser = rings / 2;
        double error = solve(rings), order = log(before / error) / log((double)rings / coarser);
        printf(" %6.2f\n", order);
        right = right && fabs(order - 2) < 0.2;
        before = error;
    }
    printf("poisson: %s\n", right ? "passed, at second order" : "FAILED: the order is not 2");
    return !right;
}
