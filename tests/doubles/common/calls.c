#include "tests/doubles/common/calls.h"

#include "tests/doubles/common/report.h"

#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char function[80];
    uint64_t calls_left; /* until it fires */
    bool repeats;
    int code;
} failure;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *counts; /* of names to numbers */
static GArray *failures;
static uint64_t total;

static failure parse_failure(const char *rule)
{
    g_auto(GStrv) parts = g_strsplit(rule, ":", -1);
    failure parsed = {0};
    if (g_strv_length(parts) == 3) {
        char *after_count, *after_code;
        g_strlcpy(parsed.function, parts[0], sizeof parsed.function);
        parsed.calls_left = strtoull(parts[1], &after_count, 10);
        parsed.repeats = *after_count == '+';
        parsed.code = (int)strtol(parts[2], &after_code, 0);
        if (parsed.calls_left && parsed.code && !after_count[parsed.repeats] && !*after_code)
            return parsed;
    }
    fake_unsupported("FAKE_GPU_FAIL: \"%s\" is not FUNCTION:N:CODE or FUNCTION:N+:CODE", rule);
}

void fake_gpu_fail(const char *rules)
{
    g_auto(GStrv) list = g_strsplit_set(rules, ", ", -1);
    pthread_mutex_lock(&lock);
    g_array_set_size(failures, 0);
    for (char **rule = list; *rule; rule++) {
        if (**rule) {
            failure parsed = parse_failure(*rule);
            g_array_append_val(failures, parsed);
        }
    }
    pthread_mutex_unlock(&lock);
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void start_counting(void)
{
    counts = g_hash_table_new(g_str_hash, g_str_equal);
    failures = g_array_new(FALSE, FALSE, sizeof(failure));
    fake_gpu_fail(fake_setting("FAKE_GPU_FAIL", ""));
    /* A forked child must get as far as being told what it did wrong. */
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static int count(const char *name, bool is_call)
{
    pthread_mutex_lock(&lock);
    total += is_call;
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, (char *)name, GSIZE_TO_POINTER(before + 1));
    int code = 0;
    for (unsigned i = 0; i < failures->len; i++) {
        failure *rule = &g_array_index(failures, failure, i);
        bool matches = g_str_equal(rule->function, name) || (is_call && *rule->function == '*');
        if (matches && rule->calls_left > 0 && --rule->calls_left == 0) {
            rule->calls_left = rule->repeats;
            code = rule->code;
        }
    }
    pthread_mutex_unlock(&lock);
    return code;
}

int fake_call(const char *function)
{
    fake_trace("%s", function);
    return count(function, true);
}

int fake_event(const char *name)
{
    return count(name, false);
}

uint64_t fake_gpu_calls(const char *function)
{
    pthread_mutex_lock(&lock);
    uint64_t calls = function ? GPOINTER_TO_SIZE(g_hash_table_lookup(counts, function)) : total;
    pthread_mutex_unlock(&lock);
    return calls;
}
