// A cloud of stars falls together under its own gravity. The same C functions run as a plain loop
// on the host and as kernels on Kiln's default device, and the two results are compared.
//
//   kiln-cc -O3 -march=native -fno-math-errno nbody.c -o nbody
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STARS = 8192, STEPS = 4 };
static const float time_step = 0.01F, softening = 1e-3F, mass = 1.0F / STARS;

typedef struct {
    float x, y, z;
} vector;

static vector plus_scaled(vector a, vector b, float scale)
{
    return (vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static vector gravity_at(vector here, const vector *positions, size_t count)
{
    vector sum = {0, 0, 0};
    for (size_t j = 0; j < count; j++) {
        vector way = plus_scaled(positions[j], here, -1);
        float squared = softening + way.x * way.x + way.y * way.y + way.z * way.z;
        sum = plus_scaled(sum, way, mass / (squared * sqrtf(squared)));
    }
    return sum;
}

KILN_KERNEL void accelerate(const vector *positions, vector *velocities, size_t count)
{
    size_t i = kiln_global_id(0);
    vector gravity = gravity_at(positions[i], positions, count);
    velocities[i] = plus_scaled(velocities[i], gravity, time_step);
}

KILN_KERNEL void move(vector *positions, const vector *velocities)
{
    size_t i = kiln_global_id(0);
    positions[i] = plus_scaled(positions[i], velocities[i], time_step);
}

typedef struct {
    vector positions[STARS], velocities[STARS];
} cloud;

static void simulate_on_host(cloud *stars)
{
    vector *positions = stars->positions, *velocities = stars->velocities;
    for (int step = 0; step < STEPS; step++) {
        for (size_t i = 0; i < STARS; i++) {
            vector gravity = gravity_at(positions[i], positions, STARS);
            velocities[i] = plus_scaled(velocities[i], gravity, time_step);
        }
        for (size_t i = 0; i < STARS; i++)
            positions[i] = plus_scaled(positions[i], velocities[i], time_step);
    }
}

static void must(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "nbody: %s\n", kiln_error_message());
        exit(1);
    }
}

static void simulate_on_device(kiln_queue *queue, cloud *stars, int steps)
{
    cloud *copy = kiln_malloc_device(queue, sizeof *copy);
    must(copy);
    must(!kiln_copy(queue, copy, stars, sizeof *stars, NULL));
    for (int step = 0; step < steps; step++) {
        must(!kiln_parallel_for(queue, accelerate(copy->positions, copy->velocities, STARS),
                                KILN_RANGE(STARS)));
        must(!kiln_parallel_for(queue, move(copy->positions, copy->velocities), KILN_RANGE(STARS)));
    }
    must(!kiln_copy(queue, stars, copy, sizeof *stars, NULL));
    must(!kiln_free(queue, copy));
    must(!kiln_queue_wait(queue));
}

static float random_coordinate(void)
{
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / 0x1p23F - 1;
}

// Devices may round differently, so this allows a ten-thousandth of a typical speed.
static int count_wrong(const cloud *a, const cloud *b)
{
    int wrong = 0;
    for (size_t i = 0; i < STARS; i++) {
        vector gap = plus_scaled(a->velocities[i], b->velocities[i], -1);
        wrong += !(fabsf(gap.x) + fabsf(gap.y) + fabsf(gap.z) < 1e-4F * STEPS * time_step);
    }
    return wrong;
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        fprintf(stderr, "nbody takes no arguments, but was given '%s'\n", argv[1]);
        return 2;
    }
    static cloud on_host, on_device;
    for (size_t i = 0; i < STARS; i++)
        on_host.positions[i] =
            (vector){random_coordinate(), random_coordinate(), random_coordinate()};

    kiln_queue *queue;
    uint64_t units;
    must(!kiln_queue_create(NULL, NULL, &queue));
    kiln_device *device = kiln_queue_device(queue);
    must(!kiln_device_property(device, KILN_DEVICE_COMPUTE_UNITS, &units));
    printf("%d stars, %d steps, on %s (%llu compute units)\n", STARS, STEPS,
           kiln_device_name(device), (unsigned long long)units);

    // A kernel's first launch compiles it, or loads it from the cache.
    double start = milliseconds();
    on_device = on_host;
    simulate_on_device(queue, &on_device, 1);
    double first_ms = milliseconds() - start;

    on_device = on_host;
    start = milliseconds();
    simulate_on_device(queue, &on_device, STEPS);
    double device_ms = milliseconds() - start;
    kiln_queue_release(queue);

    start = milliseconds();
    simulate_on_host(&on_host);
    double host_ms = milliseconds() - start;

    int wrong = count_wrong(&on_host, &on_device);
    printf("  plain loop, one thread %8.1f ms\n", host_ms);
    printf("  Kiln, copies included  %8.1f ms   after %.0f ms to compile and warm up\n", device_ms,
           first_ms);
    printf("  speed-up               %8.1f x\n", host_ms / device_ms);
    printf("nbody: %d wrong of %d\n", wrong, STARS);
    return wrong != 0;
}
