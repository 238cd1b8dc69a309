#include "common/protocol.h"
#include "lib/compiler/hash.h"
#include "tests/compiler/fixture.h"

#include <stdlib.h>

static kiln_param params[] = {{"out", KILN_PARAM_POINTER, .offset = 0, .bytes = 8},
                              {"", KILN_PARAM_LOCAL, .offset = 8, .bytes = 8}};
static kiln_kernel_info kernels[] = {
    {.name = "empty"},
    {"full", params, 2, 16, KILN_USES_BARRIER, {4, 5, 6}, .local_bytes = UINT64_C(1) << 40},
};
static char *includes[] = {"/a b/c.h"};
static kiln_entry entries[] = {
    {"full", "full.entry", 7, UINT64_C(1) << 41, 8, .tile = {9, 10, 11}}};

static kiln_reply replies[] = {
    {.result = {KILN_JOB_PREPARE, .prepared = {{"B\0C", 3}, kernels, 2, includes, 1}}},
    {.result = {KILN_JOB_COMPILE, .binary = {{"\0ELF", 4}, entries, 1}}},
    {.status = KILN_ERROR_COMPILE, .message = "line 1\nline 2"},
};

static kiln_bytes encode(kiln_reply *reply)
{
    kiln_wire wire = {0};
    kiln_wire_reply(&wire, reply);
    ck_assert(kiln_wire_complete(&wire));
    return wire.bytes;
}

static void clear_reply(kiln_reply *reply)
{
    kiln_result_clear(&reply->result);
    free(reply->message);
}

/* From a block of the exact size, so that a sanitizer sees any read past the end. */
static bool decode(const void *data, size_t size, kiln_reply *reply)
{
    g_autofree void *exact = g_memdup2(data, size);
    kiln_wire wire = kiln_wire_reader((kiln_bytes){exact, size});
    *reply = (kiln_reply){0};
    kiln_wire_reply(&wire, reply);
    return kiln_wire_complete(&wire);
}

static kiln_reply round_trip(kiln_reply *reply)
{
    kiln_reply copy;
    kiln_bytes bytes = encode(reply);
    ck_assert(decode(bytes.data, bytes.size, &copy));
    free(bytes.data);
    return copy;
}

START_TEST(prepared_module_survives_the_wire)
{
    kiln_reply reply = round_trip(&replies[0]);
    const kiln_prepared *prepared = &reply.result.prepared;
    ck_assert_uint_eq(prepared->bitcode.size, 3);
    ck_assert_mem_eq(prepared->bitcode.data, "B\0C", 4);
    ck_assert_uint_eq(prepared->kernel_count, 2);
    ck_assert_uint_eq(prepared->kernels[0].param_count, 0);
    const kiln_kernel_info *full = &prepared->kernels[1];
    ck_assert_str_eq(full->name, "full");
    ck_assert(full->param_count == 2 && full->arg_bytes == 16 && full->uses == KILN_USES_BARRIER);
    ck_assert(full->required_local[2] == 6 && full->local_bytes == UINT64_C(1) << 40);
    ck_assert_str_eq(full->params[1].name, "");
    ck_assert(full->params[1].kind == KILN_PARAM_LOCAL && full->params[1].offset == 8 &&
              full->params[1].bytes == 8);
    ck_assert_uint_eq(prepared->include_count, 1);
    ck_assert_str_eq(prepared->includes[0], "/a b/c.h");
    clear_reply(&reply);
}
END_TEST

START_TEST(binary_survives_the_wire)
{
    kiln_reply reply = round_trip(&replies[1]);
    const kiln_binary *binary = &reply.result.binary;
    ck_assert(binary->code.size == 4 && binary->entry_count == 1);
    ck_assert_mem_eq(binary->code.data, "\0ELF", 5);
    const kiln_entry *entry = binary->entries;
    ck_assert_str_eq(entry->name, "full");
    ck_assert_str_eq(entry->symbol, "full.entry");
    ck_assert(entry->local_bytes == 7 && entry->private_bytes == UINT64_C(1) << 41);
    ck_assert(entry->vector_width == 8 && entry->tile[0] == 9 && entry->tile[2] == 11);
    clear_reply(&reply);
}
END_TEST

static kiln_job job_round_trip(kiln_job job)
{
    kiln_job copy = {0};
    kiln_wire writer = {0};
    kiln_wire_job(&writer, &job);
    kiln_wire reader = kiln_wire_reader(writer.bytes);
    kiln_wire_job(&reader, &copy);
    ck_assert(kiln_wire_complete(&reader));
    free(writer.bytes.data);
    return copy;
}

START_TEST(jobs_survive_the_wire)
{
    const char *options[] = {"-DA=\"b c\"", ""};
    kiln_job job = job_round_trip((kiln_job){KILN_JOB_PREPARE, .prepare = {"m",
                                                                           KILN_LANGUAGE_OPENCL_C,
                                                                           {"", 0},
                                                                           .options = options,
                                                                           .option_count = 2,
                                                                           .directory = "/d"}});
    ck_assert(job.prepare.language == KILN_LANGUAGE_OPENCL_C && job.prepare.option_count == 2);
    ck_assert_str_eq(job.prepare.code.data, "");
    ck_assert_str_eq(job.prepare.options[0], options[0]);
    ck_assert_str_eq(job.prepare.directory, "/d");
    ck_assert_ptr_null(job.prepare.dump_dir);
    kiln_job_clear(&job);

    const kiln_variant variant = {KILN_VARIANT_ASSEMBLY, {1, 2, 3}, 32, 16};
    job = job_round_trip(
        (kiln_job){KILN_JOB_COMPILE, .compile = {"m", {"BC", 2}, NULL, "sm_86", variant, "", {0}}});
    ck_assert_ptr_null(job.compile.kernel);
    ck_assert_str_eq(job.compile.arch, "sm_86");
    ck_assert_str_eq(job.compile.dump_dir, "");
    ck_assert(memcmp(&job.compile.variant, &variant, sizeof variant) == 0);
    kiln_job_clear(&job);
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    kiln_bytes bytes = encode(&replies[_i]);
    for (size_t size = 0; size < bytes.size; size++) {
        kiln_reply reply;
        ck_assert_msg(!decode(bytes.data, size, &reply), "accepted %zu bytes", size);
        clear_reply(&reply);
    }
    free(bytes.data);
}
END_TEST

/* Damage to a number or to text still makes a message, but never a larger one. */
START_TEST(corruption_stays_in_bounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    kiln_bytes bytes = encode(&replies[_i]);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        g_autofree uint8_t *damaged = g_memdup2(bytes.data, bytes.size);
        for (int count = g_rand_int_range(random, 1, 4); count; count--)
            damaged[g_rand_int(random) % bytes.size] = (uint8_t)g_rand_int(random);
        kiln_reply reply;
        if (decode(damaged, bytes.size, &reply)) {
            kiln_bytes again = encode(&reply);
            ck_assert_uint_le(again.size, bytes.size);
            free(again.data);
        } else {
            refused++;
        }
        clear_reply(&reply);
    }
    ck_assert_int_gt(refused, 0);
    free(bytes.data);
}
END_TEST

START_TEST(seal_notices_every_flipped_bit)
{
    kiln_wire wire = {0};
    kiln_wire_reply(&wire, &replies[1]);
    kiln_wire_seal(&wire);
    uint8_t *bytes = wire.bytes.data;
    for (size_t bit = 0; bit < 8 * wire.bytes.size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        ck_assert(kiln_wire_unseal(wire.bytes).failed);
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert(!kiln_wire_unseal(wire.bytes).failed);
    free(bytes);
}
END_TEST

TEST_SUITE(wire)
{
    tcase_add_test(tests, prepared_module_survives_the_wire);
    tcase_add_test(tests, binary_survives_the_wire);
    tcase_add_test(tests, jobs_survive_the_wire);
    tcase_add_loop_test(tests, every_truncation_is_refused, 0, G_N_ELEMENTS(replies));
    tcase_add_loop_test(tests, corruption_stays_in_bounds, 0, G_N_ELEMENTS(replies));
    tcase_add_test(tests, seal_notices_every_flipped_bit);
}
