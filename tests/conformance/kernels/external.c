#include "external.h"

#include "linked.h"

KILN_LOCAL int offers[SHARING_GROUP];

static float product(float a, float b)
{
    return a * b;
}

triple scaled(triple value, float by)
{
    return (triple){product(value.x, by), product(value.y, by), product(value.z, by)};
}

int apply_twice(int (*function)(int), int value)
{
    return function(function(value)) + offset();
}

void offer(int value)
{
    offers[kiln_local_id(0)] = value;
    kiln_barrier();
}

int offered_by(size_t item)
{
    return offers[item];
}
