/* The functions of <ctype.h>, <stdlib.h>, <string.h> and <strings.h> that touch nothing but their
 * arguments, in the "C" locale. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

#define LIBC(result, name, ...)                                  \
    result libc_##name(__VA_ARGS__) __asm__("kiln.libm." #name); \
    result libc_##name(__VA_ARGS__)

typedef unsigned char byte;

/* ---- Integers */

/* clang-format off */
LIBC(int, abs, int n) { return n < 0 ? -n : n; }
LIBC(long, labs, long n) { return n < 0 ? -n : n; }
LIBC(long, llabs, long n) { return n < 0 ? -n : n; }
LIBC(long, imaxabs, long n) { return n < 0 ? -n : n; }
LIBC(div_t, div, int a, int b) { return (div_t){a / b, a % b}; }
LIBC(ldiv_t, ldiv, long a, long b) { return (ldiv_t){a / b, a % b}; }
LIBC(ldiv_t, lldiv, long a, long b) { return libc_ldiv(a, b); }
LIBC(ldiv_t, imaxdiv, long a, long b) { return libc_ldiv(a, b); }
LIBC(int, ffs, int n) { return __builtin_ffs(n); }
LIBC(int, ffsl, long n) { return __builtin_ffsl(n); }
LIBC(int, ffsll, long n) { return __builtin_ffsl(n); }

/* Macros in optimised code, but calls at -O0. */
LIBC(uint32_t, htonl, uint32_t n) { return __builtin_bswap32(n); }
LIBC(uint32_t, ntohl, uint32_t n) { return __builtin_bswap32(n); }
LIBC(uint16_t, htons, uint16_t n) { return __builtin_bswap16(n); }
LIBC(uint16_t, ntohs, uint16_t n) { return __builtin_bswap16(n); }
/* clang-format on */

/* ---- Characters */

#define WITHIN(c, first, last) ((unsigned)(c) - (first) <= (unsigned)(last) - (first))
#define IS_upper(c) WITHIN(c, 'A', 'Z')
#define IS_lower(c) WITHIN(c, 'a', 'z')
#define IS_digit(c) WITHIN(c, '0', '9')
#define IS_print(c) WITHIN(c, ' ', '~')
#define IS_graph(c) WITHIN(c, '!', '~')
#define IS_alpha(c) IS_lower((c) | 32)
#define IS_alnum(c) (IS_alpha(c) || IS_digit(c))
#define IS_xdigit(c) (IS_digit(c) || WITHIN((c) | 32, 'a', 'f'))
#define IS_punct(c) (IS_graph(c) && !IS_alnum(c))
#define IS_space(c) ((c) == ' ' || WITHIN(c, '\t', '\r'))
#define IS_blank(c) ((c) == ' ' || (c) == '\t')
#define IS_cntrl(c) (WITHIN(c, 0, 31) || (c) == 127)
#define TO_LOWER(c) (IS_upper(c) ? (c) + 32 : (c))
#define TO_UPPER(c) (IS_lower(c) ? (c) - 32 : (c))

/* clang-format off */
#define CLASSES(X, c) \
    X(upper, c) X(lower, c) X(digit, c) X(print, c) X(graph, c) X(alpha, c) \
    X(alnum, c) X(xdigit, c) X(punct, c) X(space, c) X(blank, c) X(cntrl, c)
#define AS_FUNCTION(class, unused) LIBC(int, is##class, int c) { return IS_##class(c); }
CLASSES(AS_FUNCTION, )
LIBC(int, tolower, int c) { return TO_LOWER(c); }
LIBC(int, toupper, int c) { return TO_UPPER(c); }

/* glibc's macros index tables, from -128 to 255, which they find through these functions. */
#define AS_BIT(class, c) | (IS_##class(c) ? _IS##class : 0)
#define CLASS_BITS(c) (0 CLASSES(AS_BIT, c))
#define EACH_4(F, c) F(c), F((c) + 1), F((c) + 2), F((c) + 3)
#define EACH_16(F, c) EACH_4(F, c), EACH_4(F, (c) + 4), EACH_4(F, (c) + 8), EACH_4(F, (c) + 12)
#define EACH_64(F, c) EACH_16(F, c), EACH_16(F, (c) + 16), EACH_16(F, (c) + 32), EACH_16(F, (c) + 48)
#define EACH_128(F, c) EACH_64(F, c), EACH_64(F, (c) + 64)
#define SAME(c) (c)
#define TABLE(type, name, ...) \
    LIBC(const type *const *, name, void) \
    { \
        static const type table[384] = {__VA_ARGS__}; \
        static const __typeof__(type) *const origin = table + 128; \
        return &origin; \
    }
TABLE(unsigned short, __ctype_b_loc, [128] = EACH_128(CLASS_BITS, 0))
TABLE(int32_t, __ctype_tolower_loc, EACH_128(SAME, -128), EACH_128(TO_LOWER, 0), EACH_128(SAME, 128))
TABLE(int32_t, __ctype_toupper_loc, EACH_128(SAME, -128), EACH_128(TO_UPPER, 0), EACH_128(SAME, 128))
/* clang-format on */

/* ---- Comparing and searching. Optimisers put some of these in place of loops. */

LIBC(size_t, strnlen, const byte *text, size_t most)
{
    size_t length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

#define DEFINE_LENGTH(name, letter)        \
    LIBC(size_t, name, const letter *text) \
    {                                      \
        size_t length = 0;                 \
        while (text[length])               \
            length++;                      \
        return length;                     \
    }
DEFINE_LENGTH(strlen, byte)
DEFINE_LENGTH(wcslen, wchar_t)

LIBC(int, memcmp, const byte *a, const byte *b, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

#define DEFINE_COMPARISON(name, fold)                          \
    LIBC(int, name, const byte *a, const byte *b, size_t most) \
    {                                                          \
        for (size_t i = 0; i < most; i++)                      \
            if (!a[i] || fold(a[i]) != fold(b[i]))             \
                return fold(a[i]) - fold(b[i]);                \
        return 0;                                              \
    }
DEFINE_COMPARISON(strncmp, SAME)
DEFINE_COMPARISON(strncasecmp, libc_tolower)

LIBC(const byte *, memchr, const byte *from, int wanted, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (from[i] == (byte)wanted)
            return from + i;
    return NULL;
}

LIBC(const byte *, strchr, const byte *text, int wanted)
{
    while (*text && *text != (byte)wanted)
        text++;
    return *text == (byte)wanted ? text : NULL;
}

LIBC(const byte *, strrchr, const byte *text, int wanted)
{
    const byte *found = NULL;
    do
        found = *text == (byte)wanted ? text : found;
    while (*text++);
    return found;
}

LIBC(const byte *, strstr, const byte *text, const byte *wanted)
{
    for (size_t length = libc_strlen(wanted); libc_strncmp(text, wanted, length); text++)
        if (!*text)
            return NULL;
    return text;
}

static size_t leading_run(const byte *text, const byte *set, int of_members)
{
    size_t length = 0;
    while (text[length] && (libc_strchr(set, text[length]) != NULL) == of_members)
        length++;
    return length;
}

LIBC(const byte *, strpbrk, const byte *text, const byte *set)
{
    text += leading_run(text, set, 0);
    return *text ? text : NULL;
}

/* clang-format off */
LIBC(int, bcmp, const byte *a, const byte *b, size_t bytes) { return libc_memcmp(a, b, bytes); }
LIBC(int, strcmp, const byte *a, const byte *b) { return libc_strncmp(a, b, SIZE_MAX); }
LIBC(int, strcasecmp, const byte *a, const byte *b) { return libc_strncasecmp(a, b, SIZE_MAX); }
LIBC(size_t, strspn, const byte *text, const byte *set) { return leading_run(text, set, 1); }
LIBC(size_t, strcspn, const byte *text, const byte *set) { return leading_run(text, set, 0); }
/* clang-format on */

/* ---- Copying text */

/* Copies at most that many letters, but no NUL, and gives the end of the copy. */
static byte *put(byte *to, const byte *from, size_t most)
{
    for (; most && *from; most--)
        *to++ = *from++;
    return to;
}

LIBC(byte *, stpcpy, byte *to, const byte *from)
{
    to = put(to, from, SIZE_MAX);
    *to = 0;
    return to;
}

LIBC(byte *, strncpy, byte *to, const byte *from, size_t bytes)
{
    for (byte *end = put(to, from, bytes); end < to + bytes; end++)
        *end = 0;
    return to;
}

LIBC(byte *, strncat, byte *to, const byte *from, size_t most)
{
    *put(to + libc_strlen(to), from, most) = 0;
    return to;
}

/* clang-format off */
LIBC(byte *, strcpy, byte *to, const byte *from) { return libc_stpcpy(to, from), to; }
LIBC(byte *, strcat, byte *to, const byte *from) { return libc_strncat(to, from, SIZE_MAX); }

/* What _FORTIFY_SOURCE calls in their place. */
#define FORTIFIED(name) \
    LIBC(byte *, __##name##_chk, byte *to, const byte *from, __attribute__((unused)) size_t room) \
    { \
        return libc_##name(to, from); \
    }
#define FORTIFIED_COUNTED(name) \
    LIBC(byte *, __##name##_chk, byte *to, const byte *from, size_t count, \
         __attribute__((unused)) size_t room) \
    { \
        return libc_##name(to, from, count); \
    }
FORTIFIED(stpcpy) FORTIFIED(strcpy) FORTIFIED(strcat)
FORTIFIED_COUNTED(strncpy) FORTIFIED_COUNTED(strncat)
    /* clang-format on */

    /* ---- Sorting. The comparison becomes a direct call once these are inlined. */

    typedef int comparison(const void *, const void *);

LIBC(const byte *, bsearch, const void *key, const byte *base, size_t count, size_t size,
     comparison *compare)
{
    while (count) {
        const byte *middle = base + count / 2 * size;
        int order = compare(key, middle);
        if (order == 0)
            return middle;
        base = order > 0 ? middle + size : base;
        count = (count - (order > 0)) / 2;
    }
    return NULL;
}

static void exchange(byte *a, byte *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        byte kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* Heapsort, which needs no stack. The first rounds build the heap, and the rest take it apart. */
LIBC(void, qsort, byte *base, size_t count, size_t size, comparison *compare)
{
    for (size_t root = count / 2; count > 1;) {
        if (root)
            root--;
        else
            exchange(base, base + --count * size, size);
        for (size_t parent = root, child; (child = 2 * parent + 1) < count; parent = child) {
            child +=
                child + 1 < count && compare(base + child * size, base + (child + 1) * size) < 0;
            if (compare(base + parent * size, base + child * size) >= 0)
                break;
            exchange(base + parent * size, base + child * size, size);
        }
    }
}
