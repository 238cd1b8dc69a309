/* Pieces of a user's text. Everything here is ASCII only, whatever the application's locale. */
#ifndef KILN_ARCH_TEXT_H
#define KILN_ARCH_TEXT_H

#include "arch/arch.h"

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Writes a message and gives false. A macro, so analysers see the result. */
#define refuse(error, ...) ((void)snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

typedef struct {
    const char *at, *end;
} span;

/* The arguments of "%.*s", cut short so that the rest of a message always fits. */
#define SPAN_ARGS(s) (int)(span_length(s) < 80 ? span_length(s) : 80), (s).at

static inline span span_of(const char *text)
{
    return (span){text, text + strlen(text)};
}

static inline size_t span_length(span s)
{
    return (size_t)(s.end - s.at);
}

static inline int ascii_lower(int c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

/* The next three ignore case; their second argument is in lower case. */
static inline bool take_prefix(span *s, const char *prefix)
{
    const char *at = s->at;
    for (; *prefix; prefix++, at++)
        if (at == s->end || ascii_lower(*at) != *prefix)
            return false;
    s->at = at;
    return true;
}

static inline bool span_is(span s, const char *word)
{
    return take_prefix(&s, word) && s.at == s.end;
}

static inline bool take_suffix(span *s, const char *suffix)
{
    size_t length = strlen(suffix);
    if (span_length(*s) < length || !span_is((span){s->end - length, s->end}, suffix))
        return false;
    s->end -= length;
    return true;
}

/* Removes and returns the longest start of s that is made of characters in set. */
static inline span take_while(span *s, const char *set)
{
    span taken = {s->at, s->at};
    while (taken.end < s->end && is_one_of(*taken.end, set))
        taken.end++;
    s->at = taken.end;
    return taken;
}

/* Removes and returns all that comes before the first character in set. */
static inline span take_until(span *s, const char *set)
{
    span taken = {s->at, s->at};
    while (taken.end < s->end && !is_one_of(*taken.end, set))
        taken.end++;
    s->at = taken.end;
    return taken;
}

static inline span trim(span s, const char *set)
{
    take_while(&s, set);
    while (s.end > s.at && is_one_of(s.end[-1], set))
        s.end--;
    return s;
}

/* False unless s is all digits, or empty, and its value is within the limit. */
static inline bool span_to_number(span s, uint32_t limit, uint32_t *number)
{
    uint64_t value = 0;
    for (; s.at < s.end && *s.at >= '0' && *s.at <= '9' && value <= limit; s.at++)
        value = (10 * value) + (uint64_t)(*s.at - '0');
    *number = (uint32_t)value;
    return s.at == s.end && value <= limit;
}

#define BLANKS " \t\n\r\v\f"
#define QUOTES "\"'"
#define DIGITS "0123456789"

#endif
