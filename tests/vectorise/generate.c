/* A grammar, written as tables of text in which $ and a letter stands for a production. */
#include "tests/vectorise/generate.h"

#include <glib.h>
#include <string.h>

typedef struct {
    GRand *random;
    GString *text;
    unsigned loops;  /* around the current statement */
    unsigned labels; /* made so far */
    bool barriers;
} generator;

typedef struct {
    char letter;
    unsigned leaves; /* how many of the first choices end the recursion */
    const char *choices[24];
} production;

static const production grammar[] = {
    {'k', 8, {"0", "1", "2", "3", "5", "17", "64", "100"}},
    {'3', 3, {"0", "1", "2"}},
    {'v', 3, {"a", "b", "c"}},
    {'r', 6, {"<", "<=", ">", ">=", "==", "!="}},
    /* Small, signed, and the same for the whole group. */
    {'U', 4, {"$k", "n", "(int)(in[$k] % 50)", "(int)(g % 11)", "($U + $U)", "($U - $k)"}},
    /* The same, unless the loop counters have come to differ. */
    {'u', 3, {"$U", "i", "j", "($u + $u)", "(int)(u % 9)"}},
    /* Small, signed, and often linear in the lane. */
    {'l',
     3,
     {"x", "(x - $u)", "(x + $u)", "($l + $u)", "($u - $l)", "($l * 2)", "($l * 3)",
      "least($l, $u)", "most($l, $u)", "($l / n)", "($l % n)", "($l >> $3)", "($l & 255)",
      "($l & ~63)", "(int8_t)$l", "(uint8_t)$l", "($l == $u ? $u : $l)", "($l + $l)", "w"}},
    {'e',
     4,
     {"$v", "$v", "(uint32_t)$l", "(uint32_t)$u", "($e + $e)", "($e ^ $e)", "($e * $e)",
      "($e >> $3)", "in[$e % INPUTS]", "in[($l + 2048) & (INPUTS - 1)]",
      "in[most(least($l, 999), 0)]", "table[$e % 6]", "table[($u) & 3]", "($c ? $e : $e)",
      "($e / ($e | 1))", "(uint32_t)((uint64_t)$e * $e >> 29)",
      "(uint32_t)((uint64_t)(uint32_t)$l >> 5)",
      "(uint32_t)((float)($e & 4095) * 0.3F + (float)($e & 63))", "OUT($3)"}},
    {'c',
     5,
     {"($v & 4)", "($l $r $u)", "($u $r $u)", "((uint32_t)$l $r (uint32_t)$u)", "($l $r $l)",
      "($e % 3 == 0)", "($c && $c)", "($c || $c)", "($e < $e)"}},
    {'s',
     7,
     {"$v = $e;", "$v += $e;", "OUT($3) = $e;", "table[$e % 6] = $e;", "w = $l % 500;",
      "u = u * 3 + (uint32_t)$U;", "$j", "if ($c) { $s $s }", "if ($c) { $s } else { $s $s }",
      "if ($c) { $s $j }", "$f", "$f",
      "switch ($e % 5) { case 0: $s case 1: $s break; case 3: $s break; default: $s }",
      "if ($c) kiln_atomic_add(COUNTER($3), $e);", "$g"}},
    /* Statements that the whole group runs together. */
    {'S',
     2,
     {"$s", "shared[ME] = $e; kiln_barrier(); $v ^= shared[(ME + $k) % GROUP]; kiln_barrier();",
      "$S $S", "if ($U $r $U) { $S $S } else { $S }",
      "for (int round = $U % 4; round > 0; round--) { $S g += round; $S }"}},
};

static void expand(generator *g, const char *text, int depth);

static unsigned pick(generator *g, unsigned count)
{
    return g_rand_int_range(g->random, 0, (int)count);
}

static void loop(generator *g, int depth)
{
    static const char *const heads[] = {
        "for (int i = 0, end = $u % 6; i < end; i++)",
        "for (int j = 0, end = $e % 5; j < end; j++)",
        "for (int i = x; i < 400; i += 3 * n)",
        "for (int j = x % 16, fuel = 4; j < n && fuel--; j++)",
    };
    expand(g, heads[pick(g, G_N_ELEMENTS(heads))], depth);
    g->loops++;
    expand(g, " { $s $s }", depth);
    g->loops--;
}

static void jump(generator *g, int depth)
{
    if (g->loops)
        expand(g, pick(g, 2) ? "if ($c) break;" : "if ($c) continue;", depth);
    else
        expand(g, g->barriers ? "$v--;" : "if ($c && $c) return;", depth);
}

/* A loop that can be entered in its middle. */
static void tangle(generator *g, int depth)
{
    unsigned label = g->labels++;
    g_autofree char *text = g_strdup_printf("{ int fuel = $e %% 3; if ($c) goto middle%u; top%u: "
                                            "$s middle%u: $s if (fuel--) goto top%u; }",
                                            label, label, label, label);
    expand(g, text, depth);
}

static void produce(generator *g, char letter, int depth)
{
    const production *rule = grammar;
    while (rule->letter != letter)
        rule++;
    unsigned count = depth > 0 ? g_strv_length((char **)rule->choices) : rule->leaves;
    expand(g, rule->choices[pick(g, count)], depth - 1);
    if (g_ascii_tolower(letter) == 's')
        g_string_append_c(g->text, '\n');
}

static void expand(generator *g, const char *text, int depth)
{
    for (; *text; text++) {
        if (*text != '$')
            g_string_append_c(g->text, *text);
        else if (*++text == 'f')
            loop(g, depth);
        else if (*text == 'j')
            jump(g, depth);
        else if (*text == 'g')
            tangle(g, depth);
        else
            produce(g, *text, strchr("sS", *text) ? depth : (int)pick(g, MAX(depth, 1) + 1));
    }
}

char *test_generate_kernel(unsigned seed, bool barriers)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    generator g = {.random = random, .text = g_string_new(""), .barriers = barriers};
    g_string_printf(g.text, "KERNEL(seed_%u)\n", seed);
    expand(&g,
           "{\nint x = ID, w = x, i = 0, j = 1;\n"
           "uint32_t a = MINE, b = x, c = n, u = 1, g = 2, table[6] = {a, b, c};\n",
           0);
    expand(&g, barriers ? "KILN_LOCAL uint32_t shared[MAX_GROUP];\n$S $S $S" : "$s $s $s $s", 3);
    expand(&g,
           "OUT(3) = a; OUT(4) = b; OUT(5) = c; OUT(6) = w + u + g; OUT(7) = table[a % 6];\n}\n",
           0);
    return g_string_free(g.text, false);
}
