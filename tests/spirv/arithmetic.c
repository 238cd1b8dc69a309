/* Every operation, on the types that SPIR-V lacks, gives on an OpenCL device what it gives on the
 * host. Where a test has a list, the runtimes take turns. */
#include "tests/spirv/fixture.h"

#define EACH_WORD(word, ...) \
    for (const char *const *word = (const char *const[]){__VA_ARGS__, NULL}; *(word); (word)++)

static void output_call(program *p, const char *t, const char *name, const char *x, const char *y)
{
    output(p, t, emit(p, "call %s @llvm.%s(%s %s, %s %s)", t, name, t, x, t, y));
}

static void add_divisions(program *p, const char *t, const char *x, const char *y)
{
    const char *zero = emit(p, "icmp eq %s %s, 0", t, y);
    const char *divisor = emit(p, "select i1 %s, %s 1, %s %s", zero, t, t, y);
    EACH_WORD (op, "udiv", "urem")
        output(p, t, emit(p, "%s %s %s, %s", *op, t, x, divisor));
    const char *minus_one = emit(p, "icmp eq %s %s, -1", t, y);
    divisor = emit(p, "select i1 %s, %s 2, %s %s", minus_one, t, t, divisor);
    EACH_WORD (op, "sdiv", "srem")
        output(p, t, emit(p, "%s %s %s, %s", *op, t, x, divisor));
}

static void add_instructions(program *p, unsigned bits)
{
    const char *t = test_format("i%u", bits);
    const char *x = emit(p, "trunc i256 %s to %s", input(p, "i256", 0), t);
    const char *y = emit(p, "trunc i256 %s to %s", input(p, "i256", 1), t);
    const char *by = bits == 1 ? "0"
                               : emit(p, "trunc i256 %s to %s",
                                      emit(p, "zext i16 %s to i256",
                                           emit(p, "urem i16 %s, %u", input(p, "i16", 2), bits)),
                                      t);
    EACH_WORD (op, "add", "sub", "mul", "and", "or", "xor")
        output(p, t, emit(p, "%s %s %s, %s", *op, t, x, y));
    EACH_WORD (op, "shl", "lshr", "ashr")
        output(p, t, emit(p, "%s %s %s, %s", *op, t, x, by));
    EACH_WORD (op, "eq", "ne", "ult", "uge", "slt", "sge", "sgt")
        output(p, "i1", emit(p, "icmp %s %s %s, %s", *op, t, x, y));
    EACH_WORD (op, "zext", "sext")
        output(p, "i256", emit(p, "%s %s %s to i256", *op, t, x));
    EACH_WORD (op, "uitofp", "sitofp")
        EACH_WORD (real, "double", bits > 128 ? NULL : "float") /* The host misses the overflow. */
            output(p, *real, emit(p, "%s %s %s to %s", *op, t, x, *real));
    if (bits > 1)
        add_divisions(p, t, x, y);

    EACH_WORD (name, "smin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat")
        output_call(p, t, *name, x, y);
    EACH_WORD (name, "abs", "ctlz", "cttz")
        output(p, t, emit(p, "call %s @llvm.%s(%s %s, i1 false)", t, *name, t, x));
    EACH_WORD (name, "ctpop", "bitreverse", bits % 16 ? NULL : "bswap")
        output(p, t, emit(p, "call %s @llvm.%s(%s %s)", t, *name, t, x));
    EACH_WORD (name, bits > 128 ? NULL : "fshl", "fshr") /* The host cannot, beyond that. */
        output(p, t, emit(p, "call %s @llvm.%s(%s %s, %s %s, %s %s)", t, *name, t, x, t, y, t, by));
    EACH_WORD (name, "scmp", "ucmp")
        output(p, "i8", emit(p, "call i8 @llvm.%s(%s %s, %s %s)", *name, t, x, t, y));
    EACH_WORD (name, "sadd", "uadd", "ssub", "usub", "smul", "umul") {
        const char *pair =
            emit(p, "call {%s, i1} @llvm.%s.with.overflow(%s %s, %s %s)", t, *name, t, x, t, y);
        const char *call = p->last;
        const char *flag = emit(p, "extractvalue {%s, i1} %s, 1", t, pair);
        p->last = call;
        output(p, "i1", flag);
    }
}

static const unsigned widths[][5] = {{1, 3, 8, 16, 24}, {65, 128}, {32, 33, 64}, {200}};

START_TEST(integers_of_any_width_match_the_host)
{
    use_runtime(_i % RUNTIME_COUNT);
    program *p = program_new();
    const unsigned *group = widths[_i];
    for (size_t i = 0; i < G_N_ELEMENTS(*widths) && group[i]; i++)
        add_instructions(p, group[i]);
    program_check(p);
}
END_TEST

static void add_real_operations(program *p, const char *t)
{
    const char *x = input(p, t, 0);
    const char *y = input(p, t, 1);
    EACH_WORD (op, "fadd", "fsub", "fmul", "fdiv")
        output(p, t, emit(p, "%s %s %s, %s", *op, t, x, y));
    output(p, t, emit(p, "fneg %s %s", t, x));
    EACH_WORD (op, "oeq", "one", "ord", "olt", "oge", "ueq", "une", "uno", "ult", "uge")
        output(p, "i1", emit(p, "fcmp %s %s %s, %s", *op, t, x, y));
    EACH_WORD (name, "minimum", "maximum", "copysign")
        output_call(p, t, *name, x, y);
    EACH_WORD (name, "sqrt", "fabs", "floor", "ceil", "trunc", "rint", "round")
        output(p, t, emit(p, "call %s @llvm.%s(%s %s)", t, *name, t, x));
    for (unsigned class = 0; class < 10; class++)
        output(p, "i1", emit(p, "call i1 @llvm.is.fpclass(%s %s, i32 %u)", t, x, 1U << class));
    EACH_WORD (name, "fptosi", "fptoui")
        EACH_WORD (to, "i8", "i24", "i32", "i64", "i128")
            output(p, *to, emit(p, "call %s @llvm.%s.sat(%s %s)", *to, *name, t, x));
}

START_TEST(floating_point_matches_the_host)
{
    use_runtime(_i);
    program *p = program_new();
    EACH_WORD (t, "half", "float", "double")
        add_real_operations(p, *t);
    EACH_WORD (t, "float", "double") {
        output(p, "half", emit(p, "fptrunc %s %s to half", *t, input(p, *t, 0)));
        output(p, *t, emit(p, "fpext half %s to %s", input(p, "half", 0), *t));
    }
    output(p, "half", emit(p, "sitofp i32 %s to half", input(p, "i32", 0)));
    program_check(p);
}
END_TEST

/* The host has no fma here, so a device that fused the two would differ. */
START_TEST(products_and_sums_are_fused_only_on_request)
{
    use_runtime(_i);
    program *p = program_new();
    EACH_WORD (t, "float", "double") {
        const char *x = input(p, *t, 0);
        const char *product = emit(p, "fmul %s %s, %s", *t, x, x);
        output(p, *t, emit(p, "fsub %s %s, %s", *t, product, input(p, *t, 1)));
        const char *y = input(p, *t, 2);
        const char *square = emit(p, "fneg %s %s", *t, emit(p, "fmul %s %s, %s", *t, y, y));
        output(p, *t,
               emit(p, "call %s @llvm.fma(%s %s, %s %s, %s %s)", *t, *t, y, *t, y, *t, square));
    }
    program_check(p);
}
END_TEST

static void add_vector_operations(program *p, unsigned lanes, unsigned bits)
{
    const char *lane = test_format("i%u", bits);
    const char *t = test_format("<%u x %s>", lanes, lane);
    const char *mask = test_format("<%u x i1>", lanes);
    const char *x = input(p, t, 0);
    const char *y = input(p, t, 1);
    output(p, t, emit(p, "mul %s %s, %s", t, x, y));
    output_call(p, t, "sadd.sat", x, y);
    const char *less = emit(p, "icmp slt %s %s, %s", t, x, y);
    output(p, t, emit(p, "select %s %s, %s %s, %s %s", mask, less, t, x, t, y));
    output(p, test_format("i%u", lanes), emit(p, "bitcast %s %s to i%u", mask, less, lanes));
    const char *bytes = test_format("<%u x i8>", lanes * bits / 8);
    output(p, bytes, emit(p, "bitcast %s %s to %s", t, emit(p, "add %s %s, %s", t, x, y), bytes));
    const char *index = emit(p, "urem i32 %s, %u", input(p, "i32", 2), lanes);
    const char *picked = emit(p, "extractelement %s %s, i32 %s", t, x, index);
    output(p, t, emit(p, "insertelement %s %s, %s %s, i32 %s", t, y, lane, picked, index));
    EACH_WORD (name, "add", "xor", "smax", "umin")
        output(p, lane, emit(p, "call %s @llvm.vector.reduce.%s(%s %s)", lane, *name, t, x));
    if (bits % 16 == 0)
        output(p, t,
               emit(p, "call %s @llvm.masked.load(ptr align 1 %%in, %s %s, %s %s)", t, mask, less,
                    t, y));
}

START_TEST(vectors_of_any_length_match_the_host)
{
    use_runtime(_i);
    program *p = program_new();
    add_vector_operations(p, 1, 64);
    add_vector_operations(p, 5, 16);
    add_vector_operations(p, 8, 3);
    add_vector_operations(p, 3, 128);
    const char *t = "<32 x float>";
    const char *x = input(p, t, 0);
    output(p, t, emit(p, "fmul %s %s, %s", t, x, input(p, t, 1)));
    output(p, "float", emit(p, "call float @llvm.vector.reduce.fadd(float 1.0, %s %s)", t, x));
    output(p, "<3 x float>",
           emit(p, "shufflevector %s %s, %s poison, <3 x i32> <i32 31, i32 0, i32 7>", t, x, t));
    output(p, "<16 x i1>", emit(p, "xor <16 x i1> %s, splat (i1 1)", input(p, "<16 x i1>", 0)));
    program_check(p);
}
END_TEST

/* Works on one value amid others in the output, which must stay as they are. */
static void add_atomic(program *p, const char *t, const char *op)
{
    const char *slot = emit(p, "getelementptr i8, ptr %%out, i64 %u", p->labels->len * SLOT_BYTES);
    output(p, "i256",
           emit(p, "xor i256 %s, 0 ; after atomic %s on %s", input(p, "i256", 0), op, t));
    const char *at = emit(p, "getelementptr %s, ptr %s, i64 1", t, slot);
    const char *y = input(p, t, 1);
    if (g_str_equal(op, "store")) {
        const char *align = t[1] == '8' ? "1" : t[1] == '1' ? "2" : t[1] == '3' ? "4" : "8";
        g_string_append_printf(p->ir, "  store atomic %s %s, ptr %s release, align %s\n", t, y, at,
                               align);
        output(p, t, emit(p, "load atomic %s, ptr %s acquire, align %s", t, at, align));
    } else if (g_str_equal(op, "cmpxchg")) {
        const char *guess = emit(p, "or %s %s, 1", t, emit(p, "load %s, ptr %s", t, at));
        const char *pair =
            emit(p, "cmpxchg ptr %s, %s %s, %s %s release acquire", at, t, guess, t, y);
        output(p, "i1", emit(p, "extractvalue {%s, i1} %s, 1", t, pair));
    } else {
        output(p, t, emit(p, "atomicrmw %s ptr %s, %s %s seq_cst", op, at, t, y));
    }
}

START_TEST(atomics_of_any_size_match_the_host)
{
    use_runtime(_i);
    program *p = program_new();
    EACH_WORD (t, "i8", "i16", "i32", "i64")
        EACH_WORD (op, "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax",
                   "umin", "uinc_wrap", "usub_sat", "store", "cmpxchg")
            add_atomic(p, *t, *op);
    g_string_append(p->ir, "  fence acq_rel\n  fence syncscope(\"device\") seq_cst\n");
    EACH_WORD (t, "float", "double")
        add_atomic(p, *t, "xchg");
    program_check(p);
}
END_TEST

TEST_SUITE(arithmetic)
{
    tcase_add_loop_test(tests, integers_of_any_width_match_the_host, 0, G_N_ELEMENTS(widths));
    tcase_add_loop_test(tests, floating_point_matches_the_host, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, products_and_sums_are_fused_only_on_request, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, vectors_of_any_length_match_the_host, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, atomics_of_any_size_match_the_host, 0, RUNTIME_COUNT);
}
