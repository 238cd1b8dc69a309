#include "bench/harness/problem.h"

#include <string.h>

typedef struct {
    const char *path;
    unsigned line;
    char **words; /* those of the line that are still to be read */
} reader;

static const char *next_word(reader *in, const char *what)
{
    if (!*in->words)
        bench_fail("%s:%u: %s is missing", in->path, in->line, what);
    return *in->words++;
}

static _Noreturn void reject(const reader *in, const char *word, const char *what)
{
    bench_fail("%s:%u: '%s' is not %s", in->path, in->line, word, what);
}

static int read_choice(reader *in, const char *const *choices, const char *what)
{
    const char *word = next_word(in, what);
    for (int i = 0; choices[i]; i++)
        if (g_str_equal(word, choices[i]))
            return i;
    reject(in, word, what);
}

static double read_number(reader *in)
{
    const char *word = next_word(in, "a number");
    char *end = NULL;
    double number = g_ascii_strtod(word, &end);
    if (*end)
        reject(in, word, "a number");
    return number;
}

/* Reads AxBxC and gives the product. A range also takes the factors. */
static size_t read_size(reader *in, kiln_range *range)
{
    const char *word = next_word(in, "a size");
    g_auto(GStrv) factors = g_strsplit(word, "x", -1);
    size_t product = 1;
    for (unsigned i = 0; factors[i]; i++) {
        guint64 factor = 0;
        if (!g_ascii_string_to_unsigned(factors[i], 10, 1, INT32_MAX / product, &factor, NULL) ||
            (range && i == 3))
            reject(in, word, "a size below 2^31");
        product *= factor;
        if (range)
            range->size[range->dims++] = factor;
    }
    return product;
}

static void read_fill(reader *in, argument *arg, const char *rule)
{
    arg->fill = fill_rule_find(rule);
    if (!arg->fill)
        reject(in, rule, "a fill rule");
    for (int i = 0; i < arg->fill->parameter_count; i++)
        arg->parameters[i] = read_number(in);
}

static void read_argument(reader *in, problem *p)
{
    static const char *const roles[] = {"in", "out", "inout", "local", "value", NULL};
    static const char *const types[] = {"u8", "i32", "u32", "f32", "f64", NULL};
    if (p->argument_count == MAX_ARGUMENTS)
        bench_fail("%s:%u: more than %d arguments", in->path, in->line, MAX_ARGUMENTS);
    argument *arg = &p->arguments[p->argument_count++];
    arg->role = read_choice(in, roles, "a kind of argument");
    arg->name = g_strdup(next_word(in, "a name"));
    arg->type = read_choice(in, types, "a type");
    arg->count = arg->role == ROLE_VALUE ? 1 : read_size(in, NULL);
    if (arg->role == ROLE_IN || arg->role == ROLE_INOUT)
        read_fill(in, arg, next_word(in, "a fill rule"));
    else if (arg->role != ROLE_LOCAL)
        read_fill(in, arg, arg->role == ROLE_VALUE ? "constant" : "zero");
}

static void read_work(reader *in, problem *p)
{
    p->operations = read_size(in, NULL);
    p->divisions = *in->words ? read_size(in, NULL) : 0;
}

static char *read_file(const char *path, size_t *bytes)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, bytes, &error))
        bench_fail("%s", error->message);
    return text;
}

static problem *read_kernel(reader *in)
{
    problem *p = g_new0(problem, 1);
    p->name = g_strdup(next_word(in, "a name"));
    read_size(in, &p->global);
    read_size(in, &p->local);
    p->tolerance = read_number(in);
    g_autofree char *folder = g_path_get_dirname(in->path);
    g_autofree char *source = g_strdup_printf("%s/%s.cl", folder, p->name);
    g_autofree char *ir = g_strdup_printf("%s/%s.bc", folder, p->name);
    if (g_file_test(source, G_FILE_TEST_EXISTS) || !g_file_test(ir, G_FILE_TEST_EXISTS)) {
        p->source = read_file(source, NULL);
    } else {
        size_t bytes = 0;
        char *data = read_file(ir, &bytes);
        p->ir = g_bytes_new_take(data, bytes);
    }
    return p;
}

GPtrArray *manifest_read(const char *path)
{
    GPtrArray *problems = g_ptr_array_new_with_free_func((GDestroyNotify)problem_free);
    g_autofree char *text = read_file(path, NULL);
    g_auto(GStrv) lines =
        g_strsplit(text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        if (!*g_strstrip(lines[i]))
            continue;
        g_auto(GStrv) words = g_regex_split_simple("\\s+", lines[i], 0, 0);
        reader in = {path, i + 1, words};
        if (g_str_equal(words[0], "kernel")) {
            in.words++;
            g_ptr_array_add(problems, read_kernel(&in));
        } else if (problems->len > 0 && g_str_equal(words[0], "work")) {
            in.words++;
            read_work(&in, problems->pdata[problems->len - 1]);
        } else if (problems->len > 0) {
            read_argument(&in, problems->pdata[problems->len - 1]);
        } else {
            reject(&in, words[0], "'kernel'");
        }
        if (*in.words)
            reject(&in, *in.words, "expected here");
    }
    return problems;
}

bool manifest_has(const GPtrArray *problems, const char *name)
{
    for (unsigned i = 0; i < problems->len; i++)
        if (g_str_equal(((const problem *)problems->pdata[i])->name, name))
            return true;
    return false;
}
