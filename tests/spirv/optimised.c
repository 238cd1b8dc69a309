/* IR that another front end has already optimised for the host, or left with debug information. */
#include "tests/spirv/fixture.h"

static const char *const flags[][2] = {{"-O0", "-g"}, {"-O3", "-march=x86-64-v3"}};

START_TEST(optimised_c_matches_the_host)
{
    use_runtime(_i % RUNTIME_COUNT);
    const char *const *chosen = flags[_i];
    test_result clang =
        TEST_RUN_OK(test_llvm_tool("clang"), chosen[0], chosen[1], "-S", "-emit-llvm",
                    test_source_path("tests/spirv/kernels/idioms.c"), "-o", "-");
    const char *parts[] = {
        "vectorised_loops", "sums_of_powers", "wide_arithmetic",       "small_structs",
        "tables",           "block_moves",    "linked_private_memory", "partly_cleared_arrays"};
    assert_same_as_host(clang.out, &(GPtrArray){(void **)parts, G_N_ELEMENTS(parts)});
}
END_TEST

START_TEST(constants_of_odd_widths_match_the_host)
{
    use_runtime(_i);
    program *p = program_new();
    g_string_prepend(p->ir, "@bits = internal constant [4 x i1] [i1 1, i1 0, i1 0, i1 1], align 8\n"
                            "@fives = internal constant [4 x i5] [i5 3, i5 -1, i5 9, i5 0]\n");
    const char *index = emit(p, "and i64 %s, 3", input(p, "i64", 0));
    output(p, "i1",
           emit(p, "load i1, ptr %s", emit(p, "getelementptr i1, ptr @bits, i64 %s", index)));
    output(p, "i5",
           emit(p, "load i5, ptr %s", emit(p, "getelementptr i5, ptr @fives, i64 %s", index)));
    const char *low = "trunc (i64 ptrtoint (ptr @bits to i64) to i24)";
    const char *sum = emit(p, "add i24 %s, %s", input(p, "i24", 1), low);
    output(p, "i24", emit(p, "urem i24 %s, 8", sum));
    const char *field = "getelementptr ({i8, i128}, ptr null, i64 1, i32 1)";
    output(p, "i64",
           emit(p, "ptrtoint ptr %s to i64",
                emit(p, "getelementptr i8, ptr %s, i64 %s", field, index)));
    program_check(p);
}
END_TEST

START_TEST(unaligned_values_match_the_host)
{
    use_runtime(_i);
    program *p = program_new();
    const char *types[] = {"i16", "i24", "i64", "i128", "half", "float", "double"};
    const char *room = emit(p, "alloca [32 x i8], align 8");
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        for (unsigned offset = 1; offset <= 4; offset *= 2) {
            const char *from = emit(p, "getelementptr i8, ptr %%in, i64 %u", offset);
            const char *value = emit(p, "load %s, ptr %s, align %u", types[i], from, offset);
            const char *to = emit(p, "getelementptr i8, ptr %s, i64 %u", room, offset);
            g_string_append_printf(p->ir, "  store volatile %s %s, ptr %s, align %u\n", types[i],
                                   value, to, offset);
            output(p, types[i], emit(p, "load volatile %s, ptr %s, align 1", types[i], to));
        }
    }
    program_check(p);
}
END_TEST

TEST_SUITE(optimised)
{
    tcase_add_loop_test(tests, unaligned_values_match_the_host, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, constants_of_odd_widths_match_the_host, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, optimised_c_matches_the_host, 0, G_N_ELEMENTS(flags));
}
