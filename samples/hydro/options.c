#include "options.h"

#include "ranks.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char usage[] =
    "usage: hydro sod|blast [OPTION...]\n"
    "  --cells N       along a side of the box (default 256)\n"
    "  --patch N       along a side of a patch; it must divide --cells (default: up to 64)\n"
    "  --queues N      among which the patches are dealt (default 4)\n"
    "  --time T        how long to simulate (default 0.2 for sod, 0.16 for blast)\n"
    "  --picture FILE  writes the density as a PPM image\n"
    "KILN_DEVICE chooses the device.\n";

// Every rank finds the same mistake, and one says so.
__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (my_rank == 0)
        fprintf(stderr, "hydro: %s\nhydro --help lists the options.\n", message);
    ranks_exit(2);
}

static int whole_number(const char *name, int least, int most)
{
    char *end;
    long value = strtol(optarg, &end, 10);
    if (*end || value < least || value > most)
        refuse("--%s is '%s'; it must be a whole number from %d to %d", name, optarg, least, most);
    return (int)value;
}

static double duration(void)
{
    char *end;
    double value = strtod(optarg, &end);
    if (*end || !(value > 0 && value <= 1000))
        refuse("--time is '%s'; it must be a number above 0, and at most 1000", optarg);
    return value;
}

static const problem *find_problem(char **words, int count)
{
    if (count == 0)
        refuse("name a problem: sod or blast");
    if (count > 1)
        refuse("'%s' follows the problem '%s', and is not an option", words[1], words[0]);
    if (strcasecmp(words[0], sod.name) == 0)
        return &sod;
    if (strcasecmp(words[0], blast.name) != 0)
        refuse("there is no problem '%s'; use sod or blast", words[0]);
    return &blast;
}

static void settle_patch(grid_shape *shape)
{
    for (int size = 64; !shape->patch && size >= 2; size--)
        if (shape->cells % size == 0 && shape->cells / size >= rank_count)
            shape->patch = size;
    if (!shape->patch)
        refuse("--cells %d cannot be cut into patches for %d rank(s); try a multiple of %d",
               shape->cells, rank_count, 16 * rank_count);
    if (shape->cells % shape->patch != 0)
        refuse("--patch %d does not divide --cells %d", shape->patch, shape->cells);
    if (shape->cells / shape->patch < rank_count)
        refuse("%d ranks need as many rows of patches, but there are %d; use a smaller --patch",
               rank_count, shape->cells / shape->patch);
}

options options_parse(int argc, char **argv)
{
    static const struct option known[] = {{"cells", required_argument, NULL, 'c'},
                                          {"patch", required_argument, NULL, 'p'},
                                          {"queues", required_argument, NULL, 'q'},
                                          {"time", required_argument, NULL, 't'},
                                          {"picture", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options o = {.shape = {.cells = 256, .queues = 4}};
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;)
        switch (option) {
        case 'c':
            o.shape.cells = whole_number("cells", 16, 16384);
            break;
        case 'p':
            o.shape.patch = whole_number("patch", 2, 16384);
            break;
        case 'q':
            o.shape.queues = whole_number("queues", 1, MOST_QUEUES);
            break;
        case 't':
            o.time = duration();
            break;
        case 'o':
            o.picture = optarg;
            break;
        case 'h':
            fputs(my_rank == 0 ? usage : "", stdout);
            ranks_exit(0);
        case ':':
            refuse("%s needs a value", argv[optind - 1]);
        default:
            if (optopt && optopt != 'h')
                refuse("there is no option '-%c'", optopt);
            refuse("there is no option '%s'", argv[optind - 1]);
        }
    o.problem = find_problem(argv + optind, argc - optind);
    o.time = o.time > 0 ? o.time : o.problem->time;
    settle_patch(&o.shape);
    return o;
}
