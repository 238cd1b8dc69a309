#include "tests/conformance/kernels/collectives.h"
#include "tests/conformance/single_source.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GROUPS = 2 };

typedef struct {
    kiln_queue *queue;
    unsigned size;     /* of a sub-group */
    unsigned shape[3]; /* of a group */
    unsigned items;
    const char *label;
    uint64_t *inputs;
} trial;

/* Some of the items: a group's or a sub-group's. */
typedef struct {
    const uint64_t *inputs;
    unsigned count, own;
} span;

static trial new_trial(kiln_device *device, unsigned x, unsigned y, unsigned z)
{
    trial t = {.queue = in_order_queue(device),
               .size = device_property(device, KILN_DEVICE_SUBGROUP_SIZE),
               .shape = {x, y, z},
               .items = x * y * z};
    t.label = test_format("sub-groups of %u in groups of %ux%ux%u", t.size, x, y, z);
    t.inputs = shared_zeros(t.queue, sizeof(uint64_t) * GROUPS * t.items);
    g_autoptr(GRand) random = g_rand_new_with_seed(t.size * 1000 + t.items);
    for (unsigned i = 0; i < GROUPS * t.items; i++) {
        t.inputs[i] = (uint64_t)g_rand_int(random) << 32;
        t.inputs[i] |= g_rand_int(random);
    }
    return t;
}

#define RUN(t, call)                                                                 \
    RUN_KERNEL((t).queue, call,                                                      \
               KILN_RANGE((size_t)GROUPS *(t).shape[0], (t).shape[1], (t).shape[2]), \
               .local = KILN_RANGE((t).shape[0], (t).shape[1], (t).shape[2]))
#define EXPECT(got, expected) expect(t, item, #got, got, expected)

static void expect(const trial *t, unsigned item, const char *what, uint64_t got, uint64_t expected)
{
    if (got != expected)
        ck_abort_msg("%s: %s of item %u is %#" PRIx64 ", not %#" PRIx64, t->label, what, item, got,
                     expected);
}

static span group_of(const trial *t, unsigned item)
{
    return (span){t->inputs + item - item % t->items, t->items, item % t->items};
}

static span subgroup_of(const trial *t, unsigned item)
{
    unsigned index = item % t->items, lane = index % t->size;
    return (span){t->inputs + item - lane, MIN(t->size, t->items - (index - lane)), lane};
}

/* ---- Every type and operation */

static uint64_t combine_reals(kiln_op op, const uint64_t *inputs, unsigned count)
{
    double total = op == KILN_OP_MIN ? INFINITY : op == KILN_OP_MAX ? -INFINITY : op == KILN_OP_MUL;
    for (unsigned i = 0; i < count; i++) {
        double x = REAL_OF(double, inputs[i], op);
        total = op == KILN_OP_ADD   ? total + x
                : op == KILN_OP_MUL ? total * x
                : op == KILN_OP_MIN ? fmin(total, x)
                                    : fmax(total, x);
    }
    uint64_t bits;
    memcpy(&bits, &total, sizeof bits);
    return bits;
}

static uint64_t narrowed(int type, uint64_t x)
{
    return type == AS_I32 ? (uint64_t)(int32_t)x : type == AS_U32 ? (uint32_t)x : x;
}

static uint64_t combine(int type, kiln_op op, const uint64_t *inputs, unsigned count)
{
    static const uint64_t most[] = {INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    if (type >= AS_F32)
        return combine_reals(op, inputs, count);
    uint64_t sign = type == AS_I32 || type == AS_I64 ? 1ULL << 63 : 0;
    const uint64_t identities[] = {0, 1, most[type], most[type] + 1, UINT64_MAX, 0, 0};
    uint64_t a = narrowed(type, identities[op]);
    for (unsigned i = 0; i < count; i++) {
        uint64_t b = narrowed(type, inputs[i] | 1);
        bool less = (a ^ sign) < (b ^ sign);
        const uint64_t results[] = {a + b, a * b, less ? a : b, less ? b : a, a & b, a | b, a ^ b};
        a = narrowed(type, results[op]);
    }
    return a;
}

static void check_type(const trial *t, unsigned item, const subgroup_results *got, int type,
                       unsigned distance)
{
    span s = subgroup_of(t, item);
    const unsigned counts[] = {[REDUCE] = s.count, [INCLUSIVE] = s.own + 1, [EXCLUSIVE] = s.own};
    for (int op = 0; op < (type >= AS_F32 ? REAL_OP_COUNT : OP_COUNT); op++)
        for (int kind = 0; kind < KIND_COUNT; kind++)
            EXPECT(got->in_subgroup[type][op][kind], combine(type, op, s.inputs, counts[kind]));
    const unsigned sources[] = {[BY_INDEX] = (unsigned)s.inputs[s.own] % s.count,
                                [UP] = s.own - distance,
                                [DOWN] = s.own + distance,
                                [XOR] = s.own ^ distance,
                                [FROM_LANE] = s.count - 1};
    for (int move = 0; move < MOVE_COUNT; move++) {
        unsigned source = sources[move] < s.count ? sources[move] : s.own;
        EXPECT(got->moved[type][move], combine(type, KILN_OP_ADD, s.inputs + source, 1));
    }
}

START_TEST(sub_groups_combine_and_move_every_type)
{
    trial t = new_trial(test_device(_i), 75, 1, 1);
    subgroup_results *results = shared_zeros(t.queue, sizeof *results * GROUPS * t.items);
    RUN(t, use_every_type(t.inputs, results, 5));
    for (unsigned item = 0; item < GROUPS * t.items; item++)
        for (int type = 0; type < TYPE_COUNT; type++)
            check_type(&t, item, &results[item], type, 5);
}
END_TEST

/* ---- Whole groups */

static void check_groups(const trial *t)
{
    group_results *results = shared_zeros(t->queue, sizeof *results * GROUPS * t->items);
    unsigned picked = t->items * 7 / 8;
    RUN(*t, use_whole_group(t->inputs, results, picked));
    for (unsigned item = 0; item < GROUPS * t->items; item++) {
        const group_results *got = &results[item];
        span s = group_of(t, item);
        EXPECT(got->sum_i32, combine(AS_I32, KILN_OP_ADD, s.inputs, s.count));
        EXPECT(got->least_u64_before, combine(AS_U64, KILN_OP_MIN, s.inputs, s.own));
        EXPECT(got->sum_f32_up_to, combine(AS_F32, KILN_OP_ADD, s.inputs, s.own + 1));
        EXPECT(got->greatest_f64, combine(AS_F64, KILN_OP_MAX, s.inputs, s.count));
        EXPECT(got->xor_u32_up_to, combine(AS_U32, KILN_OP_XOR, s.inputs, s.own + 1));
        EXPECT(got->product_i64_before, combine(AS_I64, KILN_OP_MUL, s.inputs, s.own));
        EXPECT(got->broadcast, s.inputs[picked]);
        EXPECT(got->any_all, item < t->items ? 2 : 1);
    }
}

/* Where sub-groups are single items, this many need two rounds. */
START_TEST(a_group_combines_scans_broadcasts_and_votes)
{
    trial t = new_trial(test_device(_i), 20, 15, 1);
    check_groups(&t);
}
END_TEST

/* ---- Active lanes */

/* The lanes of s whose input, as x, passes the test. */
#define WHERE(test)                                          \
    __extension__({                                          \
        uint64_t lanes_ = 0;                                 \
        for (unsigned lane_ = 0; lane_ < s.count; lane_++) { \
            uint32_t x = (uint32_t)s.inputs[lane_];          \
            lanes_ |= (uint64_t)((test) != 0) << lane_;      \
        }                                                    \
        lanes_;                                              \
    })

static uint64_t sum_of(span s, uint64_t lanes, unsigned end)
{
    uint64_t sum = 0;
    for (unsigned lane = 0; lane < end; lane++)
        sum += lanes >> lane & 1 ? (uint32_t)s.inputs[lane] : 0;
    return sum;
}

static uint64_t expected_in_either_arm(span s)
{
    if (s.inputs[s.own] & 1)
        return (uint32_t)sum_of(s, WHERE(x & 1), s.own);
    uint32_t greatest = 0;
    for (unsigned lane = 0; lane < s.count; lane++)
        if (!(s.inputs[lane] & 1))
            greatest = MAX(greatest, (uint32_t)s.inputs[lane]);
    return greatest;
}

static uint64_t expected_in_loop(span s)
{
    uint64_t looping = UINT64_MAX, result = 0;
    for (unsigned trip = 0; trip < 7; trip++) {
        looping &= WHERE(trip < (x >> 4 & 7));
        uint64_t going_on = looping & ~WHERE(x >> (8 + trip) & 1);
        result = looping >> s.own & 1 ? 3 * result + looping : result;
        result = going_on >> s.own & 1 ? 5 * result + going_on : result;
        looping &= ~(going_on & WHERE(x >> (16 + trip) & 1));
    }
    return result;
}

static uint64_t expected_in_nested_loops(span s, uint64_t outer)
{
    uint32_t bits[64];
    uint64_t result = 0;
    for (unsigned lane = 0; lane < s.count; lane++)
        bits[lane] = s.inputs[lane] >> 22 & 63;
    for (uint64_t inner = outer; inner; inner = inner ? inner : outer) {
        result = inner >> s.own & 1 ? 3 * result + inner : result;
        for (unsigned lane = 0; lane < s.count; lane++) {
            uint64_t bit = inner & UINT64_C(1) << lane;
            bits[lane] >>= bit != 0;
            inner &= bits[lane] & 1 ? UINT64_MAX : ~bit;
            outer &= bits[lane] ? UINT64_MAX : ~bit;
        }
    }
    return result;
}

static void check_paths_of(const trial *t, unsigned item, const branch_results *got)
{
    span s = subgroup_of(t, item), group = group_of(t, item);
    unsigned id = group.own / t->size;
    uint64_t all = UINT64_MAX >> (64 - s.count), first = WHERE(x & 4), alive = WHERE(x >> 30);
    uint64_t either = all & ~first & 2 ? all : first;
    span last = {group.inputs + group.count - s.count, s.count, 0};
    EXPECT(got->id, id);
    EXPECT(got->lane, s.own);
    EXPECT(got->items, s.count);
    EXPECT(got->count, (t->items + t->size - 1) / t->size);
    EXPECT(got->either_arm, expected_in_either_arm(s));
    EXPECT(got->rejoined, WHERE(x & 2));
    EXPECT(got->either_test, either >> s.own & 1 ? either : 0);
    EXPECT(got->in_loop, expected_in_loop(s));
    EXPECT(got->after_loop, all);
    uint64_t last_trip = s.inputs[s.own] >> 20 & 3, alike = WHERE((x >> 20 & 3) == last_trip);
    EXPECT(got->last_trip, (alike + last_trip * (last_trip + 1) / 2) ^ (alike & WHERE(x & 1)));
    EXPECT(got->nested, expected_in_nested_loops(s, all));
    EXPECT(got->own_trips, (uint32_t)s.inputs[MIN(s.own + id % 4, s.count - 1)]);
    EXPECT(got->neighbour, (uint32_t)s.inputs[(s.own + 1) % s.count]);
    EXPECT(got->first_only, id == 0 ? (uint32_t)sum_of(last, all, s.count) : 0);
    EXPECT(got->any_all, (WHERE(x % 32 == 0) != 0) + 2 * (WHERE(x % 32 == 1) == 0));
    EXPECT(got->survivors, alive >> s.own & 1 ? sum_of(s, alive, s.own + 1) << 8 : 0);
}

static void check_paths(const trial *t)
{
    branch_results *results = shared_zeros(t->queue, sizeof *results * GROUPS * t->items);
    RUN(*t, take_many_paths(t->inputs, results));
    for (unsigned item = 0; item < GROUPS * t->items; item++)
        check_paths_of(t, item, &results[item]);
}

START_TEST(the_lanes_that_take_a_path_work_together)
{
    trial t = new_trial(test_device(_i), 10, 5, 3);
    check_paths(&t);
}
END_TEST

static kiln_device *cpu_with(unsigned subgroup_size, unsigned vector_width)
{
    return selected(new_context(KILN_DESC(kiln_context_desc, .subgroup_size = subgroup_size,
                                          .vector_width = vector_width)),
                    "cpu");
}

/* Every size runs as vectors and as scalars; the seed picks the rest. */
START_TEST(the_cpu_agrees_for_any_size_width_and_shape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    unsigned size = 2U << _i / 2 % 6,
             width = _i % 2 ? 1 : (4U << g_rand_int_range(random, 0, 5)) % 64;
    unsigned x = g_rand_boolean(random) ? size : 1 + g_rand_int(random) % 69;
    unsigned y = g_rand_int_range(random, 1, 5), z = 2 * x * y <= MAX_ITEMS / 2 ? 2 : 1;
    trial t = new_trial(cpu_with(size, width), x, y, z);
    t.label = test_format("%s, vector width %u", t.label, width);
    check_paths(&t);
    if (_i % 3 == 0)
        check_groups(&t);
}
END_TEST

START_TEST(lanes_on_the_cpu_can_wait_for_each_others_lock)
{
    trial t = new_trial(cpu_with(32, 0), 40, 1, 1);
    uint64_t *total = shared_zeros(t.queue, sizeof *total), expected = 0;
    RUN(t, add_under_lock(t.inputs, shared_zeros(t.queue, sizeof(int)), total));
    for (unsigned item = 0; item < GROUPS * t.items; item++) {
        span s = subgroup_of(&t, item);
        for (unsigned lane = 0; lane < s.own; lane++)
            expected += s.inputs[lane];
    }
    ck_assert_uint_eq(*total, expected);
}
END_TEST

START_TEST(the_host_is_a_group_of_one)
{
    ck_assert_int_eq(use_groups_on_host(10), 10 + 10 - (int64_t)INT32_MIN + 1 + 1);
}
END_TEST

START_TEST(an_operation_that_the_type_lacks_is_refused)
{
    static const char source[] = "#include <kiln.h>\n"
                                 "void k(float *x) { *x = kiln_group_reduce(*x, KILN_OP_XOR); }";
    kiln_module *module;
    ASSERT_FAILS(kiln_module_register(new_context(NULL), source, strlen(source),
                                      KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C),
                                      &module),
                 KILN_ERROR_COMPILE, "'k' calls kiln_group_reduce_f32", "integers also take");
}
END_TEST

TEST_SUITE(single_source_collectives)
{
    ADD_DEVICE_TEST(tests, sub_groups_combine_and_move_every_type);
    ADD_DEVICE_TEST(tests, a_group_combines_scans_broadcasts_and_votes);
    ADD_DEVICE_TEST(tests, the_lanes_that_take_a_path_work_together);
    tcase_add_loop_test(tests, the_cpu_agrees_for_any_size_width_and_shape, 0, 12);
    tcase_add_test(tests, lanes_on_the_cpu_can_wait_for_each_others_lock);
    tcase_add_test(tests, the_host_is_a_group_of_one);
    tcase_add_test(tests, an_operation_that_the_type_lacks_is_refused);
}
