/* Splits a value into items, and takes from each the flags and prefixes of the tool it was copied
 * from:
 *
 *   -gencode arch=compute_80,code=[sm_80,sm_86];hip:gfx908   ->   compute_80 sm_80 sm_86 gfx908
 */
#include "arch/name.h"

#define SEPARATORS ",;" BLANKS
/* Makefiles escape their quotes, and end their lines, with a backslash. */
#define PADDING QUOTES "[]\\"

typedef struct {
    char text[96];
} quotation;

/* Short, on one line, and not cut inside a UTF-8 character. */
static quotation quote(span s)
{
    quotation quoted = {0};
    size_t room = sizeof quoted.text - sizeof "...", length = span_length(s);
    if (length > room) {
        for (length = room; length > 0 && (s.at[length] & 0xc0) == 0x80;)
            length--;
        memcpy(quoted.text + length, "...", sizeof "...");
    }
    for (size_t i = 0; i < length; i++)
        quoted.text[i] = (char)((unsigned char)s.at[i] < ' ' ? ' ' : s.at[i]);
    return quoted;
}

static bool check_characters(span item, kiln_arch_error *error)
{
    for (const char *at = item.at; at < item.end; at++) {
        unsigned char c = (unsigned char)*at;
        if (c < ' ' || c > '~')
            return refuse(error,
                          "byte %td is a %s character (0x%02x); type it again in plain ASCII",
                          at - item.at + 1, c > 0x7f ? "non-ASCII" : "control", c);
    }
    return true;
}

static void take_flags(span *item)
{
    static const char *const flags[] = {"-arch",
                                        "-gencode",
                                        "--generate-code",
                                        "--offload-arch",
                                        "-fsycl-targets",
                                        "--acpp-targets",
                                        "arch",
                                        "code"};
    /* In this order, since -gencode's value starts with one of the last two. */
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        span rest = *item;
        if (take_prefix(&rest, flags[i]) &&
            (take_prefix(&rest, "=") || (rest.at == rest.end && flags[i][0] == '-')))
            *item = trim(rest, PADDING);
    }
    take_prefix(item, "-d");
    *item = trim(*item, PADDING);
}

static void take_kokkos_option(span *item)
{
    if (take_suffix(item, "=on"))
        take_suffix(item, ":bool");
    /* There it is the host processor alone. */
    if (take_prefix(item, "kokkos_arch_") && span_is(*item, "native"))
        *item = span_of("cpu");
}

/* AdaptiveCpp's cuda: or cuda.explicit-multipass: */
static bool take_flow(span *item, const char *backend)
{
    span rest = *item;
    if (!take_prefix(&rest, backend))
        return false;
    if (take_prefix(&rest, "."))
        take_until(&rest, ":");
    if (!take_prefix(&rest, ":"))
        return false;
    *item = rest;
    return true;
}

typedef struct {
    const char *name; /* NULL: any */
    kiln_family family;
} vendor;

static vendor take_vendor(span *item)
{
    if (take_flow(item, "cuda") || take_prefix(item, "nvidia_gpu_"))
        return (vendor){"NVIDIA", KILN_FAMILY_NVIDIA};
    if (take_flow(item, "hip") || take_prefix(item, "amd_gpu_") ||
        take_prefix(item, "amdgcn-amd-amdhsa--") || take_prefix(item, "hipv4-amdgcn-amd-amdhsa--"))
        return (vendor){"AMD", KILN_FAMILY_AMD};
    return (vendor){0};
}

static void append(kiln_arch_list *list, const kiln_arch *arch)
{
    for (size_t i = 0; i < list->count; i++)
        if (kiln_arch_equal(&list->items[i], arch))
            return;
    list->items[list->count++] = *arch;
}

static bool next_word_follows(span rest)
{
    take_while(&rest, BLANKS PADDING);
    return rest.at < rest.end && !is_one_of(*rest.at, ",;");
}

/* rest is what follows the item. */
static bool read_item(span item, span rest, kiln_arch_list *list, kiln_arch_error *error)
{
    if (!check_characters(item, error))
        return false;
    take_flags(&item);
    if (item.at == item.end)
        return next_word_follows(rest) || refuse(error, "the flag has no value");
    take_kokkos_option(&item);
    vendor wanted = take_vendor(&item);
    if (item.at == item.end)
        return refuse(error, "this names no architecture; add one, such as sm_86 or gfx908");

    kiln_arch_meaning meaning;
    if (!kiln_arch_read_name(item, &meaning, error))
        return false;
    for (size_t i = 0; i < meaning.count; i++) {
        const kiln_arch *arch = &meaning.archs[i];
        if (wanted.name && (!arch->processor || arch->processor->family != wanted.family))
            return refuse(error, "%s is not an %s architecture; leave out the prefix",
                          kiln_arch_print(arch).text, wanted.name);
        append(list, arch);
    }
    return true;
}

/* The end of a number such as 8,6 that starts with this item, or NULL. */
static const char *decimal_comma_end(span item, span rest)
{
    if (span_length(item) == 2)
        take_prefix(&item, "1");
    if (span_length(item) != 1 || !is_one_of(*item.at, DIGITS) || !take_prefix(&rest, ","))
        return NULL;
    return span_length(take_while(&rest, DIGITS)) == 1 ? rest.at : NULL;
}

static bool refuse_item(span item, span rest, const char *cause, kiln_arch_error *error)
{
    const char *end = decimal_comma_end(item, rest);
    if (end)
        return refuse(error, "'%s': this has a decimal comma; write %.*s.%c",
                      quote((span){item.at, end}).text, SPAN_ARGS(item), end[-1]);
    return refuse(error, "'%s': %.400s", quote(item).text, cause);
}

bool kiln_arch_parse_list(const char *spelling, kiln_arch_list *list, kiln_arch_error *error)
{
    list->count = 0;
    if (spelling && strnlen(spelling, KILN_ARCH_MAX_BYTES + 1) > KILN_ARCH_MAX_BYTES)
        return refuse(error, "the list of architectures is over the limit of %d bytes",
                      KILN_ARCH_MAX_BYTES);
    span rest = span_of(spelling ? spelling : ""), last = {0};
    take_prefix(&rest, "\xef\xbb\xbf");
    while (rest.at < rest.end) {
        take_while(&rest, SEPARATORS);
        span item = trim(take_until(&rest, SEPARATORS), PADDING);
        if (item.at == item.end)
            continue;
        kiln_arch_error cause;
        if (!read_item(item, rest, list, &cause))
            return refuse_item(item, rest, cause.text, error);
        last = item;
    }
    /* The one item that is read, yet adds nothing. */
    if (list->count == 0 && last.at)
        return refuse(error,
                      "'%s': gfx000 is not a GPU but the host, in rocm_agent_enumerator's "
                      "output; no AMD GPU was found there",
                      quote(last).text);
    if (list->count == 0)
        append(list, &(kiln_arch){0});
    return true;
}

bool kiln_arch_parse(const char *spelling, kiln_arch *arch, kiln_arch_error *error)
{
    kiln_arch_list list;
    if (!kiln_arch_parse_list(spelling, &list, error))
        return false;
    span value = span_of(spelling ? spelling : "");
    if (list.count > 1)
        return refuse(error, "'%s' names %zu architectures (%s, %s%s); choose one",
                      quote(value).text, list.count, kiln_arch_print(&list.items[0]).text,
                      kiln_arch_print(&list.items[1]).text, list.count > 2 ? ", ..." : "");
    if (!list.items[0].processor)
        return refuse(error,
                      "'%s' means whichever devices are present, but one architecture is needed "
                      "here, such as cpu, sm_86, gfx908 or spirv64",
                      quote(value).text);
    *arch = list.items[0];
    return true;
}
