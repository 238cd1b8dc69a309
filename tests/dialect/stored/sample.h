/* What both samples work out for item i: a struct by value, a table, a private array, a switch, a
 * loop, and libm. */
typedef struct {
    char tag;
    float scale;
    long offset;
} settings;

static TABLE int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

static int apply(settings given, int i)
{
    switch (i % 4) {
    case 0:
        return given.tag + (int)given.offset;
    case 1:
        return (int)SQRT(given.scale * (float)(i * i));
    default:
        return primes[i % 8];
    }
}

static int value_of(int i)
{
    int counts[8] = {0};
    for (int n = i + 1; n > 1; n = n % 2 ? (3 * n) + 1 : n / 2)
        counts[n % 8]++;
    settings given = {'a', 4.0F, i};
    return apply(given, i) + counts[i % 8];
}
