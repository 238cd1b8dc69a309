/* Splits a value into items. */
#include "arch/item.h"

#define SEPARATORS ",;" BLANKS

bool kiln_arch_parse_list(const char *spelling, kiln_arch_list *list, kiln_arch_error *error)
{
    span rest = span_of(spelling ? spelling : "");
    list->count = 0;
    for (take_while(&rest, SEPARATORS); rest.at < rest.end; take_while(&rest, SEPARATORS)) {
        span item = take_until(&rest, SEPARATORS);
        kiln_arch_error cause;
        if (!kiln_arch_read_item(item, list, &cause))
            return refuse(error, "'%.*s': %.400s", SPAN_ARGS(item), cause.text);
    }
    if (list->count == 0)
        list->items[list->count++] = (kiln_arch){0};
    return true;
}

bool kiln_arch_parse(const char *spelling, kiln_arch *arch, kiln_arch_error *error)
{
    kiln_arch_list list;
    if (!kiln_arch_parse_list(spelling, &list, error))
        return false;
    span value = span_of(spelling ? spelling : "");
    if (list.count > 1)
        return refuse(error, "'%.*s' names %zu architectures (%s, %s%s); choose one",
                      SPAN_ARGS(value), list.count, kiln_arch_print(&list.items[0]).text,
                      kiln_arch_print(&list.items[1]).text, list.count > 2 ? ", ..." : "");
    if (!list.items[0].processor)
        return refuse(error,
                      "'%.*s' means whichever devices are present, but one architecture is needed "
                      "here, such as cpu, sm_86, gfx908 or spirv64",
                      SPAN_ARGS(value));
    *arch = list.items[0];
    return true;
}
