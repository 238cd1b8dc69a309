/* CUDA source and nvptx64 IR: blocks, variables, names, and what is refused. */
#include "tests/dialect/cuda_fixture.h"

#include <stdio.h>

typedef struct {
    int32_t x, y, z, w;
} four;

static const int primes[] = {2, 3, 5, 7}, squares[] = {0, 1, 4}, weights[] = {10, 20, 30, 40};

static void check_place(const thread_result *r, unsigned block, unsigned rank)
{
    const uint32_t thread[] = {rank % 4, rank / 4 % 2, rank / 8},
                   place[] = {block % 2, 0, block / 2};
    const uint32_t block_size[] = {4, 2, 2}, grid_size[] = {2, 1, 2};
    for (int d = 0; d < 3; d++) {
        ck_assert_uint_eq(r->thread[d], thread[d]);
        ck_assert_uint_eq(r->block[d], place[d]);
        ck_assert_uint_eq(r->block_size[d], block_size[d]);
        ck_assert_uint_eq(r->grid_size[d], grid_size[d]);
        ck_assert_uint_eq(r->global[d], place[d] * block_size[d] + thread[d]);
        ck_assert_uint_eq(r->global_size[d], (uint64_t)grid_size[d] * block_size[d]);
    }
    ck_assert_uint_eq(r->less_one, (uint32_t)(r->global[0] - 1));
}

static void check_block(const thread_result *results, const four *in, int block)
{
    int odd_count = 0;
    for (int rank = 0; rank < BLOCK_THREADS; rank++)
        odd_count += in[rank].x & 1;
    for (int rank = 0; rank < BLOCK_THREADS; rank++) {
        const thread_result *r = &results[rank];
        check_place(r, block, rank);
        ck_assert_int_eq(r->mirrored, in[BLOCK_THREADS - 1 - rank].x);
        ck_assert_int_eq(r->aliased, in[rank | 1].y);
        ck_assert_int_eq(r->looked_up, primes[rank % 4] * weights[rank / 4] + squares[rank % 3]);
        ck_assert_int_eq(r->mapped, -(3 * in[rank].z + 1));
        ck_assert(rank % 2 == 0 || r->quotient == in[rank].x);
        ck_assert_int_eq(r->odd_count, odd_count);
        ck_assert_int_eq(r->all_small, block == 0);
        ck_assert_int_eq(r->any_last, block >= 2);
        ck_assert_float_eq(r->halved, (float)in[rank].w / 2 + 4.5F);
        ck_assert_float_eq(r->brain_halved, (float)in[rank].w / 2);
    }
}

static void check_grid(const grid_result *out, const four *in)
{
    int total = 0, least = 0;
    for (int i = 0; i < GRID_THREADS; i++) {
        total += in[i].x;
        least = MIN(least, in[i].x);
        if (i % BLOCK_THREADS == 0)
            check_block(&out->threads[i], &in[i], i / BLOCK_THREADS);
    }
    ck_assert_int_eq(out->total, total);
    ck_assert_int_eq(out->least, least);
    ck_assert_int_eq(out->bits, 0xffff);
    ck_assert_int_eq(out->swapped, 3L * GRID_THREADS);
    ck_assert_uint_eq(out->wrapped_up, GRID_THREADS % 10);
    ck_assert_uint_eq(out->wrapped_down, 10 - GRID_THREADS % 10);
    ck_assert_uint_eq(out->greatest, (GRID_THREADS - 1ULL) << 40);
    ck_assert_double_eq(out->real_sum, GRID_THREADS * (GRID_THREADS - 1) / 8.0);
    ck_assert_uint_eq(out->half_sums[0], 0x5000); /* 32 */
    ck_assert_uint_eq(out->half_sums[1], 0x5400);
}

START_TEST(whole_program_runs_its_kernel)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue;
    ASSERT_OK(kiln_queue_create(device, NULL, &queue));
    int *table = kiln_malloc_device(queue, sizeof weights),
        *finished = kiln_malloc_device(queue, 4);
    ASSERT_OK(kiln_copy(queue, table, weights, sizeof weights, NULL));
    ASSERT_OK(kiln_copy(queue, finished, &(int){0}, 4, NULL));
    ASSERT_OK(kiln_queue_wait(queue));

    four in[GRID_THREADS];
    for (int i = 0; i < GRID_THREADS; i++)
        in[i] = (four){(i * i % 37) - 20, 7 * i, i - 9, i};
    static grid_result out;
    int map[] = {3, 1};
    bool negate = true;
    const char *printed = test_scratch_path("printed");
    ck_assert_ptr_nonnull(freopen(printed, "w", stdout));
    run_kernel(cuda_kernel("blocks.cu", "grid::survey<Affine, 16>"), &out, sizeof out,
               &(run_options){.device = device,
                              .global = KILN_RANGE(8, 2, 4),
                              .local = KILN_RANGE(4, 2, 2),
                              INPUT(in),
                              ARGS(KILN_ARG(map), KILN_ARG(negate),
                                   KILN_LOCAL_ARG(BLOCK_THREADS * sizeof(int)), KILN_ARG(finished),
                                   KILN_ARG(table))});
    check_grid(&out, in);
    ck_assert_str_eq(test_read_file(printed, NULL), "the block has 16 threads, and 2.5\n");
    ASSERT_OK(kiln_free(queue, table));
    ASSERT_OK(kiln_free(queue, finished));
    kiln_queue_release(queue);
}
END_TEST

START_TEST(kernels_have_the_names_of_the_source)
{
    static const char *const names[][2] = {
        {"grid::survey<Affine,16>", "grid::survey<Affine, 16>"},
        {"grid::survey", "grid::survey<Affine, 16>"},
        {"fill(float *)", "fill(float*)"},
        {"fill(int*)", "fill(int*)"},
        {"plain", "plain"},
        {"put< short, -4 >", "put<short, -4>"},
    };
    kiln_module *module = cuda_module("blocks.cu");
    kiln_kernel *kernel;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ASSERT_OK(kiln_module_kernel(module, names[i][0], &kernel));
        ck_assert_str_eq(kiln_kernel_name(kernel), names[i][1]);
        kiln_kernel_release(kernel);
    }
    ck_assert_int_eq(kiln_module_kernel(module, "fill", &kernel), KILN_ERROR_NOT_FOUND);
    ASSERT_CONTAINS(kiln_error_message(), "fill(float*), fill(int*)");
    ck_assert_int_eq(kiln_module_kernel(module, "pla", &kernel), KILN_ERROR_NOT_FOUND);

    void *code;
    size_t bytes;
    ASSERT_OK(kiln_module_compile(module, "sm_86", KILN_DESC(kiln_compile_desc, .kernel = "put"),
                                  &code, &bytes));
    ASSERT_CONTAINS(code, ".entry put_short");
    kiln_code_free(code);
    kiln_module_release(module);
}
END_TEST

START_TEST(missing_arguments_are_named)
{
    kiln_queue *queue;
    ASSERT_OK(kiln_queue_create(NULL, NULL, &queue));
    kiln_kernel *kernel = cuda_kernel("blocks.cu", "grid::survey");
    ck_assert_int_eq(
        kiln_launch(queue, kernel, NULL, 0, KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1))),
        KILN_ERROR_INVALID_ARGUMENT);
    ASSERT_CONTAINS(kiln_error_message(), "out, in, map, negate, bytes, finished_blocks, weights");
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(kernel_that_only_finds_its_global_id_cannot_see_its_block)
{
    const char *names[] = {"fill(float*)", "fill(int*)"};
    for (unsigned i = 0; i < 2; i++) {
        kiln_kernel *kernel = cuda_kernel("blocks.cu", names[i]);
        uint64_t sees_block;
        ASSERT_OK(kiln_kernel_property(kernel, NULL, KILN_KERNEL_USES_GROUP, &sees_block));
        ck_assert_uint_eq(sees_block, i);
        kiln_kernel_release(kernel);
    }
}
END_TEST

START_TEST(cuda_links_with_c)
{
    static const char library[] = "int twice(int x) { return 2 * x; }";
    static const char kernels[] =
        "\xef\xbb\xbf"
        "extern \"C\" __device__ int twice(int);\r\n"
        "__global__ void k(int *x) { extern __shared__ int s[];\r\n"
        "  s[0] = twice(21); x[threadIdx.x] = __shfl_xor_sync(~0u, s[0] + threadIdx.x, 31); }";
    kiln_module *parts[2], *whole;
    kiln_kernel *kernel;
    ASSERT_OK(
        kiln_module_register(NULL, library, sizeof library, C_SOURCE(.partial = true), parts));
    ASSERT_OK(
        kiln_module_register(NULL, kernels, sizeof kernels, CUDA(.partial = true), parts + 1));
    ASSERT_OK(kiln_module_link(parts, 2, NULL, &whole));
    ASSERT_OK(kiln_module_kernel(whole, "k", &kernel));
    int out[32] = {0};
    run_kernel(
        kernel, out, sizeof out,
        &(run_options){.global = KILN_RANGE(32), .local = KILN_RANGE(32), ARGS(KILN_LOCAL_ARG(4))});
    for (int i = 0; i < 32; i++)
        ck_assert_int_eq(out[i], 42 + (i ^ 31));
    kiln_module_release(parts[0]);
    kiln_module_release(parts[1]);
    kiln_module_release(whole);
}
END_TEST

START_TEST(ir_made_with_the_toolkits_headers_runs)
{
    g_autofree char *bin = g_path_get_dirname(test_cuda_tool("ptxas"));
    const char *source = test_write_file(
        "k.cu", "__constant__ float table[4] = {1, 2, 4, 8};\n"
                "__global__ void k(float *x) {\n"
                "  __shared__ float s[32];\n"
                "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "  s[threadIdx.x] = sqrtf(i * i) + __ldg(&table[min(i, 3)]);\n"
                "  __syncthreads();\n"
                "  float v = __shfl_xor_sync(~0u, s[31 - threadIdx.x], 1) + __expf(x[i]);\n"
                "  atomicAdd(&x[i], v + __popc(__ballot_sync(~0u, i % 2))); }\n");
    const char *ir = test_scratch_path("k.bc");
    TEST_RUN_OK(test_llvm_tool("clang"), test_format("--cuda-path=%s/..", bin), "-nocudalib",
                "--cuda-device-only", "--cuda-gpu-arch=sm_75", "-O2", "-c", "-emit-llvm", source,
                "-o", ir);
    size_t bytes;
    const char *code = test_read_file(ir, &bytes);
    float out[64] = {0};
    run_kernel(kernel_of(code, bytes, IR), out, sizeof out,
               &(run_options){.global = KILN_RANGE(64), .local = KILN_RANGE(32)});
    for (int i = 0; i < 64; i++) {
        int other = i ^ 30;
        ck_assert(is_close(out[i], other + (1 << MIN(other, 3)) + 1 + 16, 1e-6));
    }
}
END_TEST

START_TEST(kiln_jit_compiles_a_cu_file)
{
    const char *path = test_write_file(
        "my kernels.cu", "template <class T> __global__ void one(T *x) { x[threadIdx.x] = 1; }");
    test_result result = TEST_RUN_OK(test_build_path("bin/kiln-jit"), "--arch", "gfx908", "-S",
                                     "-instantiate=one<int>", "--kernel", "one", path);
    ASSERT_CONTAINS(result.out, "global_store_dword");
}
END_TEST

START_TEST(inline_ptx_is_refused_with_its_line)
{
    static const char code[] = "template <class T> __device__ T lane()\n"
                               "{ T n; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(n)); return n; }\n"
                               "template <int N> __global__ void k(int *x) { *x = lane<int>(); }\n"
                               "template __global__ void k<2>(int *);";
    const char *message = refusal_of(code, strlen(code), CUDA());
    ASSERT_CONTAINS(message, "kernel 'k<2>' uses inline PTX, \"mov.u32 $0, %laneid;\"");
    ASSERT_CONTAINS(message, "in 'lane<int>' at test.cu:2:8\n  called from 'k<2>' at test.cu:3");
}
END_TEST

START_TEST(textures_are_refused_by_name)
{
    static const char code[] = "texture<float, 2> image;";
    const char *message = refusal_of(code, strlen(code), CUDA());
    ASSERT_CONTAINS(message, "Kiln has no textures");
    ASSERT_CONTAINS(message, "test.cu:1:1: error: no template named 'texture'");
}
END_TEST

/* As IR, which needs no run of clang. */
static const struct {
    const char *result, *callee, *expected;
} refused_calls[] = {
    {"float", "_Z5tex2DIfET_z", "calls 'tex2D<float>', but Kiln has no textures"},
    {"i64", "llvm.nvvm.read.ptx.sreg.clock64", "no clock() or clock64()"},
    {"void", "_ZN18cooperative_groups7details9grid_syncEv", "no grid-wide sync"},
    {"i32", "cudaLaunchDevice", "no dynamic parallelism"},
    {"ptr", "_Znwm", "calls 'operator new', but kernels cannot allocate"},
    {"i32", "llvm.nvvm.read.ptx.sreg.smid", "'llvm.nvvm.read.ptx.sreg.smid', but only NVIDIA"},
    {"float", "__nv_j0f", "calls undefined function 'j0f'"},
    {"void", "_Z1kv", "kernel 'k' reaches 'k' by recursion"},
};

START_TEST(what_other_devices_lack_is_refused_by_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refused_calls); i++) {
        const char *call =
            test_format("%s @%s()", refused_calls[i].result, refused_calls[i].callee);
        bool is_void = g_str_equal(refused_calls[i].result, "void");
        const char *code = test_format(
            "target triple = \"nvptx64-nvidia-cuda\"\n%s%s\n"
            "define ptx_kernel void @_Z1kv() {\n%scall %s\n%s\nret void }",
            strstr(call, "_Z1kv") ? "; " : "declare ", call, is_void ? "" : "%x = ", call,
            is_void ? "" : test_format("store volatile %s %%x, ptr null", refused_calls[i].result));
        ASSERT_CONTAINS(refusal_of(code, strlen(code), IR), refused_calls[i].expected);
    }
}
END_TEST

TEST_SUITE(cuda)
{
    ADD_DEVICE_TEST(tests, whole_program_runs_its_kernel);
    tcase_add_test(tests, kernels_have_the_names_of_the_source);
    tcase_add_test(tests, missing_arguments_are_named);
    tcase_add_test(tests, kernel_that_only_finds_its_global_id_cannot_see_its_block);
    tcase_add_test(tests, cuda_links_with_c);
    tcase_add_test(tests, ir_made_with_the_toolkits_headers_runs);
    tcase_add_test(tests, kiln_jit_compiles_a_cu_file);
    tcase_add_test(tests, inline_ptx_is_refused_with_its_line);
    tcase_add_test(tests, textures_are_refused_by_name);
    tcase_add_test(tests, what_other_devices_lack_is_refused_by_name);
}
