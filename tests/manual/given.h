/* What the manual's fragments of C take as given. PAGE_NAME_md says which page is being built. */
#ifndef KILN_TESTS_MANUAL_GIVEN_H
#define KILN_TESTS_MANUAL_GIVEN_H

#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern kiln_queue *queue, *gpu, *cpu;
extern size_t n, bytes;
extern float *x, *y, *input, *output, *result;

#ifdef PAGE_api_md
typedef struct CUstream_st *cudaStream_t;
typedef struct cublasContext *cublasHandle_t;
int cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
int cublasSscal(cublasHandle_t handle, int count, const float *alpha, float *values, int step);
extern cublasHandle_t blas;
extern float factor;
void assemble(float *values);
#endif

#ifdef PAGE_buffers_md
void smooth(float *to, const float *from);
void clamp(float *values);
#endif

#ifdef PAGE_cuda_md
extern const char *source;
#endif

#ifdef PAGE_linking_md
typedef struct {
    float density, energy, pressure;
} cell;
extern const char *kernels, *library;
extern size_t kernels_bytes, library_bytes;
#endif

#ifdef PAGE_queues_md
extern kiln_graph *graph;
extern float *now, *next, *edge, dt;
void advance(float *to, const float *from, float step);
#endif

#ifdef PAGE_reductions_md
extern float *sum, *peak;
extern double *energy, *keys;
extern uint32_t *offsets, *counts, *ids;
#endif

#endif
