#include "common/format.h"

#include <string.h>

static bool skip(kiln_format *format, const char *text)
{
    bool found = !strncmp(format->rest, text, strlen(text));
    format->rest += found ? strlen(text) : 0;
    return found;
}

static int read_number(kiln_format *format)
{
    int number = 0;
    for (; *format->rest >= '0' && *format->rest <= '9'; format->rest++) {
        number = (10 * number) + (*format->rest - '0');
        number = number < KILN_MAX_FIELD ? number : KILN_MAX_FIELD;
    }
    return number;
}

/* The 2 of "2$", or 0. */
static unsigned read_position(kiln_format *format)
{
    const char *start = format->rest;
    int position = read_number(format);
    if (position && skip(format, "$"))
        return position;
    format->rest = start;
    return 0;
}

static kiln_field read_field(kiln_format *format)
{
    if (!skip(format, "*"))
        return (kiln_field){.given = read_number(format)};
    unsigned position = read_position(format);
    return (kiln_field){.value = position ? position : ++format->values_taken};
}

static void read_flags(kiln_format *format, char *flags)
{
    for (; *format->rest && strchr("-+ #0'", *format->rest); format->rest++)
        if (!strchr(flags, *format->rest))
            flags[strlen(flags)] = *format->rest;
}

static unsigned read_length(kiln_format *format)
{
    static const struct {
        const char *spelling;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64},
                   {"j", 64}, {"z", 64},  {"t", 64}, {"L", 64}};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        if (skip(format, lengths[i].spelling))
            return lengths[i].bits;
    return 32;
}

bool kiln_format_next(kiln_format *format, kiln_conversion *conversion)
{
    const char *start = strchr(format->rest, '%');
    if (!start)
        return false;
    *conversion = (kiln_conversion){.start = start, .precision.given = -1};
    format->rest = start + 1;
    unsigned position = read_position(format);
    read_flags(format, conversion->flags);
    conversion->width = read_field(format);
    if (skip(format, "."))
        conversion->precision = read_field(format);
    conversion->lanes = skip(format, "v") ? read_number(format) : 1;
    conversion->bits = read_length(format);

    char letter = *format->rest;
    conversion->end = format->rest += letter != '\0';
    if (letter == '%') {
        conversion->letter = letter;
    } else if (letter && strchr("diouxXbBfFeEgGaAcspn", letter) && conversion->lanes > 0) {
        conversion->letter = letter;
        conversion->value = position ? position : format->values_taken + 1;
        format->values_taken += position ? 0 : conversion->lanes;
    }
    return true;
}
