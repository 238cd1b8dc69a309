#include "tests/faults/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* On x86-64 a function may be given more words than it takes. None of these takes a real. */
enum { WORDS = 11, MAX_HOOKS = 256 };
typedef void *any_function(void *, ...);

typedef struct {
    call facts;
    any_function *real;
} hook;

static hook hooks[MAX_HOOKS];
static size_t hook_count;
static hook_judge *fails;
static uintptr_t library_base;

static void *hook_for(const char *name, void *real);

/* ---- A call */

static uintptr_t word_at(int place, void *const *words)
{
    return place == ONLY_COUNTED ? 1 : (uintptr_t)words[place - 1];
}

static void note_taken(const call *facts, void *const *words, void *result, uintptr_t site)
{
    int code = (int)(intptr_t)result;
    bool succeeded = facts->failure == -1 ? code >= 0 : code == 0;
    if (facts->takes == IN_RESULT) {
        if (facts->failure == 0 ? result != NULL : succeeded)
            ledger_add(facts, (uintptr_t)result, site);
    } else if (facts->takes == NOWHERE || !succeeded || !word_at(facts->takes, words)) {
        return;
    } else if (facts->takes == ONLY_COUNTED) {
        ledger_add(facts, word_at(ONLY_COUNTED, words), site);
    } else if (facts->kind == CALL_FILE) {
        for (int end = 0; end < 2; end++)
            ledger_add(facts, ((int *)words[facts->takes - 1])[end], site);
    } else {
        ledger_add(facts, *(uintptr_t *)words[facts->takes - 1], site);
    }
}

static void *call_through(const hook *called, void *const *w, uintptr_t site)
{
    const call *facts = &called->facts;
    if (facts->gives != NOWHERE)
        ledger_remove(facts->kind, word_at(facts->gives, w));
    void *result = called->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
    int error = errno;
    note_taken(facts, w, result, site);
    if (facts->pages && result != MAP_FAILED)
        ledger_add_pages(facts->pages * (((long)w[1] + getpagesize() - 1) / getpagesize()), site);
    if (g_str_has_prefix(facts->name, "clGetExtensionFunctionAddress"))
        result = hook_for(w[1], result);
    errno = error;
    return result;
}

static void *intercept(const hook *called, void *const *words, const void *caller)
{
    const call *facts = &called->facts;
    uintptr_t site = (uintptr_t)caller - library_base;
    int error = errno;
    bool failing = !facts->never_fails && fails(facts, site);
    errno = error;
    if (!failing)
        return call_through(called, words, site);
    if (facts->acts)
        call_through(called, words, site);
    if (facts->code_at == NOWHERE)
        errno = facts->error;
    else if (words[facts->code_at - 1])
        *(int *)words[facts->code_at - 1] = facts->error;
    return GSIZE_TO_POINTER(facts->failure);
}

/* ---- An entry point for each hook */

#define ENTRY(n)                                                                                   \
    static void *enter_##n(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, \
                           void *i, void *j, void *k)                                              \
    {                                                                                              \
        return intercept(&hooks[0##n], (void *[WORDS]){a, b, c, d, e, f, g, h, i, j, k},           \
                         __builtin_return_address(0));                                             \
    }
#define ADDRESS(n) (void *)enter_##n,
/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_IN_OCTAL(X) SIXTY_FOUR(X, 0) SIXTY_FOUR(X, 1) SIXTY_FOUR(X, 2) SIXTY_FOUR(X, 3)
/* clang-format on */

EACH_IN_OCTAL(ENTRY)
static void *const entries[MAX_HOOKS] = {EACH_IN_OCTAL(ADDRESS)};

/* Gives the function itself if it is of no interest. */
static void *hook_for(const char *name, void *real)
{
    static GMutex lock;
    call facts;
    if (!real || !call_find(g_intern_string(name), &facts))
        return real;
    g_mutex_lock(&lock);
    size_t i = 0;
    while (i < hook_count && hooks[i].facts.name != facts.name)
        i++;
    g_assert(i < MAX_HOOKS);
    if (i == hook_count)
        hooks[hook_count++] = (hook){facts, (any_function *)real};
    g_mutex_unlock(&lock);
    return entries[i];
}

/* Kiln finds its drivers' functions so. */
static void *look_up(void *library, const char *name)
{
    return hook_for(name, dlsym(library, name));
}

/* ---- The table of imports */

static void *dynamic_value(const struct link_map *library, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return GSIZE_TO_POINTER(entry->d_un.d_val);
}

static void redirect(const struct link_map *library, Elf64_Sxword list, Elf64_Sxword size)
{
    const Elf64_Rela *items = dynamic_value(library, list);
    const Elf64_Sym *symbols = dynamic_value(library, DT_SYMTAB);
    const char *names = dynamic_value(library, DT_STRTAB);
    size_t page = (size_t)getpagesize();
    for (size_t i = 0; i < (size_t)dynamic_value(library, size) / sizeof *items; i++) {
        uint64_t type = ELF64_R_TYPE(items[i].r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
            continue;
        const char *name = names + symbols[ELF64_R_SYM(items[i].r_info)].st_name;
        void *real = dlsym(RTLD_DEFAULT, name);
        void *own = g_str_equal(name, "dlsym") ? (void *)look_up : hook_for(name, real);
        if (own == real)
            continue;
        char *slot = GSIZE_TO_POINTER(library->l_addr + items[i].r_offset);
        if (mprotect(slot - ((uintptr_t)slot % page), page, PROT_READ | PROT_WRITE) != 0)
            g_error("cannot rewrite libkiln's imports: %s", g_strerror(errno));
        memcpy(slot, (void *)&own, sizeof own);
    }
}

void hooks_install(hook_judge *judge)
{
    Dl_info unused;
    struct link_map *library = NULL;
    if (!dladdr1(dlsym(RTLD_NEXT, "kiln_version"), &unused, (void **)&library, RTLD_DL_LINKMAP))
        g_error("libkiln is not a shared library of this program");
    fails = judge;
    library_base = library->l_addr;
    redirect(library, DT_JMPREL, DT_PLTRELSZ);
    redirect(library, DT_RELA, DT_RELASZ);
}
