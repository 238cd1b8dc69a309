#include "tests/doubles/cuda/ptx/scan.h"

#include "tests/doubles/cuda/ptx/thread.h"

void scan_fail(scanner *in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    in->error = g_strdup_printf("line %u; error   : %s", in->line, cause);
    g_free(cause);
    longjmp(in->on_error, 1);
}

static const char *skip_blanks(scanner *in, const char *at)
{
    for (;;) {
        const char *end = at + 1;
        if (at[0] == '/' && at[1] == '/') {
            end = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            if (!(end = strstr(at + 2, "*/")))
                scan_fail(in, "a comment has no end");
            end += 2;
        } else if (!g_ascii_isspace(*at)) {
            return at;
        }
        for (; at < end; at++)
            in->line += *at == '\n';
    }
}

static bool is_word_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '%';
}

/* An opcode keeps its modifiers, but directives may touch, as in ".reg.b32". */
static const char *word_end(const char *start)
{
    bool is_decimal = g_ascii_isdigit(start[0]) && !g_ascii_isalpha(start[1]);
    const char *at = start + 1;
    for (;; at++) {
        bool signs_exponent = is_decimal && (*at == '-' || *at == '+') && (at[-1] | 32) == 'e';
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_word_letter(*at) && !(*at == '.' && *start != '.') && !signs_exponent)
            return at;
    }
}

const char *scan_take(scanner *in)
{
    const char *taken = in->token;
    if (taken && !*taken)
        scan_fail(in, "the text ends too soon");
    const char *start = skip_blanks(in, in->rest);
    if (is_word_letter(*start) || *start == '.') {
        in->rest = word_end(start);
    } else if (*start == '"') {
        in->rest = strchrnul(start + 1, '"');
        in->rest += *in->rest != 0;
    } else {
        in->rest = start + (*start != 0);
    }
    in->token = g_string_chunk_insert_len(in->words, start, in->rest - start);
    return taken;
}

bool scan_is(const scanner *in, const char *token)
{
    return *in->token == *token && g_str_equal(in->token, token);
}

bool scan_accept(scanner *in, const char *token)
{
    return scan_is(in, token) && scan_take(in);
}

void scan_expect(scanner *in, const char *token)
{
    if (!scan_accept(in, token))
        scan_fail(in, "syntax error near '%s': expected '%s'", in->token, token);
}

void scan_skip_line(scanner *in)
{
    in->rest = strchrnul(in->rest, '\n');
    scan_take(in);
}

void scan_skip_past(scanner *in, const char *token)
{
    while (!scan_accept(in, token))
        scan_take(in);
}

const char *scan_name(scanner *in)
{
    if (!is_word_letter(*in->token) || g_ascii_isdigit(*in->token) || strchr(in->token, '.'))
        scan_fail(in, "syntax error near '%s': expected a name", in->token);
    return scan_take(in);
}

bool scan_is_number(const scanner *in)
{
    return g_ascii_isdigit(*in->token) || *in->token == '-';
}

uint64_t scan_integer(scanner *in)
{
    if (scan_accept(in, "-"))
        return -scan_integer(in);
    char *end;
    uint64_t value = g_ascii_strtoull(in->token, &end, 0);
    if (end == in->token || end[*end == 'U'])
        scan_fail(in, "syntax error near '%s': expected a whole number", in->token);
    scan_take(in);
    return value;
}

uint64_t scan_literal(scanner *in, ptx_type type)
{
    bool negated = scan_accept(in, "-");
    int prefix = in->token[0] == '0' ? g_ascii_tolower(in->token[1]) : 0;
    bool is_hex_real = prefix == 'f' || prefix == 'd';
    if (!is_hex_real && !strchr(in->token, '.'))
        return negated ? -scan_integer(in) : scan_integer(in);

    ptx_type written = {KIND_REAL, prefix == 'f' ? 32 : 64, 1};
    const char *text = scan_take(in);
    uint64_t bits = is_hex_real ? g_ascii_strtoull(text + 2, NULL, 16)
                                : ptx_pack(g_ascii_strtod(text, NULL), written, 0);
    bits ^= (uint64_t)negated << (written.bits - 1);
    if (type.kind < KIND_REAL || type.bits == written.bits)
        return bits;
    return ptx_pack(ptx_unpack(bits, written, false), type, 0);
}

int64_t scan_offset(scanner *in)
{
    return scan_accept(in, "+") || scan_is(in, "-") ? (int64_t)scan_integer(in) : 0;
}
