/* What a target cannot do is refused by name, and what just fits is not. */
#include "tests/targets/compile.h"

#define LOCAL                                                                 \
    "kernel void hungry(global char *x) { local char m[%u]; m[x[0]] = x[1]; " \
    "barrier(CLK_LOCAL_MEM_FENCE); x[2] = m[x[3]]; }"
#define PRIVATE "kernel void hungry(global int *x) { char m[%u]; m[x[0]] = x[1]; x[2] = m[x[3]]; }"
#define ARGUMENTS                                                                               \
    "typedef struct { char c[%u - 8]; } big; kernel void hungry(global char *x, big b) { *x = " \
    "b.c[*x]; }"
#define GROUP "__attribute__((reqd_work_group_size(%u, 1, 1))) kernel void hungry(void) {}"
#define DEPTH "__attribute__((reqd_work_group_size(1, 1, %u))) kernel void hungry(void) {}"

static const struct {
    const char *source, *arch, *subject;
    unsigned limit;
} limits[] = {
    {LOCAL, "sm_86", "local memory", 49152},
    {LOCAL, "gfx908", "local memory", 65536},
    {LOCAL, "gfx950", "local memory", 163840},
    {PRIVATE, "sm_86", "private memory", 524288},
    {PRIVATE, "gfx908", "private memory", 130048},
    {PRIVATE, "gfx1100", "private memory", 130048},
    {ARGUMENTS, "sm_86", "arguments", 3976},
    {ARGUMENTS, "gfx908", "arguments", 3976},
    {GROUP, "sm_86", "local size", 1024},
    {GROUP, "gfx908", "local size", 1024},
    {DEPTH, "sm_86", "local size", 64},
};

START_TEST(limit_is_reachable_and_named_when_passed)
{
    const char *arch = limits[_i].arch;
    unsigned limit = limits[_i].limit;
    inspect(compile(OPENCL(test_format(limits[_i].source, limit)), arch, ANY_LAUNCH), arch);

    const char *message =
        refusal(OPENCL(test_format(limits[_i].source, limit + 1)), arch, ANY_LAUNCH);
    ASSERT_CONTAINS(message, test_format("kernel 'hungry' for %s", arch));
    ASSERT_CONTAINS(message, limits[_i].subject);
    ASSERT_MATCHES(message, test_format("\\b%u\\b.*\\b%u\\b", limit + 1, limit));
}
END_TEST

static const struct {
    const char *body, *reason;
} impossible[] = {
    {"atomicrmw add ptr %p, i128 1 monotonic", "atomic access to 16 bytes"},
    {"atomicrmw add ptr %p, i64 1 monotonic, align 4", "aligned to 4"},
};

START_TEST(impossible_instruction_is_named)
{
    const char *arch = _i % 2 ? "sm_86" : "gfx908";
    const kiln_prepared *module = IR(test_format(
        "define void @odd(ptr %%p, i64 %%n) {\n%s\nret void\n}", impossible[_i / 2].body));
    const char *message = refusal(module, arch, ANY_LAUNCH);
    ASSERT_CONTAINS(message, test_format("kernel 'odd' for %s", arch));
    ASSERT_CONTAINS(message, impossible[_i / 2].reason);
}
END_TEST

START_TEST(tables_in_a_cycle_are_refused_for_ptx_alone)
{
    const kiln_prepared *module =
        prepare(KILN_LANGUAGE_C, "#include <kiln.h>\n"
                                 "static const struct node { const struct node *next; int value; }"
                                 "    ring[] = {{&ring[1], 1}, {&ring[2], 2}, {&ring[0], 3}};"
                                 "KILN_KERNEL void walk(int *x) { *x = ring[*x].next->value; }");
    ASSERT_MATCHES(refusal(module, "sm_86", ANY_LAUNCH), "kernel 'walk' for sm_86.*cycle");
    inspect(compile(module, "gfx908", ANY_LAUNCH), "gfx908");
}
END_TEST

START_TEST(variant_that_the_hardware_lacks_is_refused)
{
    const kiln_prepared *module = OPENCL("kernel void k(void) {}");
    ASSERT_CONTAINS(refusal(module, "sm_86", (kiln_variant){.subgroup_size = 64}),
                    "of 32 work-items, not 64");
    ASSERT_CONTAINS(refusal(module, "gfx908", (kiln_variant){.subgroup_size = 32}),
                    "of 64 work-items, not 32");
    ASSERT_CONTAINS(refusal(module, "gfx908", (kiln_variant){.local_size = {64, 32, 1}}),
                    "64 x 32 x 1");
}
END_TEST

TEST_SUITE(limits)
{
    tcase_add_loop_test(tests, limit_is_reachable_and_named_when_passed, 0, G_N_ELEMENTS(limits));
    tcase_add_loop_test(tests, impossible_instruction_is_named, 0, 2 * G_N_ELEMENTS(impossible));
    tcase_add_test(tests, tables_in_a_cycle_are_refused_for_ptx_alone);
    tcase_add_test(tests, variant_that_the_hardware_lacks_is_refused);
}
