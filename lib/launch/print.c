/* The C library formats each conversion, but never sees the kernel's format: it gets one rebuilt
 * here, with a value of the very type that it names. A conversion that is malformed, or whose value
 * is missing or of the wrong kind, is printed as it was written. */
#include "lib/launch/print.h"

#include "common/format.h"
#include "common/report.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

typedef struct {
    kiln_bytes texts;
    const char *types;
    const uint64_t *words; /* those after the signature */
    FILE *stream;
    bool starved;
} record;

typedef struct {
    char type; /* NUL if there is no such value */
    const uint64_t *word;
} value;

static bool is_copied(char type)
{
    return type == KILN_PRINT_STRING || type == KILN_PRINT_WIDE_STRING;
}

static uint64_t words_of(char type, uint64_t word)
{
    bool has_bytes = is_copied(type) && word != UINT64_MAX;
    return 1 + (has_bytes ? (word / sizeof word) + (word % sizeof word != 0) : 0);
}

static value value_at(const record *call, unsigned number)
{
    const char *type = call->types;
    const uint64_t *word = call->words;
    for (; *type && number > 0; type++, number--)
        word += words_of(*type, *word);
    return (value){*type, word};
}

/* A copy that ends in a NUL of either width, from malloc; or NULL. */
static void *string_of(record *call, value string)
{
    bool constant = string.type == KILN_PRINT_TEXT;
    if (!constant && (!is_copied(string.type) || *string.word == UINT64_MAX))
        return NULL;
    char *copy = constant ? strdup(kiln_report_text_at(call->texts, *string.word))
                          : calloc(1, *string.word + (2 * sizeof(wchar_t)));
    call->starved |= !copy;
    return copy && !constant ? memcpy(copy, string.word + 1, *string.word) : copy;
}

static double real_of(value real)
{
    float narrow;
    double wide;
    memcpy(&narrow, real.word, sizeof narrow);
    memcpy(&wide, real.word, sizeof wide);
    return real.type == KILN_PRINT_FLOAT ? narrow : wide;
}

static uint64_t integer_of(const kiln_conversion *conversion, uint64_t word)
{
    unsigned unused = 64 - conversion->bits;
    return strchr("di", conversion->letter) ? (uint64_t)((int64_t)(word << unused) >> unused)
                                            : word << unused >> unused;
}

static bool suits(char letter, char type)
{
    if (letter == 's')
        return type == KILN_PRINT_TEXT || is_copied(type);
    if (strchr("fFeEgGaA", letter))
        return type == KILN_PRINT_FLOAT || type == KILN_PRINT_DOUBLE;
    return letter != 'n' && (type == KILN_PRINT_INTEGER || type == KILN_PRINT_POINTER);
}

static bool is_printable(const record *call, const kiln_conversion *conversion)
{
    const unsigned stars[] = {conversion->width.value, conversion->precision.value};
    bool printable = conversion->letter;
    for (unsigned i = 0; i < 2; i++)
        printable &= !stars[i] || value_at(call, stars[i]).type == KILN_PRINT_INTEGER;
    for (unsigned lane = 0; printable && lane < conversion->lanes; lane++)
        printable = suits(conversion->letter, value_at(call, conversion->value + lane).type);
    return printable;
}

static int field_of(const record *call, kiln_field field)
{
    int size = field.value ? (int)*value_at(call, field.value).word : field.given;
    if (size < -KILN_MAX_FIELD)
        return -KILN_MAX_FIELD;
    return size < KILN_MAX_FIELD ? size : KILN_MAX_FIELD;
}

/* One conversion, with its width and precision as arguments. */
static void emit(const record *call, const kiln_conversion *conversion, const char *length, ...)
{
    char format[32];
    KILN_FORMAT(format, "%%%s*.*%s%c", conversion->flags, length, conversion->letter);
    va_list arguments;
    va_start(arguments, length);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wmissing-format-attribute"
    (void)vfprintf(call->stream, format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
}

static void print_value(record *call, const kiln_conversion *conversion, value given)
{
    int width = field_of(call, conversion->width);
    int precision = field_of(call, conversion->precision);
    if (conversion->letter == 's') {
        void *string = string_of(call, given);
        bool wide = string && given.type == KILN_PRINT_WIDE_STRING;
        emit(call, conversion, wide ? "l" : "", width, precision, string ? string : "(null)");
        free(string);
    } else if (conversion->letter == 'c') {
        emit(call, conversion, conversion->bits == 64 ? "l" : "", width, -1, (int)*given.word);
    } else if (conversion->letter == 'p') {
        void *pointer;
        memcpy((void *)&pointer, given.word, sizeof pointer);
        emit(call, conversion, "", width, -1, pointer);
    } else if (given.type == KILN_PRINT_FLOAT || given.type == KILN_PRINT_DOUBLE) {
        emit(call, conversion, "", width, precision, real_of(given));
    } else {
        emit(call, conversion, "j", width, precision, integer_of(conversion, *given.word));
    }
}

static void print_conversion(record *call, const kiln_conversion *conversion)
{
    if (conversion->letter == '%') {
        (void)fputc('%', call->stream);
    } else if (!is_printable(call, conversion)) {
        (void)fwrite(conversion->start, 1, conversion->end - conversion->start, call->stream);
    } else {
        for (unsigned lane = 0; lane < conversion->lanes; lane++) {
            (void)fputs(lane ? "," : "", call->stream);
            print_value(call, conversion, value_at(call, conversion->value + lane));
        }
    }
}

static void print_record(record *call)
{
    char *text = string_of(call, value_at(call, 0));
    kiln_format format = {.rest = text ? text : ""};
    const char *plain = format.rest;
    for (kiln_conversion conversion; kiln_format_next(&format, &conversion);) {
        (void)fwrite(plain, 1, conversion.start - plain, call->stream);
        print_conversion(call, &conversion);
        plain = conversion.end;
    }
    (void)fputs(plain, call->stream);
    free(text);
}

/* Gives the word after the record, or NULL if that would lie beyond end. */
static const uint64_t *read_record(const uint64_t *word, const uint64_t *end, record *call)
{
    call->types = kiln_report_text_at(call->texts, *word);
    bool to_stderr = *call->types == KILN_PRINT_TO_STDERR;
    call->stream = to_stderr ? stderr : stdout;
    call->types += to_stderr;
    call->words = ++word;
    for (const char *type = call->types; *type; type++) {
        if (word == end || words_of(*type, *word) > (uint64_t)(end - word))
            return NULL;
        word += words_of(*type, *word);
    }
    return word;
}

bool kiln_print_records(kiln_bytes texts, const uint64_t *words, size_t count)
{
    const uint64_t *end = words + count;
    record call = {.texts = texts};
    flockfile(stdout);
    while (words < end && (words = read_record(words, end, &call)))
        print_record(&call);
    (void)fflush(stdout);
    funlockfile(stdout);
    return !call.starved;
}
