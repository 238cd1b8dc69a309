#include "linked.h"

#include "external.h"

int host_calls;

int offset(void)
{
    return 1000;
}

/* The other file has a static function of this name too. */
static int product(int value)
{
    return 3 * value;
}

static _Bool on_host(void)
{
    return kiln_current_target() == KILN_TARGET_HOST;
}

unsigned note_target(void)
{
    if (on_host())
        host_calls++;
    return kiln_current_target();
}

KILN_KERNEL void use_externals(linked_result *results)
{
    int i = (int)kiln_global_id(0);
    offer(i);
    results[i] = (linked_result){
        .z = scaled((triple){1, 2, (float)i}, 0.5F).z,
        .applied = apply_twice(product, i),
        .neighbours = offered_by(kiln_local_id(0) ^ 1),
        .target = note_target(),
        .version = kiln_target_version(),
    };
}
