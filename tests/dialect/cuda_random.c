/* Random CUDA kernels whose threads vote, shuffle and meet at barriers while some of them return.
 * Each is written twice: as source, and as a list of steps that a model takes for a whole block. */
#include "tests/dialect/cuda_fixture.h"

enum { THREADS = 128, MAX_DEPTH = 3, MAX_LABELS = 8, FUEL = 5, BATCH = 4 };

typedef enum {
    LEAVE,
    SHUFFLE,
    VOTE,
    SWAP,
    CHURN,
    STORE,
    /* All threads agree on the rest. */
    JUMP,
    JUMP_ON_TOSS,
    JUMP_WITH_FUEL,
    START_COUNT,
    JUMP_ON_COUNT,
    COUNT,
} action;

typedef struct {
    action does;
    unsigned operand, counter, label;
} step;

typedef struct {
    GRand *random;
    GString *source;
    GArray *steps, *places; /* places has a step's index for each label */
    bool has_warps, has_gotos, has_returns;
    unsigned goto_labels; /* these come first, and are placed in order */
} program;

typedef struct {
    unsigned next, end; /* labels */
} loop;

/* ---- Writing */

#define WRITE(p, ...) g_string_append_printf((p)->source, __VA_ARGS__)
#define STEP(p, ...) g_array_append_vals((p)->steps, &(step){__VA_ARGS__}, 1)

static unsigned pick(const program *p, int least, int most)
{
    return g_rand_int_range(p->random, least, most + 1);
}

static unsigned new_label(const program *p)
{
    return g_array_set_size(p->places, p->places->len + 1)->len - 1;
}

static void place(const program *p, unsigned label)
{
    g_array_index(p->places, unsigned, label) = p->steps->len;
}

static void write_label(program *p)
{
    WRITE(p, "label%u:;\n", p->goto_labels);
    place(p, p->goto_labels++);
}

static void write_block(program *p, unsigned depth, const loop *around);

static void write_loop(program *p, unsigned depth)
{
    unsigned top = new_label(p), trips = pick(p, 3, 7);
    loop own = {.next = new_label(p)};
    own.end = new_label(p);
    WRITE(p, "for (i%u = 0; i%u < n %% %u; i%u++) {\n", depth, depth, trips, depth);
    STEP(p, START_COUNT, .counter = depth);
    place(p, top);
    STEP(p, JUMP_ON_COUNT, trips, depth, own.end);
    write_block(p, depth + 1, &own);
    WRITE(p, "}\n");
    place(p, own.next);
    STEP(p, COUNT, .counter = depth);
    STEP(p, JUMP, .label = top);
    place(p, own.end);
}

static void write_choice(program *p, unsigned depth, const loop *around)
{
    unsigned otherwise = new_label(p), end = new_label(p), odds = pick(p, 2, 3);
    WRITE(p, "if (!TOSS(%u)) {\n", odds);
    STEP(p, JUMP_ON_TOSS, odds, .label = otherwise);
    write_block(p, depth + 1, around);
    STEP(p, JUMP, .label = end);
    WRITE(p, "} else {\n");
    place(p, otherwise);
    if (pick(p, 0, 1))
        write_block(p, depth + 1, around);
    WRITE(p, "}\n");
    place(p, end);
}

static void write_jump(program *p, const loop *around)
{
    if (p->has_gotos && pick(p, 0, 1) && p->goto_labels < MAX_LABELS) {
        write_label(p);
    } else if (p->has_gotos) {
        unsigned label = pick(p, 0, MAX_LABELS - 1);
        WRITE(p, "if (TOSS(2) && fuel-- > 0) goto label%u;\n", label);
        STEP(p, JUMP_WITH_FUEL, 2, .label = label);
    } else if (around) {
        bool ends = pick(p, 0, 1);
        WRITE(p, "if (TOSS(3)) %s;\n", ends ? "break" : "continue");
        STEP(p, JUMP_ON_TOSS, 3, .label = ends ? around->end : around->next);
    }
}

static void write_work(program *p, action does)
{
    static const char *const stays[] = {"(v * 2654435761u >> 20) % 9", "rank / 32 != coin % 7",
                                        "rank < 128 - coin % 23"};
    unsigned operand = does == LEAVE ? pick(p, 0, 2) : pick(p, 1, THREADS - 1);
    if (does == LEAVE && p->has_returns)
        WRITE(p, "stays = %s; %s if (!stays) { x[rank] = v; return; }\n", stays[operand],
              p->has_warps ? "mask = __ballot_sync(mask, stays);" : "");
    else if (does == SHUFFLE && p->has_warps)
        WRITE(p, "v = v * 3 + __shfl_sync(mask, v, __ffs(mask) - 1);\n");
    else if (does == VOTE && p->has_warps)
        WRITE(p, "v += __ballot_sync(mask, v & 4);\n");
    else if (does == SWAP)
        WRITE(p, "s[rank] = v; __syncthreads(); v += s[(rank + %u) %% 128]; __syncthreads();\n",
              operand);
    else if (does == CHURN)
        WRITE(p, "for (unsigned q = v %% 3; q > 0; q--) v = v * 7 + %u;\n", operand);
    else if (does == STORE)
        WRITE(p, "if (v & 8) x[128 + rank] = v;\n");
    else
        return;
    STEP(p, does, .operand = operand);
}

static void write_block(program *p, unsigned depth, const loop *around)
{
    for (unsigned left = depth ? pick(p, 1, 4) : 6; left > 0; left--) {
        unsigned kind = pick(p, 0, depth < MAX_DEPTH ? 12 : 8);
        if (kind >= 11)
            write_loop(p, depth);
        else if (kind >= 9)
            write_choice(p, depth, around);
        else if (kind >= 7)
            write_jump(p, around);
        else
            write_work(p, kind <= STORE ? (action)kind : SWAP);
    }
}

static void write_kernel(program *p, unsigned seed)
{
    p->random = g_rand_new_with_seed(seed);
    p->steps = g_array_new(false, false, sizeof(step));
    p->places = g_array_set_size(g_array_new(false, true, sizeof(unsigned)), MAX_LABELS);
    p->has_warps &= pick(p, 0, 5) > 0;
    p->has_returns = pick(p, 0, 5) > 0;
    p->has_gotos = pick(p, 0, 3) == 0;
    WRITE(
        p,
        "__global__ void seed%u(unsigned *x, unsigned n) {\n"
        "__shared__ unsigned s[128];\n"
        "unsigned rank = threadIdx.x, mask = ~0u, v = x[rank], coin = n, i0 = 0, i1 = 0, i2 = 0;\n"
        "int fuel = %d; bool stays; s[rank] = 0;\n",
        seed, FUEL);
    write_block(p, 0, NULL);
    while (p->has_gotos && p->goto_labels < MAX_LABELS)
        write_label(p);
    WRITE(p, "x[rank] = v;\n}\n");
}

static void clear_program(program *p)
{
    g_rand_free(p->random);
    g_array_unref(p->steps);
    g_array_unref(p->places);
}

/* ---- The model */

typedef struct {
    uint32_t n, coin, counters[MAX_DEPTH], shared[THREADS];
    uint32_t *values, *stored;
    int fuel;
    bool gone[THREADS];
} block;

static uint32_t value_after(block *b, const step *s, const uint32_t *before, unsigned rank)
{
    uint32_t v = before[rank], votes = 0;
    unsigned warp = rank / 32 * 32, leader = rank;
    for (unsigned lane = 32; lane-- > 0;)
        if (!b->gone[warp + lane]) {
            votes |= (before[warp + lane] >> 2 & 1) << lane;
            leader = warp + lane;
        }
    if (s->does == LEAVE)
        b->gone[rank] = s->operand == 0   ? (v * 2654435761U >> 20) % 9 == 0
                        : s->operand == 1 ? rank / 32 == b->coin % 7
                                          : rank >= THREADS - b->coin % 23;
    if (s->does == STORE && v & 8)
        b->stored[rank] = v;
    for (unsigned q = s->does == CHURN ? v % 3 : 0; q > 0; q--)
        v = v * 7 + s->operand;
    return s->does == SHUFFLE ? v * 3 + before[leader]
           : s->does == VOTE  ? v + votes
           : s->does == SWAP  ? v + b->shared[(rank + s->operand) % THREADS]
                              : v;
}

static void work(block *b, const step *s)
{
    uint32_t before[THREADS];
    memcpy(before, b->values, sizeof before);
    for (unsigned rank = 0; rank < THREADS; rank++)
        if (s->does == SWAP && !b->gone[rank])
            b->shared[rank] = before[rank];
    for (unsigned rank = 0; rank < THREADS; rank++)
        if (!b->gone[rank])
            b->values[rank] = value_after(b, s, before, rank);
}

#define TOSS_SOURCE "#define TOSS(odds) (((coin = coin * 5 + n) >> 4) % odds == 0)\n"
static bool toss(block *b, unsigned odds)
{
    b->coin = b->coin * 5 + b->n;
    return (b->coin >> 4) % odds == 0;
}

/* Gives whether the step jumps. */
static bool take(block *b, const step *s)
{
    switch (s->does) {
    case JUMP:
        return true;
    case JUMP_ON_TOSS:
        return toss(b, s->operand);
    case JUMP_WITH_FUEL:
        return toss(b, s->operand) && b->fuel-- > 0;
    case JUMP_ON_COUNT:
        return b->counters[s->counter] >= b->n % s->operand;
    case START_COUNT:
    case COUNT:
        b->counters[s->counter] = s->does == COUNT ? b->counters[s->counter] + 1 : 0;
        return false;
    default:
        work(b, s);
        return false;
    }
}

static void model(const program *p, block b)
{
    for (unsigned at = 0; at < p->steps->len;) {
        const step *s = &g_array_index(p->steps, step, at);
        at = take(&b, s) ? g_array_index(p->places, unsigned, s->label) : at + 1;
    }
}

/* ---- Comparing */

static void compare(const program *p, kiln_module *module, unsigned seed, uint32_t n)
{
    uint32_t got[2 * THREADS], expected[2 * THREADS];
    for (unsigned i = 0; i < G_N_ELEMENTS(got); i++)
        got[i] = expected[i] = i * i + 1;
    model(p, (block){n, n, .values = expected, .stored = expected + THREADS, .fuel = FUEL});
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_kernel(module, test_format("seed%u", seed), &kernel));
    run_kernel(kernel, got, sizeof got,
               &(run_options){
                   .global = KILN_RANGE(THREADS), .local = KILN_RANGE(THREADS), ARGS(KILN_ARG(n))});
    for (unsigned i = 0; i < G_N_ELEMENTS(got); i++)
        ck_assert_msg(got[i] == expected[i], "seed %u, n %u: word %u is %u, not %u", seed, n, i,
                      got[i], expected[i]);
}

static void compare_seeds(bool has_warps)
{
    unsigned first = test_setting("KILN_TEST_FIRST_SEED", 0);
    unsigned count = test_setting("KILN_TEST_SEEDS", has_warps ? BATCH : 1);
    g_autoptr(GString) source = g_string_new(TOSS_SOURCE);
    g_autofree program *programs = g_new(program, count);
    for (unsigned i = 0; i < count; i++) {
        programs[i] = (program){.source = source, .has_warps = has_warps};
        write_kernel(&programs[i], first + i);
    }
    test_write_file("random.cu", source->str);
    kiln_module *module;
    ASSERT_OK(kiln_module_register(NULL, source->str, source->len, CUDA(), &module));
    for (unsigned i = 0; i < count; i++) {
        compare(&programs[i], module, first + i, 59);
        compare(&programs[i], module, first + i, 128);
        clear_program(&programs[i]);
    }
    kiln_module_release(module);
}

START_TEST(threads_that_stay_match_the_model)
{
    compare_seeds(!strstr(test_use_device(_i), "PoCL"));
}
END_TEST

START_TEST(rounds_without_warps_match_the_model_on_intel)
{
    test_use_opencl("intel");
    g_setenv("KILN_DEVICE", "opencl", true);
    compare_seeds(false);
}
END_TEST

/* Gives whether the PTX has the barrier of jit/target/gpu/rounds.c. */
static bool runs_in_rounds(const char *body)
{
    const char *source = test_format("__global__ void k(int *x, int n) {\n"
                                     "int i = threadIdx.x, v = x[i]; %s x[i] = v; }",
                                     body);
    kiln_module *module;
    void *code;
    size_t bytes;
    ASSERT_OK(kiln_module_register(NULL, source, strlen(source), CUDA(), &module));
    ASSERT_OK(kiln_module_compile(module, "sm_86", NULL, &code, &bytes));
    const char *ptx = test_format("%.*s", (int)bytes, (char *)code);
    TEST_RUN_OK(test_cuda_tool("ptxas"), "-arch=sm_86", "-o", test_scratch_path("k.cubin"),
                test_write_file("k.ptx", ptx));
    kiln_code_free(code);
    kiln_module_release(module);
    return strstr(ptx, ".red.or");
}

START_TEST(nvidia_runs_in_rounds_only_what_could_hang)
{
#define STEP_SOURCE "v += __shfl_xor_sync(__activemask(), v, 1); __syncthreads();"
    ck_assert(!runs_in_rounds("if (i >= n) return; while (n--) {" STEP_SOURCE "}"));
    ck_assert(runs_in_rounds("for (int j = 0; j < n; j++) { if (v & 1) return;" STEP_SOURCE "}"
                             "v += __ballot_sync(__activemask(), v);"));
}
END_TEST

TEST_SUITE(cuda_random)
{
    ADD_DEVICE_TEST(tests, threads_that_stay_match_the_model);
    tcase_add_test(tests, rounds_without_warps_match_the_model_on_intel);
    tcase_add_test(tests, nvidia_runs_in_rounds_only_what_could_hang);
}
