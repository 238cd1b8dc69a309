#include "common/paths.h"

#include "common/error.h"
#include "common/text.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char own_file[PATH_MAX];
static char private_dir[PATH_MAX];

static bool find_own_file(void)
{
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(own_file, &info, (void **)&map, RTLD_DL_LINKMAP) || !*map->l_name)
        return realpath("/proc/self/exe", own_file);

    /* The name may be relative to a folder that the application has since left. */
    char origin[PATH_MAX];
    char path[PATH_MAX];
    const char *slash = strrchr(map->l_name, '/');
    return dlinfo(map, RTLD_DI_ORIGIN, origin) == 0 &&
           KILN_FORMAT(path, "%s/%s", origin, slash ? slash + 1 : map->l_name) &&
           realpath(path, own_file);
}

static void find_private_dir(void)
{
    if (!find_own_file())
        return;
    const char *own_dir = dirname(own_file);
    for (const char *way = kiln_private_dir_from_self; *way; way += *way == ':') {
        int length = (int)strcspn(way, ":");
        char path[PATH_MAX];
        char resolved[PATH_MAX];
        if (KILN_FORMAT(path, "%s/%.*s/", own_dir, length, way) && realpath(path, resolved)) {
            KILN_FORMAT(private_dir, "%s", resolved);
            return;
        }
        /* If none exists, messages about missing files name the place they are installed in. */
        if (!*private_dir)
            KILN_FORMAT(private_dir, "%s/%.*s", own_dir, length, way);
        way += length;
    }
}

char *kiln_private_path(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_private_dir);
    if (!*private_dir) {
        kiln_error_set("cannot find '%s': the file that Kiln was loaded from is gone", name);
        return NULL;
    }
    char *path = kiln_text_new("%s/%s", private_dir, name);
    if (!path)
        kiln_error_set("no memory for the path of '%s'", name);
    return path;
}
