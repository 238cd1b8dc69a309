#include "common/paths.h"

#include "common/error.h"
#include "common/text.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Kept once it is known to exist. A failure is not, as its cause may pass. */
static char known_dir[PATH_MAX];
static atomic_bool claimed, known;

static bool find_own_file(char own_file[PATH_MAX])
{
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(known_dir, &info, (void **)&map, RTLD_DL_LINKMAP) || !*map->l_name)
        return realpath("/proc/self/exe", own_file);

    /* The name may be relative to a folder that the application has since left. */
    char origin[PATH_MAX];
    char path[PATH_MAX];
    const char *slash = strrchr(map->l_name, '/');
    return dlinfo(map, RTLD_DI_ORIGIN, origin) == 0 &&
           KILN_FORMAT(path, "%s/%s", origin, slash ? slash + 1 : map->l_name) &&
           realpath(path, own_file);
}

/* False if it does not exist. */
static bool find_private_dir(char private_dir[PATH_MAX])
{
    char own_file[PATH_MAX];
    if (!find_own_file(own_file))
        return false;
    const char *own_dir = dirname(own_file);
    for (const char *way = kiln_private_dir_from_self; *way; way += *way == ':') {
        int length = (int)strcspn(way, ":");
        char path[PATH_MAX];
        char resolved[PATH_MAX];
        if (KILN_FORMAT(path, "%s/%.*s/", own_dir, length, way) && realpath(path, resolved))
            return kiln_text_format(private_dir, PATH_MAX, "%s", resolved);
        /* If none exists, messages about missing files name the place they are installed in. */
        if (!*private_dir)
            kiln_text_format(private_dir, PATH_MAX, "%s/%.*s", own_dir, length, way);
        way += length;
    }
    return false;
}

char *kiln_private_path(const char *name)
{
    char found[PATH_MAX] = "";
    const char *private_dir = atomic_load(&known) ? known_dir : found;
    if (private_dir == found && find_private_dir(found) && !atomic_exchange(&claimed, true)) {
        memcpy(known_dir, found, sizeof found);
        atomic_store(&known, true);
    }
    if (!*private_dir) {
        kiln_error_set("cannot find '%s': the file that Kiln was loaded from is gone", name);
        return NULL;
    }
    char *path = kiln_text_new("%s/%s", private_dir, name);
    if (!path)
        kiln_error_set("no memory for the path of '%s'", name);
    return path;
}
