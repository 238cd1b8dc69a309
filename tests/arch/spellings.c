#include "arch/arch.h"
#include "tests/support/support.h"

#include <glib.h>
#include <stdlib.h>

/* The canonical list, or "error: " and the message. */
static const char *reading_of(const char *spelling)
{
    kiln_arch_list list;
    kiln_arch_error error;
    if (!kiln_arch_parse_list(spelling, &list, &error))
        return test_format("error: %s", error.text);
    char *printed = kiln_arch_print_list(&list);
    const char *kept = test_format("%s", printed);
    free(printed);
    return kept;
}

/* An expected error gives the cause, whose words must all be in the message. */
static void assert_reading(const char *spelling, const char *expected)
{
    const char *got = reading_of(spelling);
    bool right = g_str_equal(got, expected);
    if (g_str_has_prefix(expected, "error: ")) {
        g_auto(GStrv) words = g_strsplit_set(expected, " ,", -1);
        right = true;
        for (char **word = words; *word; word++)
            right = right && strstr(got, *word);
    }
    ck_assert_msg(right, "[%s] reads as [%s], not as [%s]", spelling, got, expected);
}

START_TEST(spellings_from_other_tools_are_read_or_refused)
{
    g_auto(GStrv) rows =
        g_strsplit(test_read_file(test_source_path("tests/arch/spellings.tsv"), NULL), "\n", -1);
    unsigned checked = 0;
    for (char **row = rows + 1; *row && **row; row++, checked++) {
        g_auto(GStrv) fields = g_strsplit(*row, "\t", -1);
        ck_assert_uint_eq(g_strv_length(fields), 3);
        assert_reading(fields[0], fields[1]);
    }
    ck_assert_uint_gt(checked, 70);
}
END_TEST

static void assert_readings(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_reading(cases[i][0], cases[i][1]);
}

START_TEST(text_from_files_and_scripts_is_read)
{
    static const char *const cases[][2] = {
        {NULL, "native"},
        {" ;, '' \r\n", "native"},
        {"\xef\xbb\xbfsm_86\r\ngfx908\r\n", "sm_86,gfx908"},
        {"['sm_80', 'sm_86', 'compute_90']", "sm_80,sm_86,sm_90"},
        {"-gencode arch=compute_80,code=\\\"sm_80,sm_86\\\" \\\n -arch \"sm_90\"",
         "sm_80,sm_86,sm_90"},
        {"-gencode=\"arch=compute_75,code=sm_75\"", "sm_75"},
        {"-D Kokkos_ARCH_ADA89:BOOL=ON", "sm_89"},
        {"-arch=native", "native"},
        {"gfx908,native,generic", "gfx908,native"},
    };
    assert_readings(cases, G_N_ELEMENTS(cases));
}
END_TEST

START_TEST(generation_and_kokkos_names_are_read)
{
    static const char *const cases[][2] = {
        {"Maxwell+Tegra Volta+Tegra Blackwell+Tegra", "sm_53,sm_72,sm_110"},
        {"KEPLER35 MAXWELL53 PASCAL61 VOLTA72 TURING75", "sm_35,sm_53,sm_61,sm_72,sm_75"},
        {"VEGA90A NAVI1030 AMD_GFX1201", "gfx90a,gfx1030,gfx1201"},
        {"9.0a+PTX 100f-virtual compute_120a", "sm_90a,sm_100f,sm_120a"},
        {"Turing+Tegra", "error: unknown NVIDIA sm_75"},
        {"AMPERE90", "error: unknown NVIDIA"},
        {"VEGA1100", "error: unknown"},
        {"Kepler", "error: unknown NVIDIA sm_30"},
    };
    assert_readings(cases, G_N_ELEMENTS(cases));
}
END_TEST

START_TEST(doubtful_spellings_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"sm_80 12,0", "error: '12,0' decimal comma 12.0"},
        {"12", "error: minor version missing"},
        {"8.60", "error: minor version one digit"},
        {"1.20", "error: minor version one digit"},
        {"8.6.0", "error: three parts"},
        {"all", "error: CUDA toolkit"},
        {"-arch", "error: '-arch' no value"},
        {"--offload-arch=,sm_80", "error: no value"},
        {"cuda:", "error: names no architecture"},
        {"amdgcn-amd-amdhsa", "error: names no architecture"},
        {"amdgcn-amd-amdhsa--", "error: names no architecture"},
        {"opencl", "error: KILN_DEVICE"},
        {"cuda:gfx908", "error: gfx908 is not an NVIDIA"},
        {"amd_gpu_sm_86", "error: sm_86 is not an AMD"},
        {"-DKokkos_ARCH_AMPERE86=OFF", "error: AMPERE86=OFF"},
        {"gfx908:wavefrontsize64+", "error: unknown feature"},
        {"gfx9-generic:sramecc+", "error: has no sramecc"},
        {"sm_90f", "error: no such suffix sm_90"},
        {"sm_80,sm_86\xc2\xa0", "error: non-ASCII 0xc2"},
        {"sm_\03386", "error: control 0x1b"},
    };
    assert_readings(cases, G_N_ELEMENTS(cases));
}
END_TEST

START_TEST(typo_gets_the_name_that_was_meant)
{
    static const char *const cases[][2] = {
        {"sm_68", "sm_86"},        {"sm_866", "sm_86"},    {"sm-86", "sm_86"},
        {"ms_86", "sm_86"},        {"10.7", "sm_103"},     {"gfx9008", "gfx908"},
        {"gfx940", "gfx942"},      {"gxf1100", "gfx1100"}, {"908", "gfx908"},
        {"natvie", "native"},      {"spirv", "spirv64"},   {"x86_64", "x86-64"},
        {"Blackwel", "blackwell"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *message = reading_of(test_format("cpu,%s,sm_80", cases[i][0]));
        ASSERT_CONTAINS(message, test_format("'%s'", cases[i][0]));
        ASSERT_CONTAINS(message, test_format("did you mean %s?", cases[i][1]));
    }
    ck_assert_ptr_null(strstr(reading_of("riscv64"), "did you mean"));
}
END_TEST

START_TEST(single_architecture_is_neither_a_list_nor_native)
{
    kiln_arch arch;
    kiln_arch_error error;
    ck_assert(kiln_arch_parse("arch=compute_86,code=sm_86", &arch, &error));
    ck_assert_str_eq(arch.processor->name, "sm_86");
    ck_assert(!kiln_arch_parse("Ampere", &arch, &error));
    ASSERT_CONTAINS(error.text, "sm_80, sm_86");
    ck_assert(!kiln_arch_parse("native", &arch, &error));
    ASSERT_CONTAINS(error.text, "one architecture is needed");
}
END_TEST

START_TEST(long_values_are_read_up_to_the_limit)
{
    g_autoptr(GString) value = g_string_new("");
    while (value->len < KILN_ARCH_MAX_BYTES)
        g_string_append(value, "8.6,");
    assert_reading(value->str, "sm_86");
    assert_reading(g_string_append_c(value, ' ')->str, "error: limit 65536");

    g_autofree char *digits = g_strnfill(60000, '9');
    assert_reading(test_format("gfx%s", digits), "error: unknown AMD ...");
    assert_reading(digits, "error: unknown NVIDIA ...");
}
END_TEST

/* Every processor with every setting of the features that it has. */
static void list_every_name(kiln_arch_list *list)
{
    *list = (kiln_arch_list){.count = 1};
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        for (int sramecc = 0; sramecc < (row->has_sramecc ? 3 : 1); sramecc++) {
            for (int xnack = 0; xnack < (row->has_xnack ? 3 : 1); xnack++) {
                ck_assert_uint_lt(list->count, KILN_ARCH_LIST_MAX);
                list->items[list->count++] =
                    (kiln_arch){.processor = row, .sramecc = sramecc, .xnack = xnack};
            }
        }
    }
}

START_TEST(every_printed_name_reads_back)
{
    kiln_arch_list all, read;
    kiln_arch_error error;
    list_every_name(&all);
    char *printed = kiln_arch_print_list(&all);
    ck_assert_msg(kiln_arch_parse_list(printed, &read, &error), "%s", error.text);
    free(printed);
    ck_assert_uint_eq(read.count, all.count);
    for (size_t i = 0; i < all.count; i++)
        ck_assert(kiln_arch_equal(&read.items[i], &all.items[i]));
}
END_TEST

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static void append_disguised(GString *value, const char *name, GRand *random)
{
    static const char *const flags[] = {"", "", "-arch ", "--offload-arch=", "code="};
    static const char *const quotes[] = {"", "", "'", "\""};
    static const char *const separators[] = {",", ";", " ", "\r\n", " , ", ",,", "\t;"};
    const char *quote = PICK(random, quotes);
    g_string_append_printf(value, "%s%s", PICK(random, flags), quote);
    for (; *name; name++)
        g_string_append_c(value, g_rand_boolean(random) ? g_ascii_toupper(*name) : *name);
    g_string_append_printf(value, "%s%s", quote, PICK(random, separators));
}

START_TEST(case_quotes_separators_and_repeats_change_nothing)
{
    kiln_arch_list all;
    list_every_name(&all);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 500; trial++) {
        g_autoptr(GString) value = g_string_new("");
        g_autoptr(GString) expected = g_string_new("");
        bool seen[KILN_ARCH_LIST_MAX] = {0};
        for (int items = g_rand_int_range(random, 1, 30); items > 0; items--) {
            int chosen = g_rand_int_range(random, 0, (int)all.count);
            kiln_arch_name name = kiln_arch_print(&all.items[chosen]);
            append_disguised(value, name.text, random);
            if (!seen[chosen])
                g_string_append_printf(expected, ",%s", name.text);
            seen[chosen] = true;
        }
        assert_reading(value->str, expected->str + 1);
    }
}
END_TEST

START_TEST(any_text_gives_a_canonical_list_or_a_readable_message)
{
    static const char *const pieces[] = {
        "sm",
        "_",
        "gfx",
        "8",
        "6",
        "0",
        "9",
        "1",
        "a",
        ".",
        ",",
        ";",
        " ",
        "\n",
        ":",
        "xnack",
        "+",
        "-",
        "=",
        "'",
        "[",
        "-arch",
        "hip",
        "cuda",
        "Ampere",
        "+PTX",
        "sm_86",
        "gfx90a",
        "000",
        "-D",
        "code",
        "native",
        "\xe2\x80\x94",
        "%s",
        "=ON",
        "Kokkos_ARCH_",
        "99999999999999999999999999999999999999999999",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    unsigned accepted = 0;
    for (int trial = 0; trial < 10000; trial++) {
        g_autoptr(GString) value = g_string_new("");
        for (int count = g_rand_int_range(random, 1, 8); count > 0; count--)
            g_string_append(value, PICK(random, pieces));
        const char *reading = reading_of(value->str);
        if (!g_str_has_prefix(reading, "error: ")) {
            accepted++;
            assert_reading(reading, reading);
        } else if (!g_utf8_validate(reading, -1, NULL) || strchr(reading, '\n') ||
                   !strstr(reading, "': ")) {
            ck_abort_msg("[%s] gives [%s]", value->str, reading);
        }
    }
    ck_assert_uint_gt(accepted, 100);
}
END_TEST

TEST_SUITE(spellings)
{
    tcase_add_test(tests, spellings_from_other_tools_are_read_or_refused);
    tcase_add_test(tests, text_from_files_and_scripts_is_read);
    tcase_add_test(tests, generation_and_kokkos_names_are_read);
    tcase_add_test(tests, doubtful_spellings_are_refused_with_their_cause);
    tcase_add_test(tests, typo_gets_the_name_that_was_meant);
    tcase_add_test(tests, single_architecture_is_neither_a_list_nor_native);
    tcase_add_test(tests, long_values_are_read_up_to_the_limit);
    tcase_add_test(tests, every_printed_name_reads_back);
    tcase_add_test(tests, case_quotes_separators_and_repeats_change_nothing);
    tcase_add_test(tests, any_text_gives_a_canonical_list_or_a_readable_message);
}
