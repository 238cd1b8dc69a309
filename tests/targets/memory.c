/* Address spaces, layout, local memory, barriers and atomics, as the assembly shows them. */
#include "tests/targets/compile.h"

#define C(source) prepare(KILN_LANGUAGE_C, "#include <kiln.h>\n" source)
#define GENERIC_PTX "\t(ld|st)\\.(v\\d\\.)?[bsuf]\\d"

static const char *ptx(const kiln_prepared *module)
{
    return assembly(module, "sm_86", ANY_LAUNCH);
}

static const char *gcn(const kiln_prepared *module)
{
    return assembly(module, "gfx908", ANY_LAUNCH);
}

START_TEST(pointers_from_structs_memory_and_integers_are_global)
{
    const kiln_prepared *module =
        C("struct node { struct node *next; float *values; };"
          "struct view { float *rows[4]; unsigned long address; };"
          "KILN_KERNEL void k(struct view view, struct node *list) {"
          "    size_t i = kiln_global_id(0);"
          "    float *picks[] = {view.rows[1], list->values, view.rows[i % 4]};"
          "    for (; list; list = list->next)"
          "        picks[i % 3][i] += list->values[i] + ((float *)view.address)[i];"
          "}");
    ASSERT_LACKS(ptx(module), GENERIC_PTX);
    ASSERT_LACKS(gcn(module), "\tflat_");
}
END_TEST

START_TEST(pointer_stays_generic_when_a_local_or_private_address_escapes)
{
    const kiln_prepared *module =
        prepare(KILN_LANGUAGE_C, test_format("#include <kiln.h>\n"
                                             "KILN_KERNEL void k(int **slots, int n) {"
                                             "    %s int own[8];"
                                             "    slots[n] = &own[n];"
                                             "    *slots[0] = 7;"
                                             "}",
                                             _i ? "KILN_LOCAL" : ""));
    ASSERT_MATCHES(ptx(module), GENERIC_PTX);
    ASSERT_CONTAINS(gcn(module), "flat_store_dword");
}
END_TEST

START_TEST(struct_argument_and_table_are_read_in_place)
{
    const kiln_prepared *module = C("struct filter { float taps[64]; };"
                                    "static const float table[] = {1, 2, 3, 5, 8, 13, 21, 34};"
                                    "KILN_KERNEL void k(float *out, struct filter filter) {"
                                    "    size_t i = kiln_global_id(0);"
                                    "    out[i] = filter.taps[i % 64] * table[i % 8];"
                                    "}");
    ASSERT_CONTAINS(ptx(module), "ld.global.nc");
    ASSERT_LACKS(ptx(module), "\\.local");
    ck_assert_uint_eq(compile(module, "gfx908", ANY_LAUNCH)->entries[0].private_bytes, 0);
}
END_TEST

START_TEST(restrict_allows_cached_loads)
{
    ASSERT_CONTAINS(ptx(C("KILN_KERNEL void k(float *restrict to, const float *restrict from) {"
                          "    to[kiln_global_id(0)] = from[kiln_global_id(0)];"
                          "}")),
                    "ld.global.nc");
}
END_TEST

START_TEST(large_copies_and_fills_move_words)
{
    const kiln_prepared *module = C("struct row { int cells[100]; };"
                                    "KILN_KERNEL void k(struct row *rows) {"
                                    "    rows[0] = rows[kiln_global_id(0) + 1];"
                                    "    rows[-1] = (struct row){0};"
                                    "}");
    ASSERT_LACKS(ptx(module), "st\\.global\\.b8");
    ASSERT_LACKS(gcn(module), "store_byte");
}
END_TEST

/* AMD would put the i128 at 8, and make the struct 32 bytes long. */
START_TEST(memory_keeps_the_layout_of_the_host)
{
    const char *text = gcn(IR("%S = type { i64, i128, i32 }\n"
                              "@table = constant [2 x %S] [%S { i64 1, i128 2, i32 3 },"
                              "                            %S { i64 4, i128 5, i32 6 }]\n"
                              "define void @k(ptr %out, i64 %i) {\n"
                              "  %from = getelementptr %S, ptr @table, i64 %i, i32 2\n"
                              "  %value = load i32, ptr %from\n"
                              "  %to = getelementptr %S, ptr %out, i64 1, i32 2\n"
                              "  store i32 %value, ptr %to\n"
                              "  ret void\n"
                              "}"));
    ASSERT_MATCHES(text, "global_store_dword .* offset:80");
    ASSERT_MATCHES(text, "\\.size\t\"?table\\S*, 96");
    ASSERT_MATCHES(text, "\\.quad\t1\\b.*\n\t\\.zero\t8");
}
END_TEST

START_TEST(local_memory_sized_at_launch_follows_the_static_part)
{
    const kiln_prepared *module = OPENCL("kernel void k(global int *out, local int *more) {"
                                         "    local int own[50];"
                                         "    int i = get_local_id(0);"
                                         "    own[i] = out[i], more[i] = i;"
                                         "    barrier(CLK_LOCAL_MEM_FENCE);"
                                         "    out[i] = own[49 - i] + more[49 - i];"
                                         "}");
    ASSERT_MATCHES(ptx(module), "\\.extern \\.shared \\.align 128");
    ASSERT_MATCHES(ptx(module), "(?s)st\\.shared.*bar\\.sync.*ld\\.shared");
    ASSERT_MATCHES(gcn(module), "(?s)ds_write.*s_waitcnt lgkmcnt\\(0\\)\\s+s_barrier.*ds_read");
    ASSERT_MATCHES(gcn(module), "max_flat_workgroup_size: 1024");
    ck_assert_uint_eq(compile(module, "sm_86", ANY_LAUNCH)->entries[0].local_bytes, 256);
    ck_assert_uint_eq(compile(module, "gfx908", ANY_LAUNCH)->entries[0].local_bytes, 256);
}
END_TEST

#define ADD(rest) "atomicrmw add ptr %p, i32 %v " rest
static const struct {
    const char *instruction, *arch, *expected, *unexpected;
} atomics[] = {
    {ADD("syncscope(\"device\") monotonic"), "sm_86", "atom\\.global\\.add", "fence|\\.sys"},
    {ADD("monotonic"), "sm_86", "atom\\.sys\\.global\\.add", "fence"},
    {ADD("monotonic"), "sm_50", "atom\\.global\\.add", "membar"},
    {ADD("syncscope(\"workgroup\") acquire"), "sm_86", "(?s)atom.*fence\\.acq_rel\\.cta",
     "(?s)fence.*atom"},
    {ADD("syncscope(\"device\") release"), "sm_86", "(?s)fence\\.acq_rel\\.gpu.*atom",
     "(?s)atom.*fence"},
    {ADD("seq_cst"), "sm_86", "(?s)fence\\.sc\\.sys.*atom\\.sys.*fence\\.acq_rel\\.sys", "cas"},
    {"atomicrmw umax ptr %p, i32 %v monotonic", "sm_61", "atom\\.sys\\.global\\.max\\.u32", "cas"},
    {"atomicrmw fadd ptr %p, double 1.0 monotonic", "sm_86", "atom\\.sys\\.global\\.add\\.f64",
     "cas"},
    {"load atomic i32, ptr %p syncscope(\"device\") acquire, align 4", "sm_86",
     "ld\\.acquire\\.gpu", "fence"},
    {"load atomic i32, ptr %p syncscope(\"device\") acquire, align 4", "sm_61",
     "(?s)ld\\.volatile.*membar\\.gl", "membar\\.sys"},
    {"cmpxchg ptr %p, i32 0, i32 %v acq_rel acquire", "sm_61",
     "(?s)membar\\.sys.*atom\\.sys.*membar\\.sys", "membar\\.gl"},
    {ADD("syncscope(\"workgroup\") acq_rel"), "gfx90a", "global_atomic_add", "buffer_"},
    {ADD("syncscope(\"device\") acq_rel"), "gfx90a", "(?s)global_atomic_add.*buffer_wbinvl1",
     "buffer_wbl2"},
    {ADD("acq_rel"), "gfx90a", "(?s)buffer_wbl2.*global_atomic_add.*buffer_invl2", "cmpswap"},
    /* The native instruction goes wrong on memory that the host shares. */
    {"atomicrmw fadd ptr %p, float 1.0 syncscope(\"device\") monotonic", "gfx90a", "cmpswap",
     "atomic_add_f32"},
    {"atomicrmw fadd ptr %p, float 1.0 syncscope(\"device\") monotonic", "gfx942", "atomic_add_f32",
     "cmpswap"},
};

START_TEST(atomic_has_its_scope_and_order)
{
    const kiln_prepared *module = IR(test_format(
        "define void @k(ptr %%p, i32 %%v) {\n%%old = %s\nret void\n}", atomics[_i].instruction));
    const char *text = assembly(module, atomics[_i].arch, ANY_LAUNCH);
    ASSERT_MATCHES(text, atomics[_i].expected);
    ASSERT_LACKS(text, test_format("(?s)\t(?=[^.])[^\n]*?(%s)", atomics[_i].unexpected));
}
END_TEST

TEST_SUITE(memory)
{
    tcase_add_test(tests, pointers_from_structs_memory_and_integers_are_global);
    tcase_add_loop_test(tests, pointer_stays_generic_when_a_local_or_private_address_escapes, 0, 2);
    tcase_add_test(tests, struct_argument_and_table_are_read_in_place);
    tcase_add_test(tests, restrict_allows_cached_loads);
    tcase_add_test(tests, large_copies_and_fills_move_words);
    tcase_add_test(tests, memory_keeps_the_layout_of_the_host);
    tcase_add_test(tests, local_memory_sized_at_launch_follows_the_static_part);
    tcase_add_loop_test(tests, atomic_has_its_scope_and_order, 0, G_N_ELEMENTS(atomics));
}
