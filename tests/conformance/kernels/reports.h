#include <stddef.h>
#include <stdint.h>

typedef struct {
    long long wide;
    double real;
    float single;
    int number, width;
    char word[8];
    char unterminated[4];
} sample;

/* The kernel prints these, and the test formats them with the host's C library. */
#define EACH_FORMAT(PRINT, s)                                                                    \
    PRINT("%d %+i %u %#o %#x %08X|%-5d|%%\n", (s)->number, 7, (s)->number, 8, 255, (s)->number,  \
          (s)->width);                                                                           \
    PRINT("%hhd %hu %ld %llx %zu %jd %td\n", (signed char)(s)->number,                           \
          (unsigned short)(s)->number, (long)(s)->wide, (s)->wide, sizeof *(s),                  \
          (intmax_t)(s)->wide, (ptrdiff_t)-1);                                                   \
    PRINT("%f %.3e %G %a % 9.2f %g\n", (s)->real, (s)->real, 1e-20, (s)->real, (s)->single,      \
          (s)->single * 1e38F * 1e38F);                                                          \
    PRINT("%*d|%*d|%.*f|%c%3c\n", (s)->width, 1, -(s)->width, 2, (s)->width, (s)->real, 'a',     \
          (s)->word[1]);                                                                         \
    PRINT("%s|%8s|%.2s|%s|%.*s|%ls\n", "constant", (s)->word, "cut", (s)->number ? "yes" : "no", \
          (s)->width - 1, (s)->unterminated, L"wide");                                           \
    PRINT("%p\n", (const void *)(s))

void print_formats(const sample *s);
/* Prints "TAG ID" for each work-item. */
void print_ids(int tag);

/* out[i] = table[index[i]], for a range of two dimensions. */
void look_up(int *out, const int *table, const int *index, int count);

enum { SUM_GROUP = 64 };
/* Each group sums its numbers into the first. Item bad_item fails at the given step: 0 is before
 * any barrier, and the rest are trips of the loop. */
void checked_sum(int *numbers, unsigned bad_item, unsigned bad_step);
/* Gives each item of a group the first one's number. An item whose own is negative traps. */
void spread_first(int *numbers);
