/* The references for bench/workload. */
#include "bench/harness/reference/reference.h"

#include <math.h>

static void triad(const problem *p)
{
    const double *b = input(p, "b"), *c = input(p, "c");
    double *a = output(p, "a"), s = real(p, "s");
    for (size_t i = 0; i < p->global.size[0]; i++)
        a[i] = b[i] + s * c[i];
}

static void dot_product(const problem *p)
{
    const float *x = input(p, "x"), *y = input(p, "y");
    double *partial = output(p, "partial");
    for (size_t i = 0, n = whole(p, "n"); i < n; i++)
        partial[i % p->global.size[0] / p->local.size[0]] += (double)x[i] * y[i];
}

static void stencil3d(const problem *p)
{
    size_t nx = whole(p, "nx"), ny = whole(p, "ny"), nz = whole(p, "nz");
    const float *in = input(p, "in");
    double *out = output(p, "out"), centre = real(p, "centre"), side = real(p, "side");
    const size_t strides[] = {1, nx, nx * ny};
    for (size_t z = 1; z + 1 < nz; z++) {
        for (size_t y = 1; y + 1 < ny; y++) {
            for (size_t x = 1; x + 1 < nx; x++) {
                size_t i = (z * ny + y) * nx + x;
                out[i] = centre * in[i];
                for (int axis = 0; axis < 3; axis++)
                    out[i] += side * in[i - strides[axis]] + side * in[i + strides[axis]];
            }
        }
    }
}

static void conv2d(const problem *p)
{
    int width = (int)whole(p, "width"), height = (int)whole(p, "height");
    int size = (int)whole(p, "size");
    const float *image = input(p, "image"), *filter = input(p, "filter");
    double *out = output(p, "out");
    for (int tap = 0; tap < size * size; tap++) {
        int dx = tap % size - size / 2, dy = tap / size - size / 2;
        for (int y = 0; y < height; y++) {
            const float *row = &image[CLAMP(y + dy, 0, height - 1) * width];
            for (int x = 0; x < width; x++)
                out[y * width + x] += (double)filter[tap] * row[CLAMP(x + dx, 0, width - 1)];
        }
    }
}

static void sgemm(const problem *p)
{
    size_t n = whole(p, "n");
    const float *a = input(p, "a"), *b = input(p, "b");
    double *c = output(p, "c");
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += (double)a[i * n + k] * b[k * n + j];
}

/* Each pair once, by Newton's third law. */
static void nbody(const problem *p)
{
    const float (*body)[4] = input(p, "body");
    double (*accel)[4] = (void *)output(p, "accel"), softening = real(p, "softening");
    for (size_t i = 0, n = whole(p, "n"); i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            double d[3], square = softening;
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = (double)body[j][axis] - body[i][axis];
                square += d[axis] * d[axis];
            }
            double per_mass = 1 / (square * sqrt(square));
            for (int axis = 0; axis < 3; axis++) {
                accel[i][axis] += body[j][3] * per_mass * d[axis];
                accel[j][axis] -= body[i][3] * per_mass * d[axis];
            }
        }
    }
}

/* In float: near the boundary the count depends on the precision. */
static void mandelbrot(const problem *p)
{
    float left = (float)real(p, "left"), top = (float)real(p, "top");
    float pitch = (float)real(p, "pitch");
    size_t width = whole(p, "width"), limit = whole(p, "limit");
    double *count = output(p, "count");
    for (size_t y = 0; y < p->global.size[1]; y++) {
        for (size_t x = 0; x < width; x++) {
            float re = 0, im = 0;
            size_t steps = 0;
            for (; steps < limit && re * re + im * im <= 4; steps++) {
                float twice_product = 2 * re * im;
                re = re * re - im * im + (left + (float)x * pitch);
                im = twice_product + (top + (float)y * pitch);
            }
            count[y * width + x] = (double)steps;
        }
    }
}

/* With the exact normal distribution, and the put from put-call parity. */
static void blackscholes(const problem *p)
{
    const float *spot = input(p, "spot"), *strike = input(p, "strike"), *years = input(p, "years");
    double *call = output(p, "call"), *put = output(p, "put");
    double rate = real(p, "rate"), sigma = real(p, "sigma");
    for (size_t i = 0; i < p->global.size[0]; i++) {
        double time = years[i], deviation = sigma * sqrt(time);
        double present = strike[i] * exp(-rate * time);
        double d = log(spot[i] / present) / deviation + deviation / 2;
        call[i] =
            (spot[i] * erfc(-d * M_SQRT1_2) - present * erfc((deviation - d) * M_SQRT1_2)) / 2;
        put[i] = call[i] - spot[i] + present;
    }
}

static void spmv_csr(const problem *p)
{
    const int32_t *start = input(p, "start"), *column = input(p, "column");
    const double *value = input(p, "value"), *x = input(p, "x");
    double *y = output(p, "y");
    size_t rows = whole(p, "rows");
    if ((size_t)start[rows] > named(p, "value")->count)
        bench_fail("spmv_csr's rows hold %d entries, more than 'value' has", start[rows]);
    for (size_t row = 0; row < rows; row++)
        for (int32_t k = start[row + 1] - 1; k >= start[row]; k--)
            y[row] += value[k] * x[column[k]];
}

static void histogram(const problem *p)
{
    const uint8_t *data = input(p, "data");
    double *total = output(p, "total");
    for (size_t i = 0, n = whole(p, "n"); i < n; i++)
        total[data[i]]++;
}

static void scan(const problem *p)
{
    const int32_t *in = input(p, "in");
    double *out = output(p, "out"), *group_total = output(p, "group_total");
    for (size_t i = 0; i < p->global.size[0]; i++) {
        group_total[i / p->local.size[0]] += in[i];
        out[i] = group_total[i / p->local.size[0]];
    }
}

static void transpose(const problem *p)
{
    size_t width = whole(p, "width"), height = whole(p, "height");
    const float *in = input(p, "in");
    double *out = output(p, "out");
    for (size_t x = 0; x < width; x++)
        for (size_t y = 0; y < height; y++)
            out[x * height + y] = in[y * width + x];
}

static double dot3(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* On the unit cube a corner's shape function is a product of t or 1 - t along each axis. */
static double shape_derivative(int corner, int along, const double *point)
{
    double product = corner >> along & 1 ? 1 : -1;
    for (int axis = 0; axis < 3; axis++)
        if (axis != along)
            product *= corner >> axis & 1 ? point[axis] : 1 - point[axis];
    return product;
}

/* The shape functions' gradients in space, through the dual basis of the cell's tangents.
 * Gives the cell's volume per unit of the cube's. */
static double shape_gradients(const double (*node)[3], const int32_t *corners, const double *point,
                              double gradient[8][3])
{
    double tangent[3][3] = {0}, dual[3][3];
    for (int a = 0; a < 8; a++)
        for (int along = 0; along < 3; along++)
            for (int d = 0; d < 3; d++)
                tangent[along][d] += shape_derivative(a, along, point) * node[corners[a]][d];
    for (int along = 0; along < 3; along++) {
        const double *u = tangent[(along + 1) % 3], *v = tangent[(along + 2) % 3];
        for (int d = 0; d < 3; d++)
            dual[along][d] = u[(d + 1) % 3] * v[(d + 2) % 3] - u[(d + 2) % 3] * v[(d + 1) % 3];
    }
    double volume = dot3(tangent[0], dual[0]);
    for (int a = 0; a < 8; a++) {
        for (int d = 0; d < 3; d++) {
            gradient[a][d] = 0;
            for (int along = 0; along < 3; along++)
                gradient[a][d] += shape_derivative(a, along, point) * dual[along][d] / volume;
        }
    }
    return volume;
}

static void fem_q1(const problem *p)
{
    const int32_t *corners = input(p, "corners");
    const double (*node)[3] = input(p, "node");
    double *stiffness = output(p, "stiffness");
    const double gauss[] = {0.5 - sqrt(3) / 6, 0.5 + sqrt(3) / 6};
    for (size_t cell = 0, cells = whole(p, "elements"); cell < cells; cell++) {
        for (int q = 0; q < 8; q++) {
            double point[] = {gauss[q & 1], gauss[q >> 1 & 1], gauss[q >> 2]}, gradient[8][3];
            double weight = shape_gradients(node, &corners[cell * 8], point, gradient) / 8;
            for (size_t entry = 0; entry < 64; entry++)
                stiffness[entry * cells + cell] +=
                    weight * dot3(gradient[entry / 8], gradient[entry % 8]);
        }
    }
}

typedef struct {
    double state[4], flux[4];
    double slowest, fastest;
} gas;

static gas gas_from(double rho, double u, double v, double pressure, double gamma)
{
    double energy = pressure / (gamma - 1) + rho * (u * u + v * v) / 2;
    double sound = sqrt(gamma * pressure / rho);
    return (gas){{rho, rho * u, rho * v, energy},
                 {rho * u, rho * u * u + pressure, rho * u * v, u * (energy + pressure)},
                 u - sound,
                 u + sound};
}

/* With the wave speeds clamped at zero, one formula covers the kernel's three branches. */
static void euler_hll(const problem *p)
{
    const double *rho = input(p, "rho"), *u = input(p, "u"), *v = input(p, "v");
    const double *pressure = input(p, "p");
    double *flux = output(p, "flux"), gamma = real(p, "gamma");
    for (size_t i = 0, faces = whole(p, "faces"); i < faces; i++) {
        gas l = gas_from(rho[i], u[i], v[i], pressure[i], gamma);
        gas r = gas_from(rho[i + 1], u[i + 1], v[i + 1], pressure[i + 1], gamma);
        double low = fmin(0, fmin(l.slowest, r.slowest)),
               high = fmax(0, fmax(l.fastest, r.fastest));
        for (size_t k = 0; k < 4; k++)
            flux[k * faces + i] =
                (high * l.flux[k] - low * r.flux[k] + low * high * (r.state[k] - l.state[k])) /
                (high - low);
    }
}

static void montecarlo(const problem *p)
{
    double *distance2 = output(p, "distance2");
    uint32_t steps = whole(p, "steps"), seed = whole(p, "seed");
    for (uint32_t walker = 0; walker < p->global.size[0]; walker++) {
        double x = 0, y = 0;
        for (uint32_t step = 0; step < steps; step++) {
            uint32_t word[] = {step, walker};
            for (uint32_t round = 0; round < 7; round++) {
                uint64_t product = word[0] * UINT64_C(0xd256d193);
                word[0] = (uint32_t)(product >> 32) ^ word[1] ^ (seed + round * 0x9e3779b9U);
                word[1] = (uint32_t)product;
            }
            double angle = 2 * M_PI * (word[0] >> 8) * 0x1p-24, length = (word[1] >> 8) * 0x1p-24;
            x += length * cos(angle);
            y += length * sin(angle);
        }
        distance2[walker] = x * x + y * y;
    }
}

const reference workload_references[] = {
    {"triad", triad},
    {"dot_product", dot_product},
    {"stencil3d", stencil3d},
    {"conv2d", conv2d},
    {"sgemm_naive", sgemm},
    {"sgemm_tiled", sgemm},
    {"nbody", nbody},
    {"mandelbrot", mandelbrot},
    {"blackscholes", blackscholes},
    {"spmv_csr", spmv_csr},
    {"histogram", histogram},
    {"scan", scan},
    {"transpose", transpose},
    {"fem_q1", fem_q1},
    {"euler_hll", euler_hll},
    {"montecarlo", montecarlo},
    {NULL, NULL},
};
