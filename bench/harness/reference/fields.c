/* The references for bench/fields. */
#include "bench/harness/reference/reference.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void greyscale(const problem *p)
{
    const uint8_t *rgb = input(p, "rgb");
    double *grey = output(p, "grey");
    for (size_t i = 0, n = whole(p, "pixels"); i < n; i++, rgb += 3)
        grey[i] = floor((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) / 256.0 + 0.5);
}

/* The median is the least value that at least five of the nine do not exceed. */
static void median(const problem *p)
{
    const uint8_t *in = input(p, "in");
    double *out = output(p, "out");
    long width = (long)whole(p, "width"), height = (long)whole(p, "height");
    for (long i = 0; i < width * height; i++) {
        int window[9], least = UINT8_MAX;
        for (int n = 0; n < 9; n++)
            window[n] = in[CLAMP(i / width + n / 3 - 1, 0, height - 1) * width +
                           CLAMP(i % width + n % 3 - 1, 0, width - 1)];
        for (int n = 0; n < 9; n++) {
            int below = 0;
            for (int m = 0; m < 9; m++)
                below += window[m] <= window[n];
            least = below >= 5 ? MIN(least, window[n]) : least;
        }
        out[i] = least;
    }
}

static void rotate_image(const problem *p)
{
    const float *in = input(p, "in");
    double *out = output(p, "out"), c = cos(real(p, "angle")), s = sin(real(p, "angle"));
    int side = (int)whole(p, "side");
    double centre = side / 2.0;
    for (int pixel = 0; pixel < side * side; pixel++) {
        div_t place = div(pixel, side);
        double x = place.rem - centre, y = place.quot - centre;
        double u = centre + c * x - s * y, v = centre + s * x + c * y;
        for (int j = (int)fmax(floor(v), 0); j < fmin(v + 1, side); j++)
            for (int i = (int)fmax(floor(u), 0); i < fmin(u + 1, side); i++)
                out[pixel] += in[j * side + i] * (1 - fabs(u - i)) * (1 - fabs(v - j));
    }
}

static void relax(const problem *p)
{
    const int *start = input(p, "start"), *target = input(p, "target");
    const int *weight = input(p, "weight"), *distance = input(p, "distance");
    double *next = output(p, "next"), horizon = real(p, "horizon");
    for (size_t v = 0; v < p->global.size[0]; v++)
        for (int e = start[v]; distance[v] < horizon && e < start[v + 1]; e++)
            next[target[e]] = fmin(next[target[e]], distance[v] + weight[e]);
}

static void lennard_jones(const problem *p)
{
    const float (*position)[4] = input(p, "position");
    const int *neighbour = input(p, "neighbour");
    double *force = output(p, "force"), cutoff2 = real(p, "cutoff2");
    size_t neighbours = whole(p, "neighbours");
    for (size_t pair = 0, pairs = whole(p, "atoms") * neighbours; pair < pairs; pair++) {
        size_t i = pair / neighbours;
        double d[3], r2 = 0.5;
        for (int axis = 0; axis < 3; axis++) {
            d[axis] = (double)position[i][axis] - position[neighbour[pair]][axis];
            r2 += d[axis] * d[axis];
        }
        double r8 = r2 * r2 * r2 * r2;
        for (int axis = 0; axis < 3 && r2 < cutoff2; axis++)
            force[4 * i + axis] += d[axis] * (48 * r2 / (r8 * r8) - 24 / r8);
    }
}

static void deposit(const problem *p)
{
    const float *position = input(p, "position"), *charge = input(p, "charge");
    double *density = output(p, "density");
    size_t cells = whole(p, "cells");
    for (size_t i = 0; i < p->global.size[0]; i++) {
        double x = position[i] * (float)(cells - 1);
        for (size_t cell = (size_t)x; cell < MIN((size_t)x + 2, cells); cell++)
            density[cell] += charge[i] * (1 - fabs(x - (double)cell));
    }
}

static void boltzmann(const problem *p)
{
    static const int e[9][2] = {{0, 0}, {1, 0},  {0, 1},   {-1, 0}, {0, -1},
                                {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    const float *in = input(p, "in");
    double *out = output(p, "out"), omega = real(p, "omega");
    size_t nx = whole(p, "nx"), ny = whole(p, "ny"), cells = nx * ny;
    for (size_t q = 0; q < 9; q++)
        for (size_t i = 0; i < cells; i++)
            out[q * cells + (i / nx + ny + e[q][1]) % ny * nx + (i + nx + e[q][0]) % nx] =
                in[q * cells + i];
    for (double *f = out; f < out + cells; f++) {
        double rho = 0, jx = 0, jy = 0;
        for (size_t q = 0; q < 9; q++) {
            rho += f[q * cells];
            jx += e[q][0] * f[q * cells];
            jy += e[q][1] * f[q * cells];
        }
        for (size_t q = 0; q < 9; q++) {
            double weight = (e[q][0] ? 1 : 4) * (e[q][1] ? 1 : 4) / 36.0;
            double j = e[q][0] * jx + e[q][1] * jy;
            double settled =
                weight * (rho + 3 * j + (4.5 * j * j - 1.5 * (jx * jx + jy * jy)) / rho);
            f[q * cells] = (1 - omega) * f[q * cells] + omega * settled;
        }
    }
}

static void life(const problem *p)
{
    const uint8_t *in = input(p, "in");
    double *out = output(p, "out");
    unsigned width = whole(p, "width"), height = whole(p, "height");
    for (unsigned y = 0; y < height; y++)
        for (unsigned x = 0; x < width; x++) {
            int block = 0;
            for (unsigned n = 0; n < 9; n++)
                block +=
                    in[(y + height + n / 3 - 1) % height * width + (x + width + n % 3 - 1) % width];
            out[y * width + x] = block == 3 || (block == 4 && in[y * width + x]);
        }
}

static void heat_columns(const problem *p)
{
    const double *in = input(p, "in");
    double *out = output(p, "out"), rate = real(p, "rate");
    size_t n = whole(p, "n");
    for (size_t row = n; row < n * (n - 1); row += n)
        for (size_t i = row + 1; i < row + n - 1; i++)
            out[i] =
                (1 - 4 * rate) * in[i] + rate * (in[i - n] + in[i - 1] + in[i + 1] + in[i + n]);
}

static uint32_t rotate_left(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/* FIPS 180-4, by the method of section 6.1.3. */
static void sha1(const problem *p)
{
    static const uint32_t first[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    static const uint32_t k[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    const uint32_t *blocks = input(p, "blocks");
    double *digests = output(p, "digests");
    for (size_t i = 0; i < p->global.size[0]; i++) {
        uint32_t w[16], h[5];
        memcpy(w, blocks + 16 * i, sizeof w);
        memcpy(h, first, sizeof h);
        for (int t = 0; t < 80; t++) {
            if (t >= 16)
                w[t % 16] = rotate_left(
                    w[(t + 13) % 16] ^ w[(t + 8) % 16] ^ w[(t + 2) % 16] ^ w[t % 16], 1);
            uint32_t parity = h[1] ^ h[2] ^ h[3];
            uint32_t f[4] = {h[3] ^ (h[1] & (h[2] ^ h[3])), parity,
                             (h[1] & h[2]) ^ (h[1] & h[3]) ^ (h[2] & h[3]), parity};
            uint32_t next[5] = {rotate_left(h[0], 5) + f[t / 20] + h[4] + k[t / 20] + w[t % 16],
                                h[0], rotate_left(h[1], 30), h[2], h[3]};
            memcpy(h, next, sizeof h);
        }
        for (int j = 0; j < 5; j++)
            digests[5 * i + j] = h[j] + first[j];
    }
}

static void edit_distance(const problem *p)
{
    enum { LETTERS = 32 };
    const uint8_t (*words)[LETTERS] = input(p, "words"), *query = input(p, "query");
    double *distance = output(p, "distance");
    int length = (int)whole(p, "query_length");
    int (*cost)[LETTERS + 1] = g_malloc_n(length + 1, sizeof *cost);
    for (size_t w = 0; w < p->global.size[0]; w++) {
        for (int i = 0; i <= length; i++)
            for (int j = 0; j <= LETTERS; j++)
                cost[i][j] = i == 0 || j == 0
                                 ? i + j
                                 : MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                       cost[i - 1][j - 1] + (words[w][j - 1] != query[i - 1]));
        distance[w] = cost[length][LETTERS];
    }
    g_free(cost);
}

static void bitonic(const problem *p)
{
    const int *in = input(p, "in");
    double *out = output(p, "out");
    for (size_t i = 0; i < p->global.size[0]; i++)
        out[i] = in[i];
    for (size_t i = 0; i < p->global.size[0]; i += p->local.size[0])
        qsort(out + i, p->local.size[0], sizeof *out, compare_doubles);
}

/* Counts the entries below each possible key. */
static void lower_bound(const problem *p)
{
    const int *table = input(p, "table"), *keys = input(p, "keys");
    double *places = output(p, "places");
    int size = (int)whole(p, "size"), past = table[size - 1] + 1;
    g_autofree int *below = g_new0(int, past + 1);
    for (int i = 0; i < size; i++)
        below[table[i] + 1]++;
    for (int key = 1; key <= past; key++)
        below[key] += below[key - 1];
    for (size_t i = 0; i < p->global.size[0]; i++)
        places[i] = below[CLAMP(keys[i], 0, past)];
}

static double radius_of(const float sphere[4])
{
    return 0.03 + 0.05 * sphere[3];
}

/* How far along the unit direction the ray enters the sphere; infinite if it does not. */
static double entry(const float sphere[4], const double origin[3], const double direction[3])
{
    double b = 0, c = -radius_of(sphere) * radius_of(sphere);
    for (int axis = 0; axis < 3; axis++) {
        b += (sphere[axis] - origin[axis]) * direction[axis];
        c += (sphere[axis] - origin[axis]) * (sphere[axis] - origin[axis]);
    }
    return b * b > c && b > sqrt(b * b - c) ? b - sqrt(b * b - c) : INFINITY;
}

static double shade(const float (*scene)[4], size_t count, double u, double v)
{
    static const double eye[3] = {0.5, 0.5, -1.5}, light[3] = {0.48, 0.6, -0.64};
    double length = hypot(hypot(u - 0.5, v - 0.5), 1.8), nearest = INFINITY, point[3], lit = 0;
    double direction[3] = {(u - 0.5) / length, (v - 0.5) / length, 1.8 / length};
    const float *struck = NULL;
    for (size_t i = 0; i < count; i++)
        if (entry(scene[i], eye, direction) < nearest) {
            nearest = entry(scene[i], eye, direction);
            struck = scene[i];
        }
    if (!struck)
        return 0.1;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = eye[axis] + nearest * direction[axis];
        lit += (point[axis] - struck[axis]) / radius_of(struck) * light[axis];
    }
    for (size_t i = 0; i < count; i++)
        if (scene[i] != struck && isfinite(entry(scene[i], point, light)))
            return 0.2;
    return 0.2 + fmax(lit, 0);
}

static void spheres(const problem *p)
{
    const float (*scene)[4] = input(p, "scene");
    double *image = output(p, "image");
    size_t count = whole(p, "count"), side = whole(p, "side");
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            image[y * side + x] =
                shade(scene, count, (double)x / (double)side, (double)y / (double)side);
}

static void softmax(const problem *p)
{
    const float *in = input(p, "in");
    double *out = output(p, "out");
    size_t columns = whole(p, "columns");
    for (size_t row = 0; row < p->global.size[0]; row++, in += columns, out += columns) {
        double sum = 0;
        for (size_t j = 0; j < columns; j++)
            sum += out[j] = exp((double)in[j]);
        for (size_t j = 0; j < columns; j++)
            out[j] /= sum;
    }
}

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void kmeans(const problem *p)
{
    const float *point = input(p, "points"), *centres = input(p, "centres");
    double *label = output(p, "label");
    size_t clusters = whole(p, "clusters"), features = whole(p, "features");
    for (size_t i = 0; i < p->global.size[0]; i++, point += features) {
        double least = INFINITY;
        for (size_t c = 0; c < clusters; c++) {
            const float *centre = centres + c * features;
            double score = dot(centre, centre, features) - 2 * dot(centre, point, features);
            label[i] = score < least ? (double)c : label[i];
            least = fmin(least, score);
        }
    }
}

static void dense(const problem *p)
{
    const float *in = input(p, "in"), *weight = input(p, "weight"), *bias = input(p, "bias");
    double *out = output(p, "out");
    size_t inputs = whole(p, "inputs"), outputs = whole(p, "outputs");
    for (size_t sample = 0; sample < p->global.size[1]; sample++)
        for (size_t o = 0; o < outputs; o++)
            *out++ = tanh(bias[o] + dot(weight + o * inputs, in + sample * inputs, inputs));
}

static void fft_pass(const problem *p)
{
    const float (*in)[2] = input(p, "in");
    double *out = output(p, "out");
    size_t half = p->global.size[0], span = whole(p, "span");
    for (size_t i = 0; i < 2 * half; i++) {
        size_t from = i / (2 * span) * span + i % span;
        double angle = -M_PI * (double)(i % (2 * span)) / (double)span;
        const float *even = in[from], *odd = in[from + half];
        out[2 * i] = even[0] + odd[0] * cos(angle) - odd[1] * sin(angle);
        out[2 * i + 1] = even[1] + odd[0] * sin(angle) + odd[1] * cos(angle);
    }
}

static void block_match(const problem *p)
{
    const uint8_t *frame = input(p, "frame"), *next = input(p, "next");
    double *least = output(p, "least");
    size_t width = whole(p, "width"), side = whole(p, "side"), across = p->global.size[0];
    for (size_t block = 0; block < across * p->global.size[1]; block++) {
        size_t corner = side * (block / across * width + block % across);
        least[block] = INFINITY;
        for (size_t d = 0, shifts = whole(p, "shifts"); d < shifts; d++) {
            double sum = 0;
            for (size_t n = 0; n < side * side; n++) {
                size_t at = corner + n / side * width + n % side;
                sum += abs(frame[at] - next[at + d * (width + 1)]);
            }
            least[block] = fmin(least[block], sum);
        }
    }
}

static void aggregate(const problem *p)
{
    const int32_t *start = input(p, "start"), *target = input(p, "target");
    const float *features = input(p, "features");
    double *sums = output(p, "sums");
    size_t length = whole(p, "length");
    for (size_t i = 0; i < p->global.size[0] * length; i++)
        for (int32_t e = start[i / length]; e < start[i / length + 1]; e++)
            sums[i] += features[target[e] * length + i % length];
}

#define NAMED(kernel) {#kernel, kernel}

const reference fields_references[] = {
    NAMED(greyscale),     NAMED(median),   NAMED(rotate_image),  NAMED(relax),
    NAMED(lennard_jones), NAMED(deposit),  NAMED(boltzmann),     NAMED(life),
    NAMED(heat_columns),  NAMED(sha1),     NAMED(edit_distance), NAMED(bitonic),
    NAMED(lower_bound),   NAMED(spheres),  NAMED(softmax),       NAMED(kmeans),
    NAMED(dense),         NAMED(fft_pass), NAMED(block_match),   NAMED(aggregate),
    {NULL, NULL},
};
