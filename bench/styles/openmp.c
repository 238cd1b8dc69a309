/* The kernels as the bodies of OpenMP loops, with the ids as three more parameters. */
#include "bench/styles/style.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define __kernel static inline __attribute__((always_inline))
#define get_global_id(dimension) id##dimension
#define SPARE __attribute__((unused))
#define WITH_IDS(name, ...) (name)(int id0, SPARE int id1, SPARE int id2, __VA_ARGS__)
#define blackscholes(...) WITH_IDS(blackscholes, __VA_ARGS__)
#define conv2d(...) WITH_IDS(conv2d, __VA_ARGS__)
#define greyscale(...) WITH_IDS(greyscale, __VA_ARGS__)
#define mandelbrot(...) WITH_IDS(mandelbrot, __VA_ARGS__)
#define montecarlo(...) WITH_IDS(montecarlo, __VA_ARGS__)
#define sgemm_naive(...) WITH_IDS(sgemm_naive, __VA_ARGS__)
#define spmv_csr(...) WITH_IDS(spmv_csr, __VA_ARGS__)
#define stencil3d(...) WITH_IDS(stencil3d, __VA_ARGS__)
#define triad(...) WITH_IDS(triad, __VA_ARGS__)
#include "bench/styles/kernels.h"

/* clang-format off */
#define LAUNCHER(name, ...)                                                                      \
    style_launcher run_##name;                                                                   \
    kiln_status run_##name(SPARE kiln_queue *queue, kiln_range global, const kiln_arg *args,     \
                           size_t count)                                                         \
    {                                                                                            \
        UNPACK_ARGUMENTS;                                                                        \
        const int nx = (int)global.size[0], ny = (int)global.size[1];                            \
        const int rows = global.dims == 3 ? ny * (int)global.size[2] : ny;                       \
        if (global.dims == 1) {                                                                  \
            _Pragma("omp parallel for simd")                                                     \
            for (int x = 0; x < nx; x++)                                                         \
                (name)(x, 0, 0, __VA_ARGS__);                                                    \
            return KILN_OK;                                                                      \
        }                                                                                        \
        _Pragma("omp parallel for schedule(dynamic, 16)")                                        \
        for (int row = 0; row < rows; row++) {                                                   \
            const int y = row % ny, z = row / ny;                                                \
            _Pragma("omp simd")                                                                  \
            for (int x = 0; x < nx; x++)                                                         \
                (name)(x, y, z, __VA_ARGS__);                                                    \
        }                                                                                        \
        return KILN_OK;                                                                          \
    }
/* clang-format on */
EACH_KERNEL(LAUNCHER)
