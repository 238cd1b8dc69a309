/* Runs the registered suites with Check and reports each test in TAP, which `make check` counts.
 *
 *   PROGRAM [--list] [WORD...]      only the tests whose suite/name[index] holds one of the words
 */
#include "tests/support/internal.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#undef _tcase_add_test

/* Check knows no skips, so a skip is a failure whose message starts with one of these. */
#define LACKS_SOFTWARE "skipped: "
#define LACKS_HARDWARE "skipped without hardware: "

/* Only a hang should reach this, even on a loaded machine under a sanitizer. */
enum { TIMEOUT_SECONDS = 120 };
enum { MAX_MESSAGE_BYTES = 64 * 1024 };

typedef struct {
    const char *name;
    void (*fill)(TCase *tests);
} suite;

static GArray *suites;
static char **words;
static const char *suite_name; /* of the suite being filled */
static GPtrArray *labels;      /* of its selected tests, in the order of Check's results */
static unsigned reported, failed;

void test_register_suite(const char *name, void (*fill)(TCase *tests))
{
    if (!suites)
        suites = g_array_new(FALSE, FALSE, sizeof(suite));
    g_array_append_vals(suites, &(suite){name, fill}, 1);
}

static bool is_selected(const char *label)
{
    for (char **word = words; word && *word; word++)
        if (strstr(label, *word))
            return true;
    return words == NULL;
}

/* With KILN_TEST_EVERY=N a loop test runs its first case and every Nth. Which those are depends on
 * the test's name, so that between them the tests still reach every device and target. */
static bool is_sampled(const TTest *test, int index)
{
    const char *setting = getenv("KILN_TEST_EVERY");
    unsigned long every = setting ? strtoul(setting, NULL, 10) : 1;
    return index == 0 || every <= 1 || (g_str_hash(test->name) + index) % every == 0;
}

void test_add(TCase *tests, const TTest *test, int signal, int exit_status, int first, int end)
{
    if (first >= end)
        g_error("%s/%s loops over nothing", suite_name, test->name);
    for (int i = first; i < end; i++) {
        g_autofree char *label = end - first > 1
                                     ? g_strdup_printf("%s/%s[%d]", suite_name, test->name, i)
                                     : g_strdup_printf("%s/%s", suite_name, test->name);
        if (is_selected(label) && is_sampled(test, i - first)) {
            _tcase_add_test(tests, test, signal, exit_status, i, i + 1);
            g_ptr_array_add(labels, g_steal_pointer(&label));
        }
    }
}

void test_skip(const char *what_to_install)
{
    ck_abort_msg(LACKS_SOFTWARE "%s", what_to_install);
    abort();
}

void test_skip_without_hardware(const char *what_is_needed)
{
    ck_abort_msg(LACKS_HARDWARE "%s", what_is_needed);
    abort();
}

void test_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        _ck_assert_failed(file, line, "", "\"%s\" is not in:\n%.8000s", part, text ? text : "NULL");
    _mark_point(file, line);
}

static const char *skip_reason(const char *message)
{
    if (g_str_has_prefix(message, LACKS_HARDWARE))
        return message + strlen(LACKS_HARDWARE);
    if (g_str_has_prefix(message, LACKS_SOFTWARE) && g_strcmp0(getenv("CI"), "true") != 0)
        return message + strlen(LACKS_SOFTWARE);
    return NULL;
}

static void report(const char *label, TestResult *result)
{
    reported++;
    const char *reason = skip_reason(tr_msg(result));
    if (tr_rtype(result) == CK_PASS) {
        printf("ok %u - %s\n", reported, label);
    } else if (reason) {
        printf("ok %u - %s # SKIP %s\n", reported, label, reason);
    } else {
        failed++;
        printf("not ok %u - %s\n# %s %s:%d\n", reported, label,
               tr_rtype(result) == CK_ERROR ? "after" : "at",
               tr_lfile(result) ? tr_lfile(result) : "?", tr_lno(result));
        g_auto(GStrv) lines = g_strsplit(tr_msg(result), "\n", -1);
        for (char **line = lines; *line; line++)
            printf("# %s\n", *line);
    }
}

static void run_suite(const suite *chosen, bool only_list)
{
    suite_name = chosen->name;
    labels = g_ptr_array_new_with_free_func(g_free);
    Suite *check_suite = suite_create(chosen->name);
    TCase *tests = tcase_create(chosen->name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    chosen->fill(tests);
    suite_add_tcase(check_suite, tests);

    SRunner *runner = srunner_create(check_suite);
    if (only_list) {
        for (unsigned i = 0; i < labels->len; i++)
            puts(labels->pdata[i]);
    } else if (labels->len > 0) {
        srunner_run_all(runner, CK_SILENT);
        /* If an unchecked fixture fails, that is the only result. */
        TestResult **results = srunner_results(runner);
        int last = srunner_ntests_run(runner) - 1;
        for (int i = 0; i < (int)labels->len; i++)
            report(labels->pdata[i], results[CLAMP(i, 0, MAX(last, 0))]);
        free((void *)results);
    }
    srunner_free(runner);
    g_ptr_array_unref(labels);
}

int main(int argc, char **argv)
{
    gboolean only_list = FALSE;
    const GOptionEntry options[] = {
        {"list", 'l', 0, G_OPTION_ARG_NONE, &only_list, "Name the tests, and run none", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, (void *)&words, NULL, "[WORD...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("- run the tests named with a WORD");
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }

    /* Forked tests would otherwise repeat what is still in the buffer. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    check_set_max_msg_size(MAX_MESSAGE_BYTES);
    test_sandbox_open(g_get_prgname());
    for (unsigned i = 0; i < suites->len; i++)
        run_suite(&g_array_index(suites, suite, i), only_list);
    test_sandbox_close(failed > 0);
    if (only_list)
        return 0;
    if (reported == 0) {
        puts("Bail out! No test has such a name.");
        return 1;
    }
    printf("1..%u\n", reported);
    return failed > 0;
}
