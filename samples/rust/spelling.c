// Runs a kernel from another front end: the IR that rustc writes for distance.rs. It measures how
// far each of many misspellings is from a word, and the same is done in C to check it.
//
//   gcc spelling.c -o spelling $(pkg-config --cflags --libs kiln) && ./spelling distance.ll
#include <errno.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 500, MAX_LETTERS = 15, MAX_IR_BYTES = 1 << 24 };

typedef struct {
    uint8_t length;
    char letters[MAX_LETTERS];
} word;

static void must(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "spelling: %s\n", kiln_error_message());
        exit(1);
    }
}

static kiln_kernel *load_kernel(const char *path, const char *name)
{
    static char ir[MAX_IR_BYTES];
    FILE *file = fopen(path, "rb");
    size_t bytes = file ? fread(ir, 1, sizeof ir, file) : 0;
    if (!file || !feof(file)) {
        fprintf(stderr, "spelling: cannot read %s: %s\n", path, strerror(bytes ? EFBIG : errno));
        exit(1);
    }
    fclose(file);

    kiln_module *module;
    kiln_kernel *kernel;
    must(
        !kiln_module_register(NULL, ir, bytes, KILN_DESC(kiln_module_desc, .name = path), &module));
    must(!kiln_module_kernel(module, name, &kernel));
    kiln_module_release(module);
    return kernel;
}

static unsigned random_below(unsigned limit)
{
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % limit;
}

// Skips, mistypes and adds letters at random.
static word misspell(const word *right)
{
    word typed = {0};
    for (int i = 0; i < right->length && typed.length < MAX_LETTERS;) {
        unsigned slip = random_below(12);
        if (slip != 0)
            typed.letters[typed.length++] =
                slip > 2 ? right->letters[i] : 'a' + (int)random_below(26);
        i += slip != 1;
    }
    return typed;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned edit_distance(const word *a, const word *b)
{
    unsigned d[MAX_LETTERS + 1][MAX_LETTERS + 1] = {0};
    for (int i = 0; i <= a->length; i++)
        for (int j = 0; j <= b->length; j++)
            d[i][j] = !i || !j ? (unsigned)(i + j)
                               : least(least(d[i - 1][j], d[i][j - 1]) + 1,
                                       d[i - 1][j - 1] + (a->letters[i - 1] != b->letters[j - 1]));
    return d[a->length][b->length];
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fputs("Usage: spelling FILE, where FILE is the IR that rustc wrote for distance.rs\n",
              stderr);
        return 2;
    }
    kiln_kernel *kernel = load_kernel(argv[1], "measure");
    kiln_queue *queue;
    must(!kiln_queue_create(NULL, NULL, &queue));
    word *query = kiln_malloc_host(queue, sizeof *query);
    word *words = kiln_malloc_host(queue, WORDS * sizeof *words);
    uint32_t *distances = kiln_malloc_host(queue, WORDS * sizeof *distances);
    must(query && words && distances);
    *query = (word){11, "earthenware"};
    for (int i = 0; i < WORDS; i++)
        words[i] = misspell(query);

    kiln_arg args[] = {KILN_ARG(query), KILN_ARG(words), KILN_ARG(distances)};
    must(!kiln_launch(queue, kernel, args, 3,
                      KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(WORDS))));
    must(!kiln_queue_wait(queue));

    int wrong = 0;
    for (int i = 0; i < WORDS; i++)
        wrong += distances[i] != edit_distance(query, &words[i]);
    for (int i = 0; i < 5; i++)
        printf("%-*.*s %u\n", MAX_LETTERS, words[i].length, words[i].letters, distances[i]);
    printf("spelling: %d wrong of %d\n", wrong, WORDS);

    must(!kiln_free(queue, query) && !kiln_free(queue, words) && !kiln_free(queue, distances));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
    return wrong != 0;
}
