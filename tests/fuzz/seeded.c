/* Every target on its seeds, and on random edits of them. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

#include <unistd.h>

enum { ROUNDS = 3000 };

static void edit(GRand *random, GArray *input, GBytes *donor)
{
    static const uint8_t edges[] = {0, 1, 2, 8, 0x7f, 0x80, 0xff, ' ', '"', ':', ',', '9', '%'};
    unsigned at = g_rand_int(random) % (input->len + 1), rest = input->len - at;
    size_t size = 0;
    const char *data = g_bytes_get_data(donor, &size);
    size_t from = g_rand_int(random) % size;
    int kind = g_rand_int_range(random, 0, 8);
    if (kind == 0 || rest == 0)
        g_array_insert_vals(input, at, data + from, 1 + (g_rand_int(random) % (size - from)));
    else if (kind == 1)
        g_array_remove_range(input, at, 1 + (g_rand_int(random) % rest));
    else if (kind < 5)
        input->data[at] = (char)(input->data[at] ^ 1 << g_rand_int_range(random, 0, 8));
    else
        input->data[at] = (char)edges[g_rand_int(random) % sizeof edges];
}

static bool run(const fuzz_target *target, const void *data, size_t size)
{
    g_autofree void *exact = g_memdup2(data, size);
    return target->run((kiln_bytes){exact, size});
}

START_TEST(parser_takes_its_seeds_and_survives_edits_of_them)
{
    const fuzz_target *target = fuzz_targets[_i];
    ck_assert_int_eq(chdir(test_scratch_path("")), 0);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    target->seed(seeds);
    unsigned refused = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t size = 0;
        const void *data = g_bytes_get_data(seeds->pdata[round % seeds->len], &size);
        if (round < seeds->len)
            ck_assert_msg(run(target, data, size), "%s refuses seed %u", target->name, round);
        g_autoptr(GArray) input = g_array_append_vals(g_array_new(FALSE, FALSE, 1), data, size);
        for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--)
            edit(random, input, seeds->pdata[g_rand_int(random) % seeds->len]);
        refused += !run(target, input->data, input->len);
    }
    ck_assert_msg(refused > 0 && refused < ROUNDS, "%s refused %u", target->name, refused);
}
END_TEST

TEST_SUITE(seeded)
{
    int count = 0;
    while (fuzz_targets[count])
        count++;
    tcase_add_loop_test(tests, parser_takes_its_seeds_and_survives_edits_of_them, 0, count);
}
