/* IR that another front end has already optimised for the host, or left with debug information. */
#include "tests/spirv/fixture.h"

static const char *const flags[][2] = {{"-O0", "-g"}, {"-O3", "-march=x86-64-v3"}};

START_TEST(optimised_c_matches_the_host)
{
    use_runtime(_i % RUNTIME_COUNT);
    const char *const *chosen = flags[_i / RUNTIME_COUNT];
    test_result clang =
        TEST_RUN_OK(test_llvm_tool("clang"), chosen[0], chosen[1], "-S", "-emit-llvm",
                    test_source_path("tests/spirv/kernels/idioms.c"), "-o", "-");
    const char *parts[] = {"vectorised_loops",     "sums_of_powers", "wide_arithmetic",
                           "small_structs",        "tables",         "block_moves",
                           "linked_private_memory"};
    assert_same_as_host(clang.out, &(GPtrArray){(void **)parts, G_N_ELEMENTS(parts)});
}
END_TEST

TEST_SUITE(optimised)
{
    tcase_add_loop_test(tests, optimised_c_matches_the_host, 0,
                        G_N_ELEMENTS(flags) * RUNTIME_COUNT);
}
