// The kernels of ../workload, line for line, as nvcc's entry in the comparison.

#define KERNEL extern "C" __global__ void
#define GLOBAL_ID(d) (blockIdx.d * blockDim.d + threadIdx.d)
#define WIDE_GLOBAL_ID(d) ((size_t)blockIdx.d * blockDim.d + threadIdx.d)
#define GLOBAL_SIZE(d) (gridDim.d * blockDim.d)
#define TILE 16
#define BINS 256

KERNEL triad(double *a, const double *b, const double *c, double s)
{
    size_t i = WIDE_GLOBAL_ID(x);
    a[i] = b[i] + s * c[i];
}

KERNEL dot_product(const float *x, const float *y, float *partial, int n)
{
    extern __shared__ float tree[];
    int lid = threadIdx.x;

    float sum = 0.0f;
    for (int i = GLOBAL_ID(x); i < n; i += GLOBAL_SIZE(x))
        sum += x[i] * y[i];
    tree[lid] = sum;

    for (int active = blockDim.x / 2; active > 0; active /= 2) {
        __syncthreads();
        if (lid < active)
            tree[lid] += tree[lid + active];
    }
    if (lid == 0)
        partial[blockIdx.x] = tree[0];
}

KERNEL stencil3d(const float *in, float *out, int nx, int ny, int nz, float centre, float side)
{
    int x = GLOBAL_ID(x);
    int y = GLOBAL_ID(y);
    int z = GLOBAL_ID(z);
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1)
        return;

    int plane = nx * ny;
    int i = z * plane + y * nx + x;
    out[i] = centre * in[i] + side * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] +
                                      in[i - plane] + in[i + plane]);
}

KERNEL conv2d(const float *image, const float *filter, float *out, int width, int height, int size)
{
    int x = GLOBAL_ID(x);
    int y = GLOBAL_ID(y);
    if (x >= width || y >= height)
        return;

    int reach = size / 2;
    float sum = 0.0f;
    for (int fy = 0; fy < size; fy++) {
        int sy = min(max(y + fy - reach, 0), height - 1);
        for (int fx = 0; fx < size; fx++) {
            int sx = min(max(x + fx - reach, 0), width - 1);
            sum += filter[fy * size + fx] * image[sy * width + sx];
        }
    }
    out[y * width + x] = sum;
}

KERNEL sgemm_naive(const float *a, const float *b, float *c, int n)
{
    int col = GLOBAL_ID(x);
    int row = GLOBAL_ID(y);

    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

KERNEL sgemm_tiled(const float *a, const float *b, float *c, int n)
{
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int col = GLOBAL_ID(x);
    int row = GLOBAL_ID(y);

    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        a_tile[ty][tx] = a[row * n + base + tx];
        b_tile[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

KERNEL nbody(const float4 *body, float4 *accel, int n, float softening)
{
    int i = GLOBAL_ID(x);
    float4 self = body[i];

    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
        float4 other = body[j];
        float dx = other.x - self.x;
        float dy = other.y - self.y;
        float dz = other.z - self.z;
        float inv = rsqrtf(softening + dx * dx + dy * dy + dz * dz);
        float pull = other.w * inv * inv * inv;
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
    }
    accel[i] = make_float4(ax, ay, az, 0.0f);
}

KERNEL mandelbrot(int *count, int width, float left, float top, float pitch, int limit)
{
    int x = GLOBAL_ID(x);
    int y = GLOBAL_ID(y);
    float cr = left + x * pitch;
    float ci = top + y * pitch;

    float zr = 0.0f, zi = 0.0f;
    int trips = 0;
    while (trips < limit && zr * zr + zi * zi <= 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        trips++;
    }
    count[y * width + x] = trips;
}

static __device__ float normal_cdf(float x)
{
    float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
    float series = t * (0.31938153f +
                        t * (-0.35656378f + t * (1.7814779f + t * (-1.8212560f + t * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

KERNEL blackscholes(const float *spot, const float *strike, const float *years, float *call,
                    float *put, float rate, float sigma)
{
    size_t i = WIDE_GLOBAL_ID(x);
    float s = spot[i], k = strike[i], t = years[i];

    float spread = sigma * sqrtf(t);
    float d1 = (logf(s / k) + (rate + 0.5f * sigma * sigma) * t) / spread;
    float n1 = normal_cdf(d1);
    float n2 = normal_cdf(d1 - spread);
    float discounted = k * expf(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

KERNEL spmv_csr(const int *start, const int *column, const double *value, const double *x,
                double *y, int rows)
{
    int row = GLOBAL_ID(x);
    if (row >= rows)
        return;

    double sum = 0.0;
    for (int k = start[row]; k < start[row + 1]; k++)
        sum += value[k] * x[column[k]];
    y[row] = sum;
}

KERNEL histogram(const unsigned char *data, unsigned *total, int n)
{
    __shared__ unsigned bins[BINS];
    int lid = threadIdx.x;
    int group_size = blockDim.x;

    for (int b = lid; b < BINS; b += group_size)
        bins[b] = 0;
    __syncthreads();

    for (int i = GLOBAL_ID(x); i < n; i += GLOBAL_SIZE(x))
        atomicAdd(&bins[data[i]], 1u);
    __syncthreads();

    for (int b = lid; b < BINS; b += group_size)
        atomicAdd(&total[b], bins[b]);
}

KERNEL scan(const int *in, int *out, int *group_total)
{
    extern __shared__ int running[];
    int lid = threadIdx.x;
    int group_size = blockDim.x;

    running[lid] = in[GLOBAL_ID(x)];
    __syncthreads();

    for (int gap = 1; gap < group_size; gap *= 2) {
        int before = lid >= gap ? running[lid - gap] : 0;
        __syncthreads();
        running[lid] += before;
        __syncthreads();
    }

    out[GLOBAL_ID(x)] = running[lid];
    if (lid == group_size - 1)
        group_total[blockIdx.x] = running[lid];
}

KERNEL transpose(const float *in, float *out, int width, int height)
{
    __shared__ float tile[TILE][TILE + 1];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int x0 = blockIdx.x * TILE;
    int y0 = blockIdx.y * TILE;

    if (x0 + tx < width && y0 + ty < height)
        tile[ty][tx] = in[(y0 + ty) * width + x0 + tx];
    __syncthreads();
    if (y0 + tx < height && x0 + ty < width)
        out[(x0 + ty) * height + y0 + tx] = tile[tx][ty];
}

static __device__ double corner_sign(int corner, int axis)
{
    return (corner >> axis) & 1 ? 1.0 : -1.0;
}

KERNEL fem_q1(const double *node, const int *corners, double *stiffness, int elements)
{
    int element = GLOBAL_ID(x);
    if (element >= elements)
        return;

    double pos[8][3];
    for (int a = 0; a < 8; a++) {
        int id = corners[element * 8 + a];
        for (int d = 0; d < 3; d++)
            pos[a][d] = node[id * 3 + d];
    }

    double k[8][8];
    for (int a = 0; a < 8; a++)
        for (int b = 0; b < 8; b++)
            k[a][b] = 0.0;

    for (int q = 0; q < 8; q++) {
        double ref[8][3];
        for (int a = 0; a < 8; a++) {
            double hat[3];
            for (int d = 0; d < 3; d++)
                hat[d] = 1.0 + corner_sign(a, d) * corner_sign(q, d) * 0.5773502691896258;
            ref[a][0] = 0.125 * corner_sign(a, 0) * hat[1] * hat[2];
            ref[a][1] = 0.125 * corner_sign(a, 1) * hat[0] * hat[2];
            ref[a][2] = 0.125 * corner_sign(a, 2) * hat[0] * hat[1];
        }

        double jac[3][3];
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 3; c++) {
                jac[r][c] = 0.0;
                for (int a = 0; a < 8; a++)
                    jac[r][c] += pos[a][r] * ref[a][c];
            }

        double cof[3][3];
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 3; c++) {
                int r1 = (r + 1) % 3, r2 = (r + 2) % 3;
                int c1 = (c + 1) % 3, c2 = (c + 2) % 3;
                cof[r][c] = jac[r1][c1] * jac[r2][c2] - jac[r1][c2] * jac[r2][c1];
            }
        double det = jac[0][0] * cof[0][0] + jac[0][1] * cof[0][1] + jac[0][2] * cof[0][2];
        double grad[8][3];
        for (int a = 0; a < 8; a++)
            for (int d = 0; d < 3; d++)
                grad[a][d] = cof[d][0] * ref[a][0] + cof[d][1] * ref[a][1] + cof[d][2] * ref[a][2];

        double weight = 1.0 / det;
        for (int a = 0; a < 8; a++)
            for (int b = 0; b < 8; b++)
                k[a][b] += weight * (grad[a][0] * grad[b][0] + grad[a][1] * grad[b][1] +
                                     grad[a][2] * grad[b][2]);
    }

    for (int a = 0; a < 8; a++)
        for (int b = 0; b < 8; b++)
            stiffness[(a * 8 + b) * elements + element] = k[a][b];
}

typedef struct {
    double mass, mom_x, mom_y, energy;
} State;

static __device__ State conserved(double rho, double u, double v, double p, double gamma)
{
    State s = {rho, rho * u, rho * v, p / (gamma - 1.0) + 0.5 * rho * (u * u + v * v)};
    return s;
}

static __device__ State exact_flux(State s, double u, double p)
{
    State f = {s.mom_x, s.mom_x * u + p, s.mom_y * u, (s.energy + p) * u};
    return f;
}

KERNEL euler_hll(const double *rho, const double *u, const double *v, const double *p, double *flux,
                 int faces, double gamma)
{
    int l = GLOBAL_ID(x);
    if (l >= faces)
        return;
    int r = l + 1;

    State ql = conserved(rho[l], u[l], v[l], p[l], gamma);
    State qr = conserved(rho[r], u[r], v[r], p[r], gamma);
    double sound_l = sqrt(gamma * p[l] / rho[l]);
    double sound_r = sqrt(gamma * p[r] / rho[r]);
    double slow = fmin(u[l] - sound_l, u[r] - sound_r);
    double fast = fmax(u[l] + sound_l, u[r] + sound_r);

    State f;
    if (slow >= 0.0) {
        f = exact_flux(ql, u[l], p[l]);
    } else if (fast <= 0.0) {
        f = exact_flux(qr, u[r], p[r]);
    } else {
        State fl = exact_flux(ql, u[l], p[l]);
        State fr = exact_flux(qr, u[r], p[r]);
        double scale = 1.0 / (fast - slow);
        double both = slow * fast;
        f.mass = scale * (fast * fl.mass - slow * fr.mass + both * (qr.mass - ql.mass));
        f.mom_x = scale * (fast * fl.mom_x - slow * fr.mom_x + both * (qr.mom_x - ql.mom_x));
        f.mom_y = scale * (fast * fl.mom_y - slow * fr.mom_y + both * (qr.mom_y - ql.mom_y));
        f.energy = scale * (fast * fl.energy - slow * fr.energy + both * (qr.energy - ql.energy));
    }

    flux[l] = f.mass;
    flux[faces + l] = f.mom_x;
    flux[2 * faces + l] = f.mom_y;
    flux[3 * faces + l] = f.energy;
}

static __device__ void random_pair(unsigned counter, unsigned stream, unsigned key, unsigned *first,
                                   unsigned *second)
{
    unsigned a = counter, b = stream;
    for (int pass = 0; pass < 7; pass++) {
        unsigned high = __umulhi(a, 0xd256d193u);
        unsigned low = a * 0xd256d193u;
        a = high ^ b ^ key;
        b = low;
        key += 0x9e3779b9u;
    }
    *first = a;
    *second = b;
}

static __device__ float unit_interval(unsigned bits)
{
    return (bits >> 8) * (1.0f / 16777216.0f);
}

KERNEL montecarlo(float *distance2, int steps, unsigned seed)
{
    unsigned walker = GLOBAL_ID(x);

    float x = 0.0f, y = 0.0f;
    for (int s = 0; s < steps; s++) {
        unsigned r0, r1;
        random_pair(s, walker, seed, &r0, &r1);
        float angle = 6.2831853f * unit_interval(r0);
        float stride = unit_interval(r1);
        x += stride * cosf(angle);
        y += stride * sinf(angle);
    }
    distance2[walker] = x * x + y * y;
}
