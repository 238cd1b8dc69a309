/* A grammar, written as tables of text in which @ parts the choices, and $ and a letter stands for
 * a production. Each kernel gets only some of the features, so that a rare one is not drowned by
 * the rest (Groce and others, "Swarm Testing", ISSTA 2012). */
#include "tests/vectorise/generate.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    BARRIERS = 1 << 0,
    SUBGROUPS = 1 << 1,
    ATOMICS = 1 << 2,
    STRUCTS = 1 << 3,
    ARRAYS = 1 << 4,
    WIDTHS = 1 << 5,
    GOTOS = 1 << 6,
    FEATURE_COUNT = 7
};

typedef struct {
    GRand *random;
    GString *text;
    unsigned features;
    unsigned compounds, operators; /* that the kernel, and this statement, may still have */
    unsigned loops;                /* around the current statement */
    unsigned tangles;              /* the same */
    unsigned exit;                 /* the innermost label that lies ahead, or 0 */
    unsigned numbers;              /* given so far to labels and sites */
} generator;

typedef struct {
    char letter;
    unsigned needs;
    const char *leaves, *compounds; /* the choices; only the second kind spends the budget */
    void (*write)(generator *g);    /* in their place */
} production;

static void expand(generator *g, const char *text);

static unsigned pick(generator *g, unsigned count)
{
    return g_rand_int_range(g->random, 0, (int)count);
}

static void site(generator *g)
{
    g_string_append_printf(g->text, "AT(%u)", ++g->numbers);
}

static void loop(generator *g)
{
    static const char *const heads[] = {
        "for (int i = 0, end = $u % 6; i < end; i++",
        "for (int j = 0, end = $e % 5; j < end; j++",
        "for (int i = x; i < 400; i += 3 * n",
        "for (int j = x % 16, fuel = 4; j < n && fuel--; j++",
        "for (int fuel = 3; fuel && $c; fuel--",
    };
    bool tests_last = pick(g, 6) == 0;
    expand(g, tests_last ? "{ int fuel = $e % 3; do" : heads[pick(g, G_N_ELEMENTS(heads))]);
    gssize step = (gssize)g->text->len;
    g->loops++;
    expand(g, " { $s $s }");
    g->loops--;
    g_autofree char *end =
        g_strdup_printf(tests_last ? " while (AT(%u), fuel--); }" : ", AT(%u))", ++g->numbers);
    g_string_insert(g->text, tests_last ? -1 : step, end);
}

/* Where lanes meet depends on which code is inside a loop. So with sub-groups, the optimiser must
 * never be able to prove that a jump is taken. */
static void jump(generator *g)
{
    const char *ways[4];
    unsigned count = 0;
    g_autofree char *skip = g_strdup_printf("goto skip%u;", g->exit);
    if (g->loops) {
        ways[count++] = "break;";
        ways[count++] = "continue;";
    }
    if (g->exit)
        ways[count++] = skip;
    if (!(g->features & BARRIERS) && (!count || pick(g, 3) == 0))
        ways[count++] = "if ($c) return;";
    expand(g, "if ($c");
    if (g->features & SUBGROUPS)
        g_string_append_printf(g->text, " && in[%u + i %% 8] & 3", 100 + 8 * ++g->numbers);
    expand(g, ") ");
    expand(g, count ? ways[pick(g, count)] : "$v--;");
}

static void skipped_block(generator *g)
{
    unsigned outer = g->exit;
    g->exit = ++g->numbers;
    expand(g, "{ $s $j $s ");
    g_string_append_printf(g->text, "skip%u:; }", g->exit);
    g->exit = outer;
}

/* A loop that can be entered in its middle. Which lanes meet in one is unspecified. */
static void tangle(generator *g)
{
    unsigned label = ++g->numbers;
    g_autofree char *text = g_strdup_printf("{ int fuel = $e %% 3; if ($c) goto middle%u; top%u: "
                                            "$s middle%u: $s if (fuel--) goto top%u; }",
                                            label, label, label, label);
    g->tangles++;
    expand(g, text);
    g->tangles--;
}

static const production grammar[] = {
    {'k', .leaves = "0 @ 1 @ 2 @ 3 @ 5 @ 17 @ 64 @ 100"},
    {'3', .leaves = "0 @ 1 @ 2"},
    {'v', .leaves = "a @ b @ c"},
    {'r', .leaves = "< @ <= @ > @ >= @ == @ !="},
    /* Small, signed, and the same for the whole group. */
    {'U', .leaves = "$k @ n @ (int)(in[$k] % 50) @ (int)(g % 11)",
     .compounds = "($U + $U) @ ($U - $k)"},
    /* The same, unless the loop counters have come to differ. */
    {'u', .leaves = "$U @ i @ j", .compounds = "($u + $u) @ (int)(u % 9) @ $I"},
    /* Small, signed, and often linear in the lane. */
    {'l', .leaves = "x @ (x - $u) @ (x + $u)",
     .compounds = "($l + $u) @ ($u - $l) @ ($l * 2) @ ($l * 3) @ least($l, $u) @ most($l, $u) @ "
                  "($l / n) @ ($l % n) @ ($l >> $3) @ ($l & 255) @ ($l & ~63) @ (int8_t)$l @ "
                  "(uint8_t)$l @ ($l == $u ? $u : $l) @ ($l + $l) @ w @ $L"},
    {'e', .leaves = "$v @ $v @ (uint32_t)$l @ (uint32_t)$u @ (uint32_t)$o @ (uint32_t)$m",
     .compounds =
         "($e + $e) @ ($e ^ $e) @ ($e * $e) @ ($e >> $3) @ ($e << $e % 32) @ in[$e % INPUTS] @ "
         "in[($l + 2048) & (INPUTS - 1)] @ in[most(least($l, 999), 0)] @ ($c ? $e : $e) @ "
         "($e / ($e | 1)) @ (uint32_t)((uint64_t)$e * $e >> 29) @ "
         "(uint32_t)((uint64_t)(uint32_t)$l >> 5) @ "
         "(uint32_t)((float)($e & 4095) * 0.3F + (float)($e & 63)) @ OUT($3) @ (uint32_t)$y @ "
         "(uint32_t)$y @ (uint32_t)$O"},
    {'c',
     .leaves = "($v & 4) @ ($l $r $u) @ ($u $r $u) @ ((uint32_t)$l $r (uint32_t)$u) @ ($l $r $l)",
     .compounds = "($e % 3 == 0) @ ($c && $c) @ ($c || $c) @ ($e < $e) @ ($O $r $O)"},
    {'s',
     .leaves = "$v = $e; @ $v += $e; @ OUT($3) = $e; @ w = $l % 500; @ u = u * 3 + (uint32_t)$U; @ "
               "$j @ $x @ $x @ $x @ $x @ $a @ $a @ $M @ $M @ $M @ $Y @ $Y @ $Y @ $W @ $W @ $W",
     .compounds =
         "if ($c) { $s $s } @ if ($c) { $s } else { $s $s } @ if ($c) { $s $j } @ $f @ $f @ "
         "$f @ switch ($e % 5) { case 0: $s case 1: $s break; case 3: $s break; default: $s } @ "
         "switch ($l) { case 1: case 64: $s break; default: $s case 38: $s } @ if ($c) { $a } @ "
         "$g @ $G"},
    {'n', .write = site},
    {'f', .write = loop},
    {'j', .write = jump},
    {'g', .needs = GOTOS, .write = tangle},
    {'G', .needs = GOTOS, .write = skipped_block},

    /* Integers of odd widths: variables, values and statements. */
    {'o', .needs = WIDTHS, .leaves = "t3 @ t13 @ t24 @ t33 @ t48 @ t64 @ t128"},
    {'O', .needs = WIDTHS,
     .leaves = "$o @ (SIGNED(13))$o @ (SIGNED(40))$o @ (UNSIGNED(21))$l @ (SIGNED(7))$l",
     .compounds =
         "((SIGNED(19))$e >> $e % 19) @ ((UNSIGNED(37))$o / (UNSIGNED(37))($e | 1)) @ "
         "((SIGNED(24))$o % (SIGNED(24))(n + $k)) @ ((UNSIGNED(11))$e << $e % 11) @ (t128 >> 70)"},
    {'W', .needs = WIDTHS,
     .leaves = "$o += $e; @ $o = $O; @ $o *= $e | 1; @ $o ^= $o >> $3; @ $o -= (uint64_t)$O;"},

    /* Structs: one, a member, and statements. */
    {'R', .needs = STRUCTS, .leaves = "one @ other @ shelf[$e % 2] @ (*($c ? &one : &other))"},
    {'m', .needs = STRUCTS,
     .leaves = "$R.tag @ $R.word @ $R.halves[$e % 3] @ $R.wide @ $R.low @ $R.middle @ $R.high @ "
               "$R.as.bytes[$e % 4]"},
    {'M', .needs = STRUCTS,
     .leaves = "$m = $e; @ $m += $e; @ $R = $R; @ one = stirred($R, $e); @ $R.as.word ^= $e;"},

    /* Private arrays: an element, and statements. */
    {'y', .needs = ARRAYS,
     .leaves = "table[$e % 6] @ table[($u) & 3] @ bytes[$e % 11] @ bytes[($l) & 7] @ "
               "grid[$e % 3][($u) & 1] @ grid[$3][$e % 2] @ (*($c ? &table[$3] : &$v))"},
    {'Y', .needs = ARRAYS,
     .leaves = "$y = $e; @ $y += $e; @ $v ^= $y; @ memcpy(bytes + $e % 4, table, $e % 8); @ "
               "memset(bytes + $3, $l, $e % 9); @ memmove(table + $3, table + $e % 3, 12);"},

    /* Each counter takes one commutative operation. Only an item's own slots give values back. */
    {'p', .needs = ATOMICS,
     .leaves = "KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE @ KILN_ORDER_ACQUIRE, KILN_SCOPE_DEVICE @ "
               "KILN_ORDER_RELEASE, KILN_SCOPE_SYSTEM @ KILN_ORDER_SEQ_CST, KILN_SCOPE_DEVICE"},
    {'a', .needs = ATOMICS,
     .leaves =
         "kiln_atomic_add(COUNTER($3), $e); @ kiln_atomic_add(COUNTER($e % 3), $u); @ "
         "kiln_atomic_fetch_sub(COUNTER($3), $e, $p); @ kiln_atomic_min(COUNTER(3), $e); @ "
         "kiln_atomic_max((int *)COUNTER(4), $e); @ "
         "kiln_atomic_and(COUNTER(5), ~(1U << $e % 32)); @ kiln_atomic_xor(COUNTER(6), $e); @ "
         "add_by_swapping(COUNTER(7), $e, $c && x % 16 == 0); @ "
         "kiln_atomic_add((uint64_t *)COUNTER(8), (uint64_t)$e << 9); @ "
         "atomic_fetch_add((atomic_uchar *)COUNTER(10) + $e % 8, $e); @ "
         "$v ^= kiln_atomic_exchange(&OUT($3), $e, $p); @ "
         "$v += kiln_atomic_fetch_or(&OUT($3), $e, $p); @ "
         "$v += kiln_atomic_load(&OUT($3), $p); @ kiln_atomic_store(&OUT($3), $e, $p); @ "
         "{ uint32_t seen = $c ? OUT(1) : $e; $v += kiln_atomic_compare_exchange(&OUT(1), &seen, "
         "$e, $p); $v ^= seen; } @ "
         "kiln_atomic_fence($p);"},

    /* Sub-groups: an exchange is a whole statement, as C does not order the parts of one. */
    {'I', .needs = SUBGROUPS, .leaves = "(int)kiln_subgroup_id() @ (int)kiln_subgroup_items()"},
    {'L', .needs = SUBGROUPS, .leaves = "(int)kiln_subgroup_lane()"},
    {'q', .leaves =
              "KILN_OP_ADD @ KILN_OP_MUL @ KILN_OP_MIN @ KILN_OP_MAX @ KILN_OP_AND @ KILN_OP_OR @ "
              "KILN_OP_XOR"},
    {'Q', .leaves = "reduce @ scan_inclusive @ scan_exclusive"},
    {'x', .needs = SUBGROUPS,
     .leaves =
         "{ $n; $v += folded(kiln_subgroup_ballot($c)); } @ "
         "{ $n; $v ^= folded(kiln_subgroup_ballot(true)); } @ "
         "{ $n; OUT($3) += folded(kiln_subgroup_ballot(true)); } @ "
         "{ $n; if (kiln_subgroup_any($c)) $v++; } @ { $n; u += kiln_subgroup_all($c); } @ "
         "{ $n; $v += kiln_subgroup_shuffle($e, active_lane($e)); } @ "
         "{ $n; w = kiln_subgroup_broadcast($l, active_lane($k)) % 500; } @ "
         "{ $n; $v ^= folded(kiln_subgroup_shuffle((uint64_t)$e << 20, active_lane($l))); } @ "
         "{ $n; $v += kiln_subgroup_$Q($e, $q); } @ { $n; $v += kiln_subgroup_$Q($l, $q); }"},

    /* Statements that the whole group runs together. */
    {'X', .needs = SUBGROUPS,
     .leaves = "{ $n; $v += kiln_subgroup_shuffle_up($e, $k); } @ "
               "{ $n; $v += kiln_subgroup_shuffle_down($e, $e % 9); } @ "
               "{ $n; $v += kiln_subgroup_shuffle_xor($e, $k); } @ $v += kiln_group_$Q($e, $q); @ "
               "$v += kiln_group_broadcast($e, (unsigned)$U % GROUP) + kiln_subgroup_count(); @ "
               "{ $n; shared[ME] = $e; kiln_subgroup_barrier(); $v ^= shared[NEXT_LANE]; "
               "kiln_barrier(); }"},
    {'A', .needs = ATOMICS,
     .leaves = "shared[ME] = 0; kiln_barrier(); if ($c) kiln_atomic_add(&shared[$e % 3], $e); "
               "kiln_barrier(); $v ^= shared[$3]; kiln_barrier();"},
    {'S', .needs = BARRIERS,
     .leaves = "$s @ $s @ $X @ $A @ "
               "shared[ME] = $e; kiln_barrier(); $v ^= shared[(ME + $k) % GROUP]; kiln_barrier();",
     .compounds = "$S $S @ if ($U $r $U) { $S $S } else { $S } @ "
                  "for (int round = $U % 4; round > 0; round--) { $S g += round; $S $n; } @ "
                  "for (int round = 3; round--;) { $S $n; if ($U $r $U) break; if ($U < 9) "
                  "continue; $S $n; } @ "
                  "switch ($U & 3) { case 0:; $S case 2:; $S break; default:; $S }"},
};

/* What a feature adds before and after a kernel's statements. */
static const struct {
    unsigned feature;
    const char *before, *after;
} variables[] = {
    {BARRIERS, "KILN_LOCAL uint32_t shared[MAX_GROUP];", ""},
    {WIDTHS,
     "UNSIGNED(3) t3 = b; UNSIGNED(13) t13 = a; UNSIGNED(24) t24 = c; UNSIGNED(33) t33 = -x;\n"
     "UNSIGNED(48) t48 = a; uint64_t t64 = a; unsigned __int128 t128 = (int)a;",
     "a += t3 + t13 + t24 + folded(t33 ^ t48 ^ t64 ^ t128 ^ t128 >> 64);"},
    {STRUCTS, "record one = RECORD(a), other = RECORD(c), shelf[2] = {RECORD(b), RECORD(7)};",
     "b += digest(one) + 3 * digest(other) + digest(shelf[a % 2]);"},
    {ARRAYS,
     "uint32_t table[6] = {a, b, c};\n"
     "uint8_t bytes[11] = {a, b, 3, c}; uint64_t grid[3][2] = {{a, 1}, {b, c}};",
     "OUT(7) = table[a % 6] + bytes[a % 11] + folded(grid[a % 3][b % 2]);"},
};

static const production *production_of(char letter)
{
    const production *rule = grammar;
    while (rule->letter != letter)
        rule++;
    return rule;
}

static bool is_allowed(const generator *g, const char *choice)
{
    for (const char *at = choice; (at = strchr(at, '$')); at++)
        if (production_of(at[1])->needs & ~g->features || (at[1] == 'x' && g->tangles))
            return false;
    return true;
}

/* Statements share one budget, which they may spend on nesting or on length. */
static void produce(generator *g, const production *rule, unsigned *budget)
{
    g_autofree char *all = g_strjoin(" @ ", rule->leaves, *budget ? rule->compounds : NULL, NULL);
    g_auto(GStrv) choices = g_strsplit(all, " @ ", -1);
    g_auto(GStrv) leaves = g_strsplit(rule->leaves, " @ ", -1);
    unsigned choice;
    do
        choice = pick(g, g_strv_length(choices));
    while (!is_allowed(g, choices[choice]));
    *budget -= choice >= g_strv_length(leaves);
    expand(g, choices[choice]);
}

static void expand(generator *g, const char *text)
{
    for (; *text; text++) {
        if (*text != '$') {
            g_string_append_c(g->text, *text);
            continue;
        }
        const production *rule = production_of(*++text);
        if (rule->write) {
            rule->write(g);
        } else if (g_ascii_tolower(*text) == 's') {
            g->operators = pick(g, 4);
            produce(g, rule, &g->compounds);
            g_string_append_c(g->text, '\n');
        } else {
            produce(g, rule, &g->operators);
        }
    }
}

char *test_generate_kernel(unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    generator g = {.random = random, .text = g_string_new("")};
    for (unsigned bit = 0; bit < FEATURE_COUNT; bit++)
        g.features |= (unsigned)(pick(&g, 4) == 0) << bit;
    g_string_printf(g.text, "KERNEL(seed_%u)\n{\nint x = ID, w = x, i = n / 100, j = n / 30;\n",
                    seed);
    g_string_append(g.text, "uint32_t a = MINE, b = x, c = n, u = 1, g = 2;\n");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g.features & variables[i].feature)
            g_string_append_printf(g.text, "%s\n", variables[i].before);

    g.compounds = pick(&g, 16) ? 1 + pick(&g, 3) : 10;
    while (g.compounds > 0)
        expand(&g, g.features & BARRIERS ? "$S" : "$s");

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g.features & variables[i].feature)
            g_string_append_printf(g.text, "%s\n", variables[i].after);
    g_string_append(g.text, "OUT(3) = a; OUT(4) = b; OUT(5) = c; OUT(6) = w + u + g;\n}\n");
    return g_string_free(g.text, false);
}
