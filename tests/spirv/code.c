/* The SPIR-V that kiln-jit writes, with no device. */
#include "tests/spirv/fixture.h"

#include <glob.h>
#include <string.h>

static test_result jit(const char *option, const char *source, const char *output)
{
    return TEST_RUN(test_build_path("bin/kiln-jit"), "--arch", "spirv64", source, "-o", output,
                    option);
}

static const char *text_of(const char *name, const char *source)
{
    const char *output = test_scratch_path("out.txt");
    test_result result = jit("-S", test_write_file(name, source), output);
    ck_assert_msg(result.status == 0, "%s", result.err);
    return test_read_file(output, NULL);
}

static const char *const sources[] = {"bench/workload/*.cl", "tests/conformance/kernels/*.c",
                                      "tests/contract/saxpy.c", "tests/contract/diamond.c"};

START_TEST(every_kernel_passes_spirv_val)
{
    glob_t found;
    ck_assert_int_eq(glob(test_source_path(sources[_i]), 0, NULL, &found), 0);
    const char *output = test_scratch_path("out.spv");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        /* These two are halves of one program. */
        if (g_regex_match_simple("/(linked|external)\\.c$", found.gl_pathv[i], 0, 0))
            continue;
        test_result result = jit(NULL, found.gl_pathv[i], output);
        ck_assert_msg(result.status == 0, "%s", result.err);
        TEST_RUN_OK("spirv-val", "--target-env", "spv1.4", output);
    }
    globfree(&found);
}
END_TEST

/* Without that PoCL shares it between groups, which shows only when two happen to run at once. */
START_TEST(a_local_variable_is_named_after_its_kernel)
{
    const char *text = text_of("swap.c", "#include <kiln.h>\n"
                                         "static int *scratch(void) {\n"
                                         "    KILN_LOCAL int tile[2][8];\n"
                                         "    return tile[1];\n"
                                         "}\n"
                                         "KILN_KERNEL void swap(int *x) {\n"
                                         "    scratch()[kiln_local_id(0)] = *x;\n"
                                         "    kiln_barrier();\n"
                                         "    *x = scratch()[0];\n"
                                         "}\n");
    ASSERT_CONTAINS(text, "\"swap.local\"");
}
END_TEST

START_TEST(a_plain_kernel_needs_nothing_optional)
{
    const char *text = text_of("plain.c", "#include <kiln.h>\n"
                                          "struct view { float *data; int stride; };\n"
                                          "KILN_KERNEL void plain(struct view *v, _Float16 *h) {\n"
                                          "    static const float table[] = {1, 5, 2, 8};\n"
                                          "    KILN_LOCAL float tile[4];\n"
                                          "    tile[kiln_local_id(0)] = table[v->stride] + *h;\n"
                                          "    kiln_barrier();\n"
                                          "    kiln_atomic_add(v->data, tile[v->stride]);\n"
                                          "}\n");
    const char *present[] = {"OpEntryPoint Kernel %plain \"plain\"", "ContractionOff",
                             "UniformConstant", "OpControlBarrier", "OpAtomicCompareExchange"};
    const char *absent[] = {"Float64", "Float16", "Int64Atomics", "Generic", "OpExtension"};
    for (size_t i = 0; i < G_N_ELEMENTS(present); i++)
        ASSERT_CONTAINS(text, present[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        ck_assert_msg(!strstr(text, absent[i]), "the code uses %s", absent[i]);
}
END_TEST

/* Scope, then semantics: the order's bit with those of local (256) and global (512) memory. */
static const struct {
    const char *instruction, *expected;
} orders[] = {
    {"store atomic i32 7, ptr %p syncscope(\"device\") release, align 4",
     "OpAtomicStore .* %uint_1 %uint_772 "},
    {"load atomic i32, ptr %p syncscope(\"workgroup\") acquire, align 4",
     "OpAtomicLoad .* %uint_2 %uint_770\n"},
    {"atomicrmw add ptr %p, i64 7 syncscope(\"device\") seq_cst", "OpCapability Int64Atomics"},
    {"atomicrmw umin ptr addrspace(3) %l, i32 7 acq_rel", "OpAtomicUMin .* %uint_2 %uint_776 "},
    {"fence syncscope(\"device\") seq_cst", "OpMemoryBarrier %uint_1 %uint_784"},
    {"call void @kiln_barrier()", "OpControlBarrier %uint_2 %uint_2 %uint_784"},
};

static const char *kernel_with(const char *instructions)
{
    return test_format("@big = internal addrspace(3) global [2000000 x i8] undef\n"
                       "declare void @kiln_barrier()\n"
                       "define void @subject(ptr %%p, ptr addrspace(3) %%l, i32 %%n) {\n"
                       "  %s\n"
                       "  ret void\n"
                       "}\n",
                       instructions);
}

START_TEST(atomics_state_their_scope_and_order)
{
    const char *text = text_of("atomic.ll", kernel_with(orders[_i].instruction));
    ck_assert_msg(g_regex_match_simple(orders[_i].expected, text, 0, 0), "%.3000s", text);
}
END_TEST

/* A CPU would run it either way. */
START_TEST(every_access_is_aligned_to_its_size)
{
    const char *text =
        text_of("packed.ll", kernel_with("%x = load double, ptr %p, align 4\n"
                                         "store double %x, ptr addrspace(3) %l, align 2"));
    ASSERT_CONTAINS(text, "OpLoad %uint ");
    ck_assert_msg(!strstr(text, "OpLoad %double") && !strstr(text, "OpLoad %ulong"), "%.3000s",
                  text);
    ck_assert_msg(g_regex_match_simple("(OpStore .* Aligned 2\n(.*\n)*?.*){4}", text, 0, 0),
                  "%.3000s", text);
}
END_TEST

static const struct {
    const char *instructions, *cause;
} refusals[] = {
    {"store volatile i8 1, ptr addrspace(3) @big", "2000000 bytes of local memory"},
    {"%huge = alloca [1099511627776 x i32]\n %i = load i64, ptr %p\n"
     "%at = getelementptr i32, ptr %huge, i64 %i\n store volatile i32 1, ptr %at",
     "4398046511104 bytes of private memory"},
    {"atomicrmw add ptr %p, i128 1 monotonic", "limited to 64 bits"},
    {"%x = load i5000, ptr %p\n %y = add i5000 %x, 1\n store i5000 %y, ptr %p", "limit is 4096"},
};

START_TEST(the_impossible_is_refused_by_name)
{
    const char *source = test_write_file("bad.ll", kernel_with(refusals[_i].instructions));
    test_result result = jit(NULL, source, test_scratch_path("out.spv"));
    ck_assert_int_ne(result.status, 0);
    ASSERT_CONTAINS(result.err, "kernel 'subject' for spirv64");
    ASSERT_CONTAINS(result.err, refusals[_i].cause);
}
END_TEST

TEST_SUITE(code)
{
    tcase_add_loop_test(tests, every_kernel_passes_spirv_val, 0, G_N_ELEMENTS(sources));
    tcase_add_test(tests, a_local_variable_is_named_after_its_kernel);
    tcase_add_test(tests, a_plain_kernel_needs_nothing_optional);
    tcase_add_loop_test(tests, atomics_state_their_scope_and_order, 0, G_N_ELEMENTS(orders));
    tcase_add_test(tests, every_access_is_aligned_to_its_size);
    tcase_add_loop_test(tests, the_impossible_is_refused_by_name, 0, G_N_ELEMENTS(refusals));
}
