/* The calling convention of common/gpu_abi.h. */
#include "common/gpu_abi.h"
#include "tests/targets/compile.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

/* ---- Ids. The IR meant for NVIDIA runs here, with variables for the hardware's registers. */

typedef struct {
    void (*entry)(uint64_t *out, kiln_gpu_range range);
    uint32_t *tid, *ctaid;
} emulation;

static emulation emulate(const kiln_prepared *module, kiln_variant variant)
{
    g_autoptr(GString) ir = g_string_new(lowered_ir(module, "sm_86", variant));
    g_string_replace(ir, "ptx_kernel ", "", 0);
    g_string_replace(ir, "@llvm.nvvm.read.ptx.sreg.", "@", 0);
    g_string_replace(ir, "\ntarget ", "\n; ", 0);
    const char *registers = test_write_file(
        "registers.c", "unsigned tid[3], ctaid[3];\n"
                       "#define READ(r, d, i) unsigned r##d(void) __asm__(#r \".\" #d);"
                       "    unsigned r##d(void) { return r[i]; }\n"
                       "READ(tid, x, 0) READ(tid, y, 1) READ(tid, z, 2)\n"
                       "READ(ctaid, x, 0) READ(ctaid, y, 1) READ(ctaid, z, 2)\n");
    const char *path = test_scratch_path("kernel.so");
    TEST_RUN_OK(test_llvm_tool("clang"), "-w", "-shared", "-fPIC", "-Wl,-Bsymbolic", registers,
                test_write_file("kernel.ll", ir->str), "-o", path);
    void *library = dlopen(path, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    return (emulation){dlsym(library, "k"), dlsym(library, "tid"), dlsym(library, "ctaid")};
}

static void run_grid(const emulation *gpu, uint64_t *out, kiln_gpu_range range)
{
    uint32_t size[3];
    for (int d = 0; d < 3; d++)
        size[d] =
            (range.items[d] + range.local_size[d] - 1) / range.local_size[d] * range.local_size[d];
    for (uint32_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        uint32_t id[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        for (int d = 0; d < 3; d++) {
            gpu->tid[d] = id[d] % range.local_size[d];
            gpu->ctaid[d] = id[d] / range.local_size[d];
        }
        gpu->entry(out, range);
    }
}

static const uint32_t promises[] = {0, KILN_VARIANT_SMALL_RANGE, KILN_VARIANT_ONE_GRID};

START_TEST(prime_range_runs_each_item_once)
{
    enum { X = 37, Y = 11, Z = 3, ITEMS = X * Y * Z };
    const kiln_prepared *module =
        OPENCL("kernel void k(global ulong *out) {"
               "    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);"
               "    out[row * get_global_size(0) + get_global_id(0)]++;"
               "}");
    kiln_variant variant = {.flags = promises[_i]};
    const uint32_t *tile = compile(module, "sm_86", variant)->entries[0].tile;
    ck_assert_uint_eq(tile[0] * tile[1] * tile[2], KILN_GPU_TILE_ITEMS);

    emulation gpu = emulate(module, variant);
    uint64_t visits[2 * ITEMS] = {0};
    kiln_gpu_range range = {
        .local_size = {tile[0], tile[1], tile[2]}, .items = {X, Y, Z}, .global_size = {X, Y, Z}};
    if (variant.flags != KILN_VARIANT_ONE_GRID) {
        range.items[1] = 5;
        run_grid(&gpu, visits, range);
        range.first_item[1] = 5;
        range.items[1] = Y - 5;
    }
    run_grid(&gpu, visits, range);
    for (size_t i = 0; i < G_N_ELEMENTS(visits); i++)
        ck_assert_uint_eq(visits[i], i < ITEMS);
}
END_TEST

START_TEST(later_grid_of_a_huge_range_knows_its_place)
{
    const kiln_prepared *module =
        OPENCL("kernel void k(global ulong *out) {"
               "    for (int d = 0; d < 3; d++, out += 6) {"
               "        out[0] = get_global_id(d), out[1] = get_global_size(d);"
               "        out[2] = get_local_id(d), out[3] = get_local_size(d);"
               "        out[4] = get_group_id(d), out[5] = get_num_groups(d);"
               "    }"
               "}");
    kiln_variant fixed = {.local_size = {4, 3, 2}};
    ck_assert_uint_eq(compile(module, "sm_86", ANY_LAUNCH)->entries[0].tile[0], 0);
    kiln_gpu_range range;
    for (int d = 0; d < 3; d++) {
        range.local_size[d] = fixed.local_size[d];
        range.items[d] = 2 * range.local_size[d];
        range.first_group[d] = (5ULL + d) << 32;
        range.group_count[d] = (9ULL + d) << 32;
        range.first_item[d] = range.first_group[d] * range.local_size[d];
        range.global_size[d] = range.group_count[d] * range.local_size[d];
    }
    uint64_t last[3][6];
    emulation gpu = emulate(module, _i ? fixed : ANY_LAUNCH);
    run_grid(&gpu, &last[0][0], range);
    for (int d = 0; d < 3; d++) {
        uint64_t expected[] = {range.first_item[d] + range.items[d] - 1,
                               range.global_size[d],
                               range.local_size[d] - 1,
                               range.local_size[d],
                               range.first_group[d] + 1,
                               range.group_count[d]};
        ck_assert_mem_eq(last[d], expected, sizeof expected);
    }
}
END_TEST

START_TEST(promises_remove_the_guard_and_the_offset)
{
    const kiln_prepared *module =
        OPENCL("kernel void k(global int *x) { x[get_global_id(0)] = 1; }");
    kiln_variant variant = {.flags = KILN_VARIANT_ONE_GRID | KILN_VARIANT_EXACT_GROUPS,
                            .local_size = {128, 1, 1}};
    const char *ptx = assembly(module, "sm_86", variant);
    ASSERT_CONTAINS(ptx, ".reqntid 128, 1, 1");
    ASSERT_LACKS(ptx, "bra|\\[k_param_1");
    ASSERT_MATCHES(assembly(module, "gfx908", variant), "max_flat_workgroup_size: 128");
    ASSERT_MATCHES(assembly(module, "gfx908", ANY_LAUNCH), "max_flat_workgroup_size: 256");
}
END_TEST

static const kiln_gpu_range one_item = {.local_size = {1, 1, 1}, .items = {1, 1, 1}};

/* The emulation also serves to check the arithmetic that Kiln writes for the back end. */
START_TEST(wide_conversions_agree_with_the_host)
{
    emulation gpu = emulate(
        prepare(KILN_LANGUAGE_C,
                "#include <kiln.h>\n"
                "struct io { __int128 i, whole; double x, from_signed, from_unsigned, single; };"
                "KILN_KERNEL void k(struct io *io) {"
                "    io->whole = io->x;"
                "    io->from_signed = io->i;"
                "    io->from_unsigned = (unsigned __int128)io->i;"
                "    io->single = (float)io->i;"
                "}"),
        ANY_LAUNCH);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int n = 0; n < 2000; n++) {
        struct {
            __int128 i, whole;
            double x, from_signed, from_unsigned, single;
        } io = {.x = ldexp(g_rand_double_range(random, -1, 1), (n % 140) - 12)};
        /* Few bits, so that ties and near ties are common. */
        for (int bit = 0; bit < 1 + (n % 12); bit++)
            io.i |= (__int128)1 << g_rand_int_range(random, 0, 127);
        io.i = n & 16 ? -io.i : io.i;
        run_grid(&gpu, (uint64_t *)&io, one_item);
        ck_assert(io.whole == (__int128)io.x);
        ck_assert_double_eq(io.from_signed, (double)io.i);
        ck_assert_double_eq(io.from_unsigned, (double)(unsigned __int128)io.i);
        ck_assert_double_eq(io.single, (float)io.i);
    }
}
END_TEST

START_TEST(wide_conversions_can_saturate)
{
    emulation gpu = emulate(IR("define void @k(ptr %io) {\n"
                               "  %x = load double, ptr %io\n"
                               "  %signed = call i128 @llvm.fptosi.sat(double %x)\n"
                               "  %unsigned = call i128 @llvm.fptoui.sat(double %x)\n"
                               "  store i128 %signed, ptr %io\n"
                               "  %next = getelementptr i128, ptr %io, i64 1\n"
                               "  store i128 %unsigned, ptr %next\n"
                               "  ret void\n"
                               "}"),
                            ANY_LAUNCH);
    const __int128 most = ~(unsigned __int128)0 >> 1;
    const struct {
        double x;
        __int128 results[2];
    } cases[] = {{NAN, {0, 0}},
                 {-2.5, {-2, 0}},
                 {0x1p127, {most, ~most}},
                 {INFINITY, {most, -1}},
                 {-1e300, {~most, 0}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        __int128 io[2];
        memcpy(io, &cases[i].x, sizeof(double));
        run_grid(&gpu, (uint64_t *)io, one_item);
        ck_assert_mem_eq(io, cases[i].results, sizeof io);
    }
}
END_TEST

/* ---- Arguments */

static const char *const parameter_types[] = {
    "char",  "short",    "int",   "long",   "float",   "double",       "char3",         "float3",
    "int16", "double16", "three", "padded", "aligned", "global int *", "local float *",
};

static const kiln_prepared *random_signatures(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) source =
        g_string_new("typedef struct { char c[3]; } three;"
                     "typedef struct { char c; double d; short s; } padded;"
                     "typedef struct __attribute__((aligned(64))) { int i; } aligned;");
    for (int kernel = 0; kernel < 24; kernel++) {
        g_string_append_printf(source, "kernel void k%d(", kernel);
        for (int i = 0; i <= kernel % 8; i++)
            g_string_append_printf(
                source, "%s%s p%d", i ? ", " : "",
                parameter_types[g_rand_int_range(random, 0, G_N_ELEMENTS(parameter_types))], i);
        g_string_append(source, ") {}");
    }
    return OPENCL(source->str);
}

/* Steps to the next parameter and gives where it ends, as a driver would work that out. */
static uint32_t next_end(GMatchInfo *match, bool ptx, uint32_t previous_end)
{
    ck_assert(g_match_info_matches(match));
    uint32_t numbers[4] = {0};
    for (int i = 1; i < g_match_info_get_match_count(match); i++) {
        g_autofree char *digits = g_match_info_fetch(match, i);
        numbers[i] = g_ascii_strtoull(digits, NULL, 10);
    }
    g_match_info_next(match, NULL);
    if (!ptx)
        return numbers[1] + numbers[2];
    uint32_t align = MAX(numbers[1], MAX(numbers[2] / 8, 1));
    ck_assert_uint_gt(align, 0);
    return ((previous_end + align - 1) / align * align) + (numbers[1] ? numbers[3] : align);
}

START_TEST(parameters_lie_where_the_runtime_packs_them)
{
    bool ptx = _i;
    const kiln_prepared *module = random_signatures();
    const char *text = assembly(module, ptx ? "sm_86" : "gfx908", ANY_LAUNCH);
    g_autoptr(GRegex) regex =
        g_regex_new(ptx ? "\\.param (?:\\.align (\\d+) )?\\.[a-z](\\d+) [^[\n]*(?:\\[(\\d+))?"
                        : "\\.offset: +(\\d+)\\s+\\.size: +(\\d+)",
                    0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, text, 0, &match);
    for (uint32_t k = 0; k < module->kernel_count; k++) {
        const kiln_kernel_info *kernel = &module->kernels[k];
        uint32_t end = 0;
        for (uint32_t i = 0; i < kernel->param_count; i++) {
            end = next_end(match, ptx, end);
            ck_assert_uint_eq(end, kernel->params[i].offset + kernel->params[i].bytes);
        }
        ck_assert_uint_eq(next_end(match, ptx, end),
                          kiln_gpu_range_offset(kernel->arg_bytes) + sizeof(kiln_gpu_range));
    }
    ck_assert(!g_match_info_matches(match));
}
END_TEST

START_TEST(over_aligned_argument_is_read_past_its_padding)
{
    const kiln_prepared *module =
        OPENCL("typedef struct __attribute__((aligned(64))) { int a, b; } pair;"
               "kernel void k(global int *out, pair p) { *out = p.b; }");
    ASSERT_MATCHES(assembly(module, "sm_86", ANY_LAUNCH), "ld.param.*\\+52]"); /* starts at 16 */
    ASSERT_MATCHES(assembly(module, "gfx908", ANY_LAUNCH), "s_load_dword .*, 0x44");
}
END_TEST

TEST_SUITE(launch)
{
    tcase_add_loop_test(tests, prime_range_runs_each_item_once, 0, G_N_ELEMENTS(promises));
    tcase_add_loop_test(tests, later_grid_of_a_huge_range_knows_its_place, 0, 2);
    tcase_add_test(tests, wide_conversions_agree_with_the_host);
    tcase_add_test(tests, wide_conversions_can_saturate);
    tcase_add_test(tests, promises_remove_the_guard_and_the_offset);
    tcase_add_loop_test(tests, parameters_lie_where_the_runtime_packs_them, 0, 2);
    tcase_add_test(tests, over_aligned_argument_is_read_past_its_padding);
}
