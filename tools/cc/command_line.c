#include "tools/cc/command_line.h"

#include <string.h>

/* Deeper response files go to clang unread, which reports a cycle. */
enum { MAX_RESPONSE_DEPTH = 16 };

#define IS_ONE_OF(text, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, text)

typedef struct {
    kiln_command_line *line;
    char *waiting; /* the option whose value comes next */
    bool in_headers;
    unsigned own_arguments;
} reader;

/* Those whose value could be mistaken for an option, or for the only input. */
static bool takes_value(const char *option)
{
    return IS_ONE_OF(option, "-o", "-x", "-D", "-U", "-I", "-L", "-MF", "-MT", "-MQ", "-include",
                     "-isystem", "-iquote", "-idirafter", "-isysroot", "-target", "-mllvm",
                     "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor");
}

static bool is_optimisation_level(const char *option)
{
    return (g_str_has_prefix(option, "-O") && !g_str_has_prefix(option, "-ObjC")) ||
           g_str_has_prefix(option, "--optimize");
}

static void note_language(reader *state, const char *language)
{
    state->in_headers = g_str_has_suffix(language, "-header");
}

static void note_clang_argument(reader *state, const char *arg)
{
    kiln_command_line *line = state->line;
    if (arg[0] != '-' || !arg[1])
        line->has_linker_input |= !state->in_headers && !g_str_has_suffix(arg, ".h");
    else if (takes_value(arg))
        state->waiting = g_strdup(arg);
    else if (g_str_has_prefix(arg, "-x"))
        note_language(state, arg + strlen("-x"));
    else if (g_str_has_prefix(arg, "-l") || g_str_has_prefix(arg, "-Wl,"))
        line->has_linker_input = true;
    else if (is_optimisation_level(arg))
        line->optimises = !IS_ONE_OF(arg, "-O0", "--optimize=0");
    else if (g_str_has_prefix(arg, "--config")) /* it may hold a level */
        line->optimises = true;

    line->cannot_link_shared |= IS_ONE_OF(arg, "-static", "--static", "-static-pie", "-r");
    line->records_optimisations |= g_str_has_prefix(arg, "-fsave-optimization-record=");
    line->help |= IS_ONE_OF(arg, "--help", "-help");
    line->version |= !strcmp(arg, "--version");
}

static void add_arch(kiln_command_line *line, const char *list)
{
    line->arch = line->arch ? g_string_append_c(line->arch, ',') : g_string_new("");
    g_string_append(line->arch, list);
}

static bool take_own_option(reader *state, const char *arg)
{
    if (!strcmp(arg, "--arch"))
        state->waiting = g_strdup(arg);
    else if (g_str_has_prefix(arg, "--arch="))
        add_arch(state->line, arg + strlen("--arch="));
    else if (!strcmp(arg, "--unsupported-arch"))
        state->line->unsupported_arch = true;
    else
        return false;
    return true;
}

static bool take_value(reader *state, const char *value)
{
    g_autofree char *option = g_steal_pointer(&state->waiting);
    if (!strcmp(option, "-x"))
        note_language(state, value);
    if (strcmp(option, "--arch") != 0)
        return false;
    add_arch(state->line, value);
    return true;
}

static void read_argument(reader *state, const char *arg)
{
    kiln_command_line *line = state->line;
    bool is_value = state->waiting;
    if (line->operands->len || (!is_value && !strcmp(arg, "--"))) {
        g_ptr_array_add(line->operands, g_strdup(arg));
        line->has_linker_input = true;
    } else if (is_value ? take_value(state, arg) : take_own_option(state, arg)) {
        state->own_arguments++;
    } else {
        g_ptr_array_add(line->options, g_strdup(arg));
        if (!is_value)
            note_clang_argument(state, arg);
    }
}

static char **split_response_file(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    const char *mark = "\xEF\xBB\xBF";
    char *start = g_strdelimit(text + (g_str_has_prefix(text, mark) ? strlen(mark) : 0), "\r", ' ');
    char **args = NULL;
    return g_shell_parse_argv(start, NULL, &args, NULL) ? args : NULL;
}

static void read_arguments(reader *state, char **args, unsigned depth)
{
    for (; *args; args++) {
        const char *path = **args == '@' && depth < MAX_RESPONSE_DEPTH ? *args + 1 : NULL;
        g_auto(GStrv) inner = path ? split_response_file(path) : NULL;
        if (!inner) {
            read_argument(state, *args);
            continue;
        }
        unsigned own = state->own_arguments, options = state->line->options->len;
        read_arguments(state, inner, depth + 1);

        /* Where it can, clang reads the file itself: it may be too long for a command line. */
        if (own == state->own_arguments && !state->line->operands->len &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_set_size(state->line->options, (int)options);
            g_ptr_array_add(state->line->options, g_strdup(*args));
        }
    }
}

void kiln_command_line_read(char **args, kiln_command_line *line)
{
    *line = (kiln_command_line){.options = g_ptr_array_new_with_free_func(g_free),
                                .operands = g_ptr_array_new_with_free_func(g_free)};
    reader state = {.line = line};
    read_arguments(&state, args, 0);
    line->lacks_value = state.waiting;
}
