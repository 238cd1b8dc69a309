/* What no device can run is refused at registration, with a message that says why and where. */
#include "tests/dialect/fixture.h"

#define KERNEL(body) "define void @k(ptr %p, i64 %n) {\n" body "\nret void\n}\n"

typedef struct {
    kiln_language language;
    const char *code;
    const char *parts[3];
} refusal;

static const refusal refusals[] = {
    {KILN_LANGUAGE_IR, KERNEL("  frob i32 1"), {"test:2:3: error", "frob"}},
    {KILN_LANGUAGE_IR,
     KERNEL("%a = add i64 %b, 1\n%b = add i64 %n, 1"),
     {"not valid IR", "dominate"}},
    {KILN_LANGUAGE_IR, "!0 = !{!\"clang version 14.0.6\"}\nfrob", {"Another version", "bitcode"}},
    {KILN_LANGUAGE_IR, "__kernel void k() {}", {"looks like source"}},
    {KILN_LANGUAGE_IR,
     "target triple = \"i686-pc-linux\"\n" KERNEL(""),
     {"'i686-pc-linux'", "64-bit"}},
    {KILN_LANGUAGE_IR, "target triple = \"spir\"\n" KERNEL(""), {"'spir'", "spir64"}},
    {KILN_LANGUAGE_IR, "target datalayout = \"E-p:32:32\"\n" KERNEL(""), {"E-p:32:32"}},
    {KILN_LANGUAGE_IR, "define i32 @f() {\nret i32 0\n}", {"defines no kernel"}},
    {KILN_LANGUAGE_IR, "define i32 @f() \"kiln-kernel\" {\nret i32 0\n}", {"'f'", "return void"}},
    {KILN_LANGUAGE_IR, "define void @k(...) {\nret void\n}", {"'k' is variadic"}},
    {KILN_LANGUAGE_IR, "define void @k(ptr addrspace(1) %p) {\nret void\n}", {"address space 1"}},
    {KILN_LANGUAGE_IR, "define void @k([2000000 x i8] %a) {\nret void\n}", {"bytes of arguments"}},
    {KILN_LANGUAGE_IR, KERNEL("call void @llvm.x86.sse2.pause()"), {"llvm.x86.sse2.pause"}},
    {KILN_LANGUAGE_IR, KERNEL("call void %p()"), {"function pointer"}},
    {KILN_LANGUAGE_IR,
     "declare i32 @kiln_global_id(i32)\n" KERNEL("call i32 @kiln_global_id(i32 0)"),
     {"as i32 (i32)", "i64 (i32)"}},
    {KILN_LANGUAGE_IR,
     "define internal void @f(i8 %a) {\nret void\n}\n" KERNEL("call void @f()"),
     {"'f'", "wrong type"}},
    {KILN_LANGUAGE_IR,
     "@x = addrspace(3) global i32 1\n" KERNEL("store i32 0, ptr addrspace(3) @x"),
     {"'x' has an initialiser"}},
    {KILN_LANGUAGE_IR,
     "declare void @f()\ndefine void @k() personality ptr @f {\n"
     "invoke void @f() to label %a unwind label %b\n"
     "a:\nret void\nb:\nlandingpad i32 cleanup\nret void\n}",
     {"exceptions"}},
    {KILN_LANGUAGE_C, "\nvoid k(void) { nonsense; }", {"test:2:16: error", "nonsense"}},
    {KILN_LANGUAGE_C,
     "int gets(const char *);\nstatic void say(void) { gets(\"\"); }\nvoid k(void) { say(); }",
     {"kernel 'k' calls undefined function 'gets'", "in 'say' at test:2:25",
      "called from 'k' at test:3:16"}},
    {KILN_LANGUAGE_C, "extern const int x; void k(int *p) { *p = x; }", {"'x'", "undefined"}},
    {KILN_LANGUAGE_C,
     "int x; int *const t[] = {0, &x}; void k(int *p) { *p = *t[*p]; }",
     {"mutable variable 'x'"}},
    {KILN_LANGUAGE_C,
     "int g(int); int f(int n) { return g(n); } int g(int n) { return f(n); } void k(int *p) { *p "
     "= f(1); }",
     {"'f' by recursion", "in 'g'"}},
    {KILN_LANGUAGE_C,
     "static void f(void *g) { ((void (*)(void *))g)(g); } void k(void) { f(f); }",
     {"kernel 'k'", "recursion"}},
    {KILN_LANGUAGE_C, "void k(void) { __asm__(\"nop\"); }", {"inline assembly"}},
    {KILN_LANGUAGE_C,
     "static void f(int n, ...) {} void k(void) { f(1, 2); }",
     {"variadic function 'f'"}},
    {KILN_LANGUAGE_C, "void k(double *p) { *p = *p * 1.1L; }", {"long double"}},
    {KILN_LANGUAGE_C,
     "void k(int *p) { int a[*p]; a[0] = 1; *p = a[p[1]]; }",
     {"only at run time"}},
    {KILN_LANGUAGE_C,
     "void k(int *p) { void *t[] = {&&a, &&b}; goto *t[*p]; a: *p = 1; b:; }",
     {"kernel 'k'", "label"}},
    {KILN_LANGUAGE_C,
     "int fesetround(int);\nvoid k(float *p) { fesetround(0); *p += 1; }",
     {"fesetround"}},
    {KILN_LANGUAGE_OPENCL_C, "void f(void) {}", {"no kernel", "__kernel"}},
    {KILN_LANGUAGE_OPENCL_C,
     "void f(void); kernel void k(void) {\n  f();\n}",
     {"undefined function 'f'", "in 'k' at test:2:3"}},
    {KILN_LANGUAGE_C,
     "int printf(const char *, ...); void k(int *p) { printf(\"%n\", p); }",
     {"kernel 'k' calls printf with %n"}},
    {KILN_LANGUAGE_C,
     "int printf(const char *, ...); void k(char *p) { printf(p, p); }",
     {"a format that is not constant"}},
    {KILN_LANGUAGE_OPENCL_C, "kernel void k(read_only image2d_t image) {}", {"an image"}},
};

START_TEST(refusal_names_its_cause)
{
    const refusal *row = &refusals[_i];
    const char *message =
        refusal_of(row->code, strlen(row->code),
                   KILN_DESC(kiln_module_desc, .name = "test", .language = row->language));
    for (size_t i = 0; i < G_N_ELEMENTS(row->parts) && row->parts[i]; i++)
        ASSERT_CONTAINS(message, row->parts[i]);
}
END_TEST

static const char *refusal_of_calls(int depth, int calls)
{
    g_autoptr(GString) code = g_string_new(KERNEL("call void @f0()"));
    for (int level = 0; level <= depth; level++) {
        g_string_append_printf(code, "define internal void @f%d() {\n", level);
        for (int i = 0; level < depth && i < calls; i++)
            g_string_append_printf(code, "call void @f%d()\n", level + 1);
        g_string_append(code, "ret void\n}\n");
    }
    return refusal_of(code->str, code->len, IR);
}

START_TEST(call_trees_are_bounded)
{
    ASSERT_CONTAINS(refusal_of_calls(100, 2), "more than 500000 instructions");
    ASSERT_CONTAINS(refusal_of_calls(5000, 1), "more than 256 deep");
}
END_TEST

TEST_SUITE(refusals)
{
    ADD_TABLE_TEST(tests, refusal_names_its_cause, refusals);
    tcase_add_test(tests, call_trees_are_bounded);
}
