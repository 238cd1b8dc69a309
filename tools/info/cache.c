#include "tools/info/cache.h"

#include "lib/compiler/files.h"
#include "lib/compiler/limits.h"
#include "lib/compiler/location.h"
#include "lib/compiler/space.h"

#include <errno.h>
#include <glib.h>

char *cache_examine(bool clear, cache_facts *facts)
{
    *facts = (cache_facts){0};
    kiln_limits limits = {0};
    kiln_arch_error error;
    if (!kiln_limits_fill(&limits, &error))
        return g_strdup(error.text);
    if (!kiln_cache_locate(NULL, &facts->folder))
        return g_strdup_printf("cannot find the cache's folder: %s", g_strerror(errno));
    if (!facts->folder)
        return g_strdup("there is no cache, as there is neither a home folder nor a temporary one "
                        "for it; set KILN_CACHE_DIR");
    kiln_space left;
    if (!kiln_space_trim(facts->folder, clear ? 0 : UINT64_MAX, &left))
        return g_strdup_printf("cannot %s the cache in %s: %s", clear ? "clear" : "read",
                               facts->folder, g_strerror(errno));
    facts->distrust = kiln_folder_distrust(facts->folder);
    facts->files = left.files;
    facts->bytes = left.bytes;
    facts->limit_bytes = (uint64_t)limits.cache_mib * KILN_MIB;
    return NULL;
}
