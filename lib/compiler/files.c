#include "lib/compiler/files.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

char *kiln_absolute_path(const char *path)
{
    const char *home = secure_getenv("HOME");
    char current[PATH_MAX];
    if (*path == '/')
        return strdup(path);
    if (strncmp(path, "~/", 2) == 0 && home && *home == '/')
        return kiln_text_new("%s%s", home, path + 1);
    return getcwd(current, sizeof current) ? kiln_text_new("%s/%s", current, path) : NULL;
}

bool kiln_file_is_private(const struct stat *info)
{
    return info->st_uid == geteuid() && !(info->st_mode & (S_IWGRP | S_IWOTH));
}

const char *kiln_folder_distrust(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || kiln_file_is_private(&info))
        return NULL;
    return info.st_uid == geteuid() ? "other users can write to it (chmod go-w stops that)"
                                    : "it belongs to another user";
}

bool kiln_make_folders(const char *path, mode_t mode)
{
    char part[PATH_MAX];
    for (size_t end = strspn(path, "/"); path[end]; end += strspn(path + end, "/")) {
        end += strcspn(path + end, "/");
        if (!KILN_FORMAT(part, "%.*s", (int)end, path) ||
            (mkdir(part, mode) != 0 && errno != EEXIST))
            return false;
    }
    return true;
}

static bool read_all(int file, kiln_bytes *bytes, struct stat *info)
{
    if (fstat(file, info) != 0)
        return false;
    errno = EINVAL;
    size_t size = (size_t)info->st_size;
    char *data = S_ISREG(info->st_mode) ? malloc(size + 1) : NULL;
    if (!data)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(file, data + done, size - done));
        if (count <= 0) {
            free(data);
            return false;
        }
        done += (size_t)count;
    }
    data[size] = '\0';
    *bytes = (kiln_bytes){data, size};
    return true;
}

bool kiln_read_file(const char *path, kiln_bytes *bytes, struct stat *info)
{
    /* Without O_NONBLOCK, a named pipe in the file's place would hang. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool done = read_all(file, bytes, info);
    close(file);
    return done;
}

bool kiln_file_may_reach(uint64_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool kiln_write_all(int file, kiln_bytes bytes)
{
    if (!kiln_file_may_reach(bytes.size))
        return false;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(file, (char *)bytes.data + done, bytes.size - done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool kiln_write_file(const char *path, kiln_bytes bytes)
{
    char temporary[PATH_MAX];
    int file = KILN_FORMAT(temporary, "%s.XXXXXX", path) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool written = kiln_write_all(file, bytes);
    if (close(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    int error = errno;
    unlink(temporary);
    errno = error;
    return false;
}
