/* The manifest's rules for making inputs. */
#include "bench/harness/problem.h"

#include <math.h>

/* In [0, 1): output index + 1 of SplitMix64 (Steele, Lea and Flood 2014). */
static double random_unit(double seed, uint64_t index)
{
    uint64_t z = (uint64_t)seed + (index + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

static double constant(const double *parameters, uint64_t index, double previous)
{
    (void)index, (void)previous;
    return parameters[0];
}

static double uniform(const double *parameters, uint64_t index, double previous)
{
    (void)previous;
    double low = parameters[0], high = parameters[1];
    return low + random_unit(parameters[2], index) * (high - low);
}

static double offsets(const double *parameters, uint64_t index, double previous)
{
    if (index == 0)
        return 0;
    double low = parameters[0], high = parameters[1], u = random_unit(parameters[2], index);
    return previous + floor(low + u * u * u * u * (high - low));
}

static double band(const double *parameters, uint64_t index, double previous)
{
    (void)previous;
    double per_row = parameters[0], reach = parameters[1], columns = parameters[2];
    double u = random_unit(parameters[3], index);
    double column = floor((double)index / per_row + (2 * u - 1) * reach);
    return column - columns * floor(column / columns);
}

static double lattice(const double *parameters, uint64_t index, double previous)
{
    (void)previous;
    uint64_t width = (uint64_t)parameters[0], side = (uint64_t)parameters[1];
    uint64_t point = index / width;
    for (uint64_t axis = 0; axis < index % width; axis++)
        point /= side;
    return (double)(point % side) + (2 * random_unit(parameters[3], index) - 1) * parameters[2];
}

static double hexcells(const double *parameters, uint64_t index, double previous)
{
    (void)previous;
    uint64_t side = (uint64_t)parameters[0], cell = index / 8, point = 0;
    for (uint64_t axis = 0, stride = 1; axis < 3; axis++, stride *= side, cell /= side - 1)
        point += stride * (cell % (side - 1) + (index >> axis & 1));
    return (double)point;
}

const fill_rule *fill_rule_find(const char *name)
{
    static const fill_rule rules[] = {
        {"zero", 0, constant},     {"constant", 1, constant}, {"uniform", 3, uniform},
        {"offsets", 3, offsets},   {"band", 4, band},         {"lattice", 4, lattice},
        {"hexcells", 1, hexcells},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (g_str_equal(rules[i].name, name))
            return &rules[i];
    return NULL;
}
