/* Random programs, whose blocks jump anywhere and carry values of awkward types and pointers to
 * several kinds of memory. KILN_TEST_SEEDS sets how many there are. */
#include "tests/spirv/fixture.h"

#include <stdlib.h>

enum { BLOCKS = 9, STEPS_PER_BLOCK = 5, FUEL = 30 };

/* The program's variables, which become phis. Each holds an integer of these bits somewhere. */
static const struct variable {
    const char *type;
    unsigned bits;
    const char *path; /* to that integer, in an aggregate */
} variables[] = {
    {"i1", 1, NULL},       {"i5", 5, NULL},
    {"i8", 8, NULL},       {"i24", 24, NULL},
    {"i32", 32, NULL},     {"i64", 64, NULL},
    {"i100", 100, NULL},   {"<3 x i16>", 48, NULL},
    {"<4 x i1>", 4, NULL}, {"{i8, [2 x i40]}", 40, "1, 1"},
};

typedef struct {
    program *p;
    GRand *random;
} generator;

static unsigned below(generator *g, unsigned limit)
{
    return g_rand_int_range(g->random, 0, (int)limit);
}

static const char *resize(generator *g, const char *value, unsigned from, unsigned to)
{
    const char *op = from > to ? "trunc" : below(g, 2) ? "zext" : "sext";
    return from == to ? value : emit(g->p, "%s i%u %s to i%u", op, from, value, to);
}

static const char *read_variable(generator *g, unsigned i, unsigned bits)
{
    const struct variable *v = &variables[i];
    const char *value = emit(g->p, "load %s, ptr %%x%u", v->type, i);
    value = v->path ? emit(g->p, "extractvalue %s %s, %s", v->type, value, v->path)
                    : emit(g->p, "bitcast %s %s to i%u", v->type, value, v->bits);
    return resize(g, value, v->bits, bits);
}

static void write_variable(generator *g, unsigned i, const char *value, unsigned bits)
{
    const struct variable *v = &variables[i];
    value = resize(g, value, bits, v->bits);
    value = v->path ? emit(g->p, "insertvalue %s zeroinitializer, i%u %s, %s", v->type, v->bits,
                           value, v->path)
                    : emit(g->p, "bitcast i%u %s to %s", v->bits, value, v->type);
    g_string_append_printf(g->p->ir, "  store %s %s, ptr %%x%u\n", v->type, value, i);
}

static unsigned any_variable(generator *g)
{
    return below(g, G_N_ELEMENTS(variables));
}

static const char *any_value(generator *g, unsigned bits)
{
    return read_variable(g, any_variable(g), bits);
}

static void add_arithmetic(generator *g)
{
    static const char *const ops[] = {"add", "sub", "mul", "xor"};
    unsigned i = any_variable(g);
    unsigned bits = variables[i].bits;
    const char *x = read_variable(g, i, bits);
    const char *y = emit(g->p, "lshr i%u %s, %u", bits, any_value(g, bits), below(g, bits));
    write_variable(g, i, emit(g->p, "%s i%u %s, %s", ops[below(g, 4)], bits, x, y), bits);
}

/* Somewhere in the first 64 bytes behind one of the two pointer variables. */
static const char *any_address(generator *g)
{
    const char *base = emit(g->p, "load ptr, ptr %%pointer%u", below(g, 2));
    const char *index = emit(g->p, "and i8 %s, 7", any_value(g, 8));
    return emit(g->p, "getelementptr %s, ptr %s, i8 %s", below(g, 2) ? "{i8, i32}" : "float", base,
                index);
}

static void add_memory_access(generator *g)
{
    static const unsigned sizes[] = {8, 16, 24, 32, 64, 96};
    unsigned bits = sizes[below(g, G_N_ELEMENTS(sizes))];
    const char *address = any_address(g);
    switch (below(g, 5)) {
    case 0:
        g_string_append_printf(g->p->ir, "  store i%u %s, ptr %s, align 4\n", bits,
                               any_value(g, bits), address);
        break;
    case 1: {
        const char *from = any_address(g);
        const char *length = below(g, 2) ? "12" : emit(g->p, "and i32 %s, 31", any_value(g, 32));
        g_string_append_printf(
            g->p->ir, "  call void @llvm.memmove(ptr align 4 %s, ptr align 4 %s, i32 %s, i1 0)\n",
            address, from, length);
        break;
    }
    case 2:
        g_string_append_printf(g->p->ir, "  store ptr %s, ptr %%pointer%u\n",
                               below(g, 2) ? "%private" : "%out", below(g, 2));
        break;
    default:
        write_variable(g, any_variable(g), emit(g->p, "load i%u, ptr %s, align 4", bits, address),
                       bits);
    }
}

static void add_jump(generator *g, unsigned block)
{
    GString *ir = g->p->ir;
    const char *fuel = emit(g->p, "sub i32 %s, 1", emit(g->p, "load i32, ptr %%fuel"));
    const char *empty = emit(g->p, "icmp eq i32 %s, 0", fuel);
    g_string_append_printf(ir, "  store i32 %s, ptr %%fuel\n", fuel);
    g_string_append_printf(ir, "  br i1 %s, label %%end, label %%on%u\non%u:\n", empty, block,
                           block);
    unsigned bits = 1 + below(g, 3);
    const char *choice = any_value(g, bits);
    g_string_append_printf(ir, "  switch i%u %s, label %%b%u [", bits, choice,
                           (block + 1) % BLOCKS);
    for (unsigned value = 0; value < bits; value++)
        g_string_append_printf(ir, " i%u %u, label %%b%u", bits, value, below(g, BLOCKS));
    g_string_append(ir, " ]\n");
}

static void add_start(generator *g)
{
    GString *ir = g->p->ir;
    g_string_append(ir, "  %private = alloca [32 x i32]\n"
                        "  %pointer0 = alloca ptr\n"
                        "  %pointer1 = alloca ptr\n"
                        "  %fuel = alloca i32\n"
                        "  call void @llvm.memcpy(ptr %private, ptr %in, i64 128, i1 0)\n"
                        "  store ptr %private, ptr %pointer0\n"
                        "  store ptr %out, ptr %pointer1\n");
    g_string_append_printf(ir, "  store i32 %d, ptr %%fuel\n", FUEL);
    g_ptr_array_add(g->p->labels, "global memory");
    for (unsigned i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_string_append_printf(ir, "  %%x%u = alloca %s\n", i, variables[i].type);
        const char *start = emit(g->p, "lshr i256 %s, %u", input(g->p, "i256", i % INPUT_SLOTS), i);
        write_variable(g, i, start, 256);
    }
    g_string_append(ir, "  br label %b0\n");
}

START_TEST(random_programs_match_the_host)
{
    use_runtime(_i % RUNTIME_COUNT);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    generator g = {program_new(), random};
    add_start(&g);
    for (unsigned block = 0; block < BLOCKS; block++) {
        g_string_append_printf(g.p->ir, "b%u:\n", block);
        for (unsigned step = 0; step < STEPS_PER_BLOCK; step++)
            (below(&g, 3) ? add_arithmetic : add_memory_access)(&g);
        add_jump(&g, block);
    }
    g_string_append(g.p->ir, "end:\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(variables); i++)
        output(g.p, "i128", read_variable(&g, i, 128));
    output(g.p, "<32 x i32>", emit(g.p, "load <32 x i32>, ptr %%private, align 4"));
    program_check(g.p);
}
END_TEST

TEST_SUITE(random)
{
    tcase_add_loop_test(tests, random_programs_match_the_host, 0,
                        (int)test_setting("KILN_TEST_SEEDS", 4));
}
