#include "lib/compiler/location.h"

#include "common/text.h"
#include "lib/compiler/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The XDG specification says to ignore a relative path. */
static const char *folder_in(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value == '/' ? value : NULL;
}

/* One that exists will do even if it is read-only, for the sake of what it holds. */
static bool exists_or_can_be_made(const char *folder)
{
    char path[PATH_MAX];
    KILN_FORMAT(path, "%s", folder);
    for (int need = F_OK; faccessat(AT_FDCWD, *path ? path : "/", need, AT_EACCESS) != 0;) {
        char *slash = strrchr(path, '/');
        if (errno != ENOENT || !slash)
            return false;
        *slash = '\0';
        need = W_OK;
    }
    return true;
}

static bool find_in_home(char path[PATH_MAX])
{
    const char *xdg = folder_in("XDG_CACHE_HOME"), *home = folder_in("HOME");
    return (xdg || home) &&
           kiln_text_format(path, PATH_MAX, xdg ? "%s/kiln" : "%s/.cache/kiln", xdg ? xdg : home) &&
           exists_or_can_be_made(path);
}

/* Anyone could take this name, so it is claimed at once, and a link is not followed. */
static bool find_in_temporary_folder(char path[PATH_MAX])
{
    const char *parent = folder_in("TMPDIR");
    struct stat info;
    return kiln_text_format(path, PATH_MAX, "%s/kiln-cache-%u", parent ? parent : "/tmp",
                            geteuid()) &&
           (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && lstat(path, &info) == 0 &&
           S_ISDIR(info.st_mode) && kiln_file_is_private(&info);
}

bool kiln_cache_locate(const char *chosen, char **folder)
{
    char path[PATH_MAX];
    *folder = NULL;
    if (!chosen || !*chosen)
        chosen = secure_getenv("KILN_CACHE_DIR");
    if (!chosen || !*chosen) {
        if (!find_in_home(path) && !find_in_temporary_folder(path))
            return true;
        chosen = path;
    }
    *folder = kiln_absolute_path(chosen);
    return *folder;
}
