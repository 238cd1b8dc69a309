/* OpenCL C's parameters, memory and atomics. */
#include "tests/dialect/fixture.h"

START_TEST(structs_vectors_and_local_memory_are_parameters)
{
    struct {
        char small;
        _Alignas(16) float vector[4];
    } record = {1, {2, 3, 4, 5}};
    int triple[4] = {6, 7, 8}, table[2] = {9, 10}, out[2][4] = {0};
    RUN("typedef struct { char small; float4 vector; } record;\n"
        "kernel void inner(global int4 *out, int4 value) { out[get_global_id(0)] = value; }\n"
        "kernel __attribute__((reqd_work_group_size(2, 1, 1)))\n"
        "void k(global int4 *out, constant int *table, record r, int3 triple, local int *swap) {\n"
        "  int me = get_local_id(0);\n"
        "  swap[me] = table[me]; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  inner(out, (int4)(r.small + r.vector.w, triple.z, swap[1 - me], get_local_size(0)));\n}",
        OPENCL(), out, .device = test_device(_i), INPUT(table), .global = KILN_RANGE(2),
        ARGS(KILN_ARG(record), KILN_ARG(triple), KILN_LOCAL_ARG(sizeof table)));
    ck_assert_mem_eq(out, ((int[]){6, 8, 10, 2, 6, 8, 9, 2}), sizeof out);
}
END_TEST

START_TEST(null_is_no_local_or_private_address)
{
    int out[2][3] = {0}, first = 0;
    RUN("#define TRY(space, array, row) { \\\n"
        "  space int *p = 0; \\\n"
        "  for (int i = first; i < (int)get_global_id(0) % 2; i++) p = array + i; \\\n"
        "  if (p) *p = 5; \\\n"
        "  space int *volatile kept = p; \\\n"
        "  out[get_global_id(0) * 3 + row] = (p ? array[first] : 1) + (kept ? 10 : 20); }\n"
        "kernel void k(global int *out, int first, local int *sized) {\n"
        "  local int fixed[8]; int own[8];\n"
        "  TRY(local, fixed, 0) TRY(local, sized, 1) TRY(private, own, 2) }",
        OPENCL(), out, .device = test_device(_i), .global = KILN_RANGE(2), .local = KILN_RANGE(2),
        ARGS(KILN_ARG(first), KILN_LOCAL_ARG(32)));
    ck_assert_mem_eq(out, ((int[]){21, 21, 21, 15, 15, 15}), sizeof out);
}
END_TEST

START_TEST(long_block_keeps_its_order_when_amd_schedules_it_in_parts)
{
    enum { STATEMENTS = 200 };
    test_use_fake_gpu("gfx908");
    g_setenv("KILN_DEVICE", "hsa", true);
    uint32_t out[7] = {0}, expected[7] = {0}, n = 3;
    g_autoptr(GString) source = g_string_new("kernel void k(global uint *x, uint n) {\n");
    for (uint32_t i = 0; i < STATEMENTS; i++) {
        g_string_append_printf(source, "x[n * %u %% 7] = x[(n + %u) %% 7] * 5 + %u;\n", i, i, i);
        expected[n * i % 7] = expected[(n + i) % 7] * 5 + i;
    }
    g_string_append(source, "}");
    RUN(source->str, OPENCL(), out, ARGS(KILN_ARG(n)));
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

/* PoCL 7 would load them again, once other items had written there. */
START_TEST(loaded_values_outlast_barriers)
{
    enum { N = 64 };
    uint32_t out[2][N], expected[2][N];
    for (uint32_t i = 0; i < N; i++) {
        out[0][i] = out[1][i] = i * i;
        expected[0][i] = (i + 2) % N * ((i + 2) % N);
        expected[1][i] = (i + 1) % N * ((i + 1) % N);
    }
    RUN("#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
        "kernel void k(global uint *x) {\n"
        "  local uint s[64]; uint i = get_local_id(0), next = (i + 1) % 64;\n"
        "  s[i] = x[i]; SYNC;\n"
        "  uint near = s[next], far = x[64 + next]; SYNC;\n"
        "  s[i] = near; x[64 + i] = far; SYNC;\n"
        "  x[i] = s[next]; }",
        OPENCL(), out, .device = test_device(_i), .global = KILN_RANGE(N), .local = KILN_RANGE(N));
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

START_TEST(atomics_follow_their_types)
{
    int out[10] = {0, 0, 0, -1, 0, -1, 0, 0, 0, 0};
    RUN("kernel void k(global int *out) {\n"
        "  local int count;\n"
        "  int i = get_global_id(0), old;\n"
        "  if (get_local_id(0) == 0) atomic_xchg(&count, 0);\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  if (atomic_inc(&count) == 7) atom_inc(out);\n"
        "  atomic_sub(out + 1, i); atomic_min(out + 2, i - 5);\n"
        "  atomic_min((global uint *)out + 3, i - 5); atomic_or(out + 4, 1 << i);\n"
        "  atomic_and(out + 5, ~(1 << i)); atomic_dec(out + 6);\n"
        "  mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
        "  do old = *(volatile global int *)(out + 7);\n"
        "  while (atomic_cmpxchg(out + 7, old, old + 2) != old);\n"
        "  atom_add((global long *)(out + 8), 1L << 31);\n}",
        OPENCL(), out, .device = test_device(_i), .global = KILN_RANGE(24), .local = KILN_RANGE(8));
    ck_assert_mem_eq(out, ((int[]){3, -276, -5, 0, 0xffffff, ~0xffffff, -24, 48, 0, 12}),
                     sizeof out);
}
END_TEST

START_TEST(vector_accesses_and_group_copies_move_the_right_elements)
{
    short in[64], out[24] = {0};
    for (short i = 0; i < 64; i++)
        in[i] = i;
    RUN("kernel void k(global short *out, global const short *in) {\n"
        "  local short2 tile[6]; local short row[12];\n"
        "  prefetch(in, 64);\n"
        "  event_t done = async_work_group_strided_copy(tile, (global short2 *)in, 6, 5, 0);\n"
        "  wait_group_events(1, &done);\n"
        "  size_t me = get_local_id(0);\n"
        "  vstore3(vload3(3 - me, (local short *)tile), me, row);\n"
        "  vstore3(vload3(me, in + 1), me, out + 12);\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  done = async_work_group_copy(out, row, 12, 0);\n"
        "  wait_group_events(1, &done);\n}",
        OPENCL(), out, .device = test_device(_i), INPUT(in), .global = KILN_RANGE(4),
        .local = KILN_RANGE(4));
    for (int i = 0; i < 12; i++) {
        int in_tile = (3 - i / 3) * 3 + i % 3;
        ck_assert_int_eq(out[i], in_tile / 2 * 10 + in_tile % 2);
        ck_assert_int_eq(out[12 + i], i + 1);
    }
}
END_TEST

START_TEST(chained_comparison_means_what_it_does_in_c)
{
    int out[2] = {9};
    RUN("kernel void k(global int *out) { out[1] = 0 < out[0] <= 5; }", OPENCL(), out,
        .global = KILN_RANGE(1));
    ck_assert_int_eq(out[1], 1);
}
END_TEST

START_TEST(integer_division_never_traps)
{
    enum { ITEMS = 36 };
    static const int in[] = {0, -1, INT_MIN, 1, 100, -7};
    int out[ITEMS][4] = {0};
    RUN("kernel void k(global int4 *out, global const int *in) {\n"
        "  int i = get_global_id(0), x = in[i / 6], y = in[i % 6];\n"
        "  long2 pair = (long2)(x) / (long2)(y, in[0]);\n"
        "  out[i] = (int4)(x / y, x % y, (uint)x / y, pair.x + (y ? 0 : pair.y));\n}",
        OPENCL(), out, .device = test_device(_i), INPUT(in), .global = KILN_RANGE(ITEMS));
    for (int i = 0; i < ITEMS; i++) {
        int x = in[i / 6], y = in[i % 6];
        if (y != 0 && (x != INT_MIN || y != -1))
            ck_assert_mem_eq(out[i], ((int[]){x / y, x % y, (int)((unsigned)x / y), x / y}),
                             sizeof *out);
    }
}
END_TEST

START_TEST(later_versions_pass_generic_pointers_to_built_ins)
{
    float out[3] = {2.25F};
    RUN("float2 split(float *x) { float whole, part = fract(*x, &whole); return (float2)(whole, "
        "part); }\n"
        "void put(float2 pair, float *to) { vstore2(pair, 0, to); }\n"
        "kernel void k(global float *out) { put(split(out), out + 1); }",
        OPENCL(.options = KILN_STRINGS(_i ? "-cl-std=CL3.0" : "-cl-std=CL2.0")), out,
        .device = NULL);
    ck_assert(out[1] == 2 && out[2] == 0.25F);
}
END_TEST

START_TEST(own_function_with_a_c_name_is_not_taken_for_libm)
{
    float out[2] = {-2, 8};
    RUN("float fabsf(float x) { return fabs(x) + 1; }\n"
        "float frexpf(float x, int *e) { return frexp(x, e) + 1; }\n"
        "kernel void k(global float *out) { int e; out[0] = fabsf(out[0]); out[1] = frexpf(out[1], "
        "&e); }",
        OPENCL(), out, .device = NULL);
    ck_assert(out[0] == 3 && out[1] == 1.5F);
}
END_TEST

TEST_SUITE(opencl)
{
    ADD_DEVICE_TEST(tests, structs_vectors_and_local_memory_are_parameters);
    ADD_DEVICE_TEST(tests, null_is_no_local_or_private_address);
    ADD_DEVICE_TEST(tests, loaded_values_outlast_barriers);
    tcase_add_test(tests, long_block_keeps_its_order_when_amd_schedules_it_in_parts);
    ADD_DEVICE_TEST(tests, atomics_follow_their_types);
    ADD_DEVICE_TEST(tests, vector_accesses_and_group_copies_move_the_right_elements);
    tcase_add_test(tests, chained_comparison_means_what_it_does_in_c);
    ADD_DEVICE_TEST(tests, integer_division_never_traps);
    tcase_add_loop_test(tests, later_versions_pass_generic_pointers_to_built_ins, 0, 2);
    tcase_add_test(tests, own_function_with_a_c_name_is_not_taken_for_libm);
}
