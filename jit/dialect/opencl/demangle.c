/* Reads the part of the Itanium C++ mangling that OpenCL C's built-in functions use.
 *
 *   _Z5fractDv4_fPU3AS1S_   is   fract(float4, __global float4 *)   with the letters f, f
 */
#include "jit/dialect/opencl/call.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUBSTITUTIONS = 16, MAX_SYMBOL = 200 };

typedef struct {
    const char *next;
    char substitutions[MAX_SUBSTITUTIONS]; /* the letter of each compound type so far */
    unsigned count;
    unsigned lanes; /* of the last vector */
} reader;

static bool accept(reader *in, const char *text)
{
    bool found = g_str_has_prefix(in->next, text);
    in->next += found ? strlen(text) : 0;
    return found;
}

static size_t read_number(reader *in)
{
    char *end;
    size_t number = strtoul(in->next, &end, 10);
    in->next = end;
    return number;
}

/* A length, then that many characters. Gives the length, or 0. */
static size_t skip_name(reader *in)
{
    size_t length = read_number(in);
    if (length > strlen(in->next))
        return 0;
    in->next += length;
    return length;
}

static char remember(reader *in, char letter)
{
    if (in->count < MAX_SUBSTITUTIONS)
        in->substitutions[in->count++] = letter;
    return letter;
}

static bool skip_qualifiers(reader *in)
{
    const char *start = in->next;
    while (accept(in, "U"))
        skip_name(in);
    in->next += strspn(in->next, "rVK");
    return in->next != start;
}

/* Gives the type's letter, '?' for a named type, or 0 on failure. */
static char read_type(reader *in)
{
    if (accept(in, "P") || skip_qualifiers(in))
        return remember(in, read_type(in));
    if (accept(in, "Dv")) {
        in->lanes = read_number(in);
        return (char)(accept(in, "_") ? remember(in, read_type(in)) : 0);
    }
    if (accept(in, "Dh") || accept(in, "DF16_"))
        return 'H';
    if (accept(in, "S")) {
        size_t index = *in->next == '_' ? 0 : read_number(in) + 1;
        /* clang counts a private pointee as qualified, unseen, and so may be ahead of us. */
        return (char)(!accept(in, "_") ? 0 : index < in->count ? in->substitutions[index] : '?');
    }
    if (g_ascii_isdigit(*in->next))
        return (char)(skip_name(in) ? remember(in, '?') : 0);
    return (char)(g_ascii_islower(*in->next) ? *in->next++ : 0);
}

bool kiln_cl_demangle(const char *symbol, kiln_cl_signature *signature)
{
    *signature = (kiln_cl_signature){0};
    reader in = {.next = symbol, .lanes = 1};
    size_t length = strlen(symbol) <= MAX_SYMBOL && accept(&in, "_Z") ? skip_name(&in) : 0;
    if (!length || length >= sizeof signature->name)
        return false;
    memcpy(signature->name, in.next - length, length);
    if (g_str_equal(in.next, "v"))
        return true;
    while (*in.next && signature->count < KILN_CL_MAX_ARGS) {
        signature->letters[signature->count] = read_type(&in);
        if (signature->count == 0)
            signature->first_lanes = in.lanes;
        if (!signature->letters[signature->count++])
            return false;
    }
    return !*in.next;
}

bool kiln_cl_is_signed(char letter)
{
    return letter && strchr("acsil", letter);
}

unsigned kiln_cl_bytes(char letter)
{
    if (strchr("lmd", letter))
        return 8;
    if (strchr("ijf", letter))
        return 4;
    return strchr("stH", letter) ? 2 : 1;
}

char kiln_cl_rounding(const char *name)
{
    const char *suffix = strstr(name, "_rt");
    return (char)(suffix ? suffix[strlen("_rt")] : 0);
}
