/* The runtime's life, its agents, and loading code objects. */
#include "tests/doubles/common/calls.h"
#include "tests/doubles/hsa/tests/fixture.h"

#include <elf.h>

START_TEST(the_runtime_counts_its_users)
{
    hsa_signal_t signal;
    ASSERT_HSA_ERROR(hsa_signal_create(0, 0, NULL, &signal), NOT_INITIALIZED);
    set_up();
    ASSERT_HSA(hsa_init());
    ASSERT_HSA(hsa_shut_down());
    run(new_dispatch("add", the.out, the.in, 1));
    close_gate();
    ASSERT_HSA(hsa_shut_down());
    ASSERT_HSA_ERROR(hsa_shut_down(), NOT_INITIALIZED);
    ASSERT_HSA(hsa_init());
    ASSERT_HSA_ERROR(hsa_executable_destroy(loaded.executable), INVALID_EXECUTABLE);
    ASSERT_HSA_ERROR(hsa_queue_destroy(the.queue), INVALID_QUEUE);
}
END_TEST

START_TEST(no_card_means_no_runtime)
{
    setenv("FAKE_GPU_HSA", "none", true);
    ASSERT_HSA_ERROR(hsa_init(), OUT_OF_RESOURCES);
}
END_TEST

static void create_signal(void)
{
    new_signal(0);
}

START_TEST(a_forked_child_may_make_no_call)
{
    find_agents();
    assert_dies(create_signal, SIGABRT, "hsa_signal_create was called in a child");
}
END_TEST

START_TEST(any_call_can_be_made_to_fail)
{
    find_agents();
    hsa_signal_t signal;
    uint64_t before = fake_gpu_calls(NULL);
    fake_gpu_fail("hsa_signal_create:2:0x1008,hsa_signal_destroy:1+:4096");
    ASSERT_HSA(hsa_signal_create(0, 0, NULL, &signal));
    ASSERT_HSA_ERROR(hsa_signal_create(0, 0, NULL, &signal), OUT_OF_RESOURCES);
    ASSERT_HSA(hsa_signal_create(0, 0, NULL, &signal));
    ck_assert_int_eq(hsa_signal_destroy(signal), HSA_STATUS_ERROR);
    ck_assert_int_eq(hsa_signal_destroy(signal), HSA_STATUS_ERROR);
    ck_assert_uint_eq(fake_gpu_calls("hsa_signal_create"), 3);
    ck_assert_uint_eq(fake_gpu_calls(NULL) - before, 5);
}
END_TEST

static const char *target_of(hsa_agent_t card)
{
    hsa_isa_t isa;
    uint32_t length;
    char name[100];
    ASSERT_HSA(hsa_agent_get_info(card, HSA_AGENT_INFO_ISA, &isa));
    ASSERT_HSA(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length));
    ASSERT_HSA(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));
    ck_assert_uint_eq(length, strlen(name) + 1);
    return test_format("%s", name + strlen("amdgcn-amd-amdhsa--"));
}

START_TEST(variables_choose_and_rename_the_cards)
{
    static const char *const rows[][3] = {
        {"HSA_UNRELATED", "", " gfx908:sramecc+:xnack+ gfx1100 gfx1399"},
        {"ROCR_VISIBLE_DEVICES", "2,1", " gfx1399 gfx1100"},
        {"ROCR_VISIBLE_DEVICES", "1,1,2", " gfx1100"},
        {"ROCR_VISIBLE_DEVICES", "GPU-fa4e000000000002,GPU-fa4e,1", " gfx1399"},
        {"ROCR_VISIBLE_DEVICES", "", ""},
        {"HSA_OVERRIDE_GFX_VERSION", "10.3.0", " gfx1030 gfx1030 gfx1030"},
    };
    setenv("FAKE_GPU_HSA", "gfx908:xnack+,gfx1100,gfx1399", true);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        setenv(rows[i][0], rows[i][1], true);
        find_agents();
        const char *targets = "";
        for (unsigned card = 0; card < the.card_count; card++)
            targets = test_format("%s %s", targets, target_of(the.cards[card]));
        ck_assert_str_eq(targets, rows[i][2]);
        ASSERT_HSA(hsa_shut_down());
        unsetenv(rows[i][0]);
    }
}
END_TEST

START_TEST(a_code_object_must_suit_the_card)
{
    static const struct {
        unsigned flags, version;
        hsa_status_t status;
    } rows[] = {
        {0x530, 5, HSA_STATUS_SUCCESS},
        {0xe30, 5, HSA_STATUS_SUCCESS},
        {0x730, 5, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS}, /* xnack+ */
        {0x930, 5, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS}, /* sramecc- */
        {0x53f, 5, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS}, /* gfx90a */
        {0x5ee, 5, HSA_STATUS_ERROR_INVALID_ISA_NAME},
        {0x530, 6, HSA_STATUS_ERROR_INVALID_CODE_OBJECT},
    };
    find_agents();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        read_code("gfx908");
        Elf64_Ehdr *header = (Elf64_Ehdr *)loaded.bytes;
        header->e_flags = rows[i].flags;
        header->e_ident[EI_ABIVERSION] = rows[i].version - 2;
        ck_assert_int_eq(try_to_load(), rows[i].status);
    }
}
END_TEST

START_TEST(a_truncated_or_incomplete_code_object_is_refused)
{
    find_agents();
    read_code("gfx908");
    for (loaded.size--; loaded.size > 0; loaded.size /= 2)
        ASSERT_HSA_ERROR(try_to_load(), INVALID_CODE_OBJECT);
    read_code("undefined");
    ASSERT_HSA_ERROR(try_to_load(), VARIABLE_UNDEFINED);
}
END_TEST

START_TEST(a_kernel_is_found_by_descriptor_and_agent_once_frozen)
{
    find_agents();
    read_code("gfx908");
    ASSERT_HSA(try_to_load());
    hsa_executable_symbol_t symbol;
    ASSERT_HSA_ERROR(
        hsa_executable_get_symbol_by_name(loaded.executable, "add", the.cards, &symbol),
        INVALID_SYMBOL_NAME);
    ASSERT_HSA_ERROR(hsa_executable_get_symbol_by_name(loaded.executable, "add.kd", NULL, &symbol),
                     INVALID_SYMBOL_NAME);
    for (int frozen = 0; frozen < 2; frozen++) {
        uint64_t object;
        ASSERT_HSA(hsa_executable_symbol_get_info(
            find_symbol("add.kd"), HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object));
        ck_assert_int_eq(object != 0, frozen);
        ck_assert_int_eq(hsa_executable_freeze(loaded.executable, NULL),
                         frozen ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_SUCCESS);
    }
    ASSERT_HSA(hsa_executable_destroy(loaded.executable));
    ASSERT_HSA(hsa_code_object_reader_destroy(loaded.reader));
}
END_TEST

START_TEST(variables_are_initialised_and_relocated)
{
    set_up();
    hsa_kernel_dispatch_packet_t packet = new_dispatch("variables", NULL, NULL, 2);
    packet.workgroup_size_x = packet.grid_size_x = 1;
    run(packet);
    void *counter;
    ASSERT_HSA(hsa_executable_symbol_get_info(
        find_symbol("counter"), HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, (void *)&counter));
    wait_while(start_copy(the.out, counter, sizeof *the.out, NO_SIGNAL), 1);
    ck_assert_uint_eq(*the.out, 40 + 5);
}
END_TEST

static void run_on_gfx1030(void)
{
    setenv("FAKE_GPU_HSA", "gfx1030", true);
    set_up();
    run(new_dispatch("add", the.out, the.in, 1));
}

START_TEST(other_cards_check_a_dispatch_but_cannot_run_it)
{
    assert_dies(run_on_gfx1030, SIGABRT, "cannot execute gfx1030 code");
    setenv("FAKE_GPU_SKIP_KERNELS", "1", true);
    run_on_gfx1030();
    ck_assert_uint_eq(*the.out, POISON);
    uint32_t lanes;
    ASSERT_HSA(hsa_agent_get_info(the.cards[0], HSA_AGENT_INFO_WAVEFRONT_SIZE, &lanes));
    ck_assert_uint_eq(lanes, 32);
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", the.out, the.in, 1);
    packet.group_segment_size = 1 << 17;
    ASSERT_HSA_ERROR(try_to_run(packet), INVALID_ALLOCATION);
}
END_TEST

ABORTS(bytes_must_outlive_their_reader, "bytes were changed or freed")
{
    ASSERT_HSA(hsa_executable_destroy(loaded.executable));
    loaded.bytes[loaded.size / 2] ^= 1;
    hsa_code_object_reader_destroy(loaded.reader);
}

ABORTS(a_reader_must_outlive_its_executable, "reader was destroyed before its executable")
{
    hsa_code_object_reader_destroy(loaded.reader);
}

ABORTS(an_executable_must_outlive_its_dispatches, "before one of its dispatches completed")
{
    submit_behind_gate(new_dispatch("add", the.out, the.in, 1));
    hsa_executable_destroy(loaded.executable);
}

TEST_SUITE(loading)
{
    tcase_add_test(tests, the_runtime_counts_its_users);
    tcase_add_test(tests, no_card_means_no_runtime);
    tcase_add_test(tests, a_forked_child_may_make_no_call);
    tcase_add_test(tests, any_call_can_be_made_to_fail);
    tcase_add_test(tests, variables_choose_and_rename_the_cards);
    tcase_add_test(tests, a_code_object_must_suit_the_card);
    tcase_add_test(tests, a_truncated_or_incomplete_code_object_is_refused);
    tcase_add_test(tests, a_kernel_is_found_by_descriptor_and_agent_once_frozen);
    tcase_add_test(tests, variables_are_initialised_and_relocated);
    tcase_add_test(tests, other_cards_check_a_dispatch_but_cannot_run_it);
    tcase_add_test(tests, bytes_must_outlive_their_reader);
    tcase_add_test(tests, a_reader_must_outlive_its_executable);
    tcase_add_test(tests, an_executable_must_outlive_its_dispatches);
}
