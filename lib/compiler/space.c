#include "lib/compiler/space.h"

#include "common/text.h"
#include "lib/compiler/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_BYTES = 4096, HASH_DIGITS = 32, MAX_TRIMS = 3 };
/* A file's time of modification is when it was last used, to within this. */
enum { TOUCH_SECONDS = 60 };

static uint64_t blocks_of(uint64_t bytes)
{
    return bytes ? (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES : 1;
}

void kiln_space_touch(const char *path, const struct stat *info)
{
    if (llabs(time(NULL) - info->st_mtime) > TOUCH_SECONDS)
        utimensat(AT_FDCWD, path, NULL, 0);
}

/* ---- Listing the files */

typedef struct {
    struct timespec used;
    uint64_t bytes;
    int folder;
    char *name;
} file;

typedef struct {
    file *files;
    size_t count, capacity;
} census;

/* What follows a further dot marks a temporary file, which a killed writer may have left. */
static bool is_ours(const char *name, const char *extension)
{
    const char *dot = strchr(name, '.');
    if (!dot || dot - name < HASH_DIGITS || strncmp(dot, extension, strlen(extension)) != 0)
        return false;
    char next = dot[strlen(extension)];
    return strspn(dot - HASH_DIGITS, "0123456789abcdef") == HASH_DIGITS && (!next || next == '.');
}

static bool add_file(census *all, int folder, const char *name, const struct stat *info)
{
    if (all->count == all->capacity) {
        size_t capacity = (2 * all->capacity) + 64;
        file *larger = reallocarray(all->files, capacity, sizeof *larger);
        if (!larger)
            return false;
        all->files = larger;
        all->capacity = capacity;
    }
    char *copy = strdup(name);
    if (copy)
        all->files[all->count++] =
            (file){info->st_mtim, blocks_of((uint64_t)info->st_size) * BLOCK_BYTES, folder, copy};
    return copy;
}

static bool add_folder(census *all, DIR *folder, const char *extension)
{
    int descriptor = folder ? dirfd(folder) : -1;
    for (const struct dirent *item; descriptor >= 0 && (item = readdir(folder));) {
        struct stat info;
        if (is_ours(item->d_name, extension) &&
            fstatat(descriptor, item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(info.st_mode) && !add_file(all, descriptor, item->d_name, &info))
            return false;
    }
    return true;
}

/* NULL if there is none. A link would lead out of the cache. */
static DIR *open_code_folder(DIR *cache)
{
    int descriptor = dirfd(cache);
    if (descriptor >= 0)
        descriptor = openat(descriptor, KILN_SPACE_CODE_FOLDER,
                            O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!folder && descriptor >= 0)
        close(descriptor);
    return folder;
}

/* ---- Evicting */

static int compare_use(const void *left, const void *right)
{
    const struct timespec *a = &((const file *)left)->used, *b = &((const file *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* Processes that trim at once choose the same files, so one that is already gone counts. */
static int evict(const census *all, const char *spared, uint64_t keep_bytes, kiln_space *left)
{
    left->files = all->count;
    for (size_t i = 0; i < all->count; i++)
        left->bytes += all->files[i].bytes;
    if (all->count > 0)
        qsort(all->files, all->count, sizeof *all->files, compare_use);
    int error = 0;
    for (size_t i = 0; i < all->count && left->bytes > keep_bytes; i++) {
        const file *oldest = &all->files[i];
        if (strcmp(oldest->name, spared) == 0)
            continue;
        if (unlinkat(oldest->folder, oldest->name, 0) == 0 || errno == ENOENT) {
            left->files--;
            left->bytes -= oldest->bytes;
        } else {
            error = errno;
        }
    }
    return error;
}

static bool trim(const char *folder, const char *spared, uint64_t keep_bytes, kiln_space *left)
{
    *left = (kiln_space){0};
    DIR *entries = opendir(folder);
    if (!entries)
        return errno == ENOENT;
    DIR *code = open_code_folder(entries);
    census all = {0};
    int error =
        add_folder(&all, entries, KILN_SPACE_ENTRY) && add_folder(&all, code, KILN_SPACE_CODE)
            ? evict(&all, spared, keep_bytes, left)
            : ENOMEM;
    for (size_t i = 0; i < all.count; i++)
        free(all.files[i].name);
    free(all.files);
    if (code)
        closedir(code);
    closedir(entries);
    errno = error;
    return !error;
}

bool kiln_space_trim(const char *folder, uint64_t keep_bytes, kiln_space *left)
{
    return trim(folder, "", keep_bytes, left);
}

/* ---- The tally, which spares a writer from listing the folder. It is a file with a byte for each
 * block in use: appending is atomic, so it needs no lock, and it has no contents to damage. It may
 * drift upwards, and each trim sets it right. */

static uint64_t read_tally(int tally)
{
    struct stat info;
    return tally >= 0 && fstat(tally, &info) == 0 ? (uint64_t)info.st_size : 0;
}

static bool add_to_tally(int tally, uint64_t blocks)
{
    void *marks = kiln_file_may_reach(read_tally(tally) + blocks) ? calloc(blocks, 1) : NULL;
    bool added = marks && kiln_write_all(tally, (kiln_bytes){marks, blocks});
    free(marks);
    return added;
}

/* Frees an eighth of the limit, so that the next trim is a long way off. The newest file is
 * known by its name, as a coarse or altered clock can make it seem the oldest. The tally is emptied
 * before the folder is listed, so another process's file may be counted twice, but is not missed.
 */
static void trim_and_recount(const char *folder, const char *newest, int tally,
                             uint64_t limit_bytes)
{
    (void)!ftruncate(tally, 0);
    kiln_space left;
    if (trim(folder, newest, limit_bytes - (limit_bytes / 8), &left))
        add_to_tally(tally, left.bytes / BLOCK_BYTES);
}

void kiln_space_charge(const char *folder, const char *name, uint64_t bytes, uint64_t limit_bytes)
{
    char path[PATH_MAX];
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int tally = KILN_FORMAT(path, "%s/tally" KILN_SPACE_ENTRY, folder)
                    ? open(path, flags, S_IRUSR | S_IWUSR)
                    : -1;
    /* An empty tally may be a lost one, and says nothing of what the folder holds. */
    bool known = read_tally(tally) > 0 && add_to_tally(tally, blocks_of(bytes));
    if (!known)
        trim_and_recount(folder, name, tally, limit_bytes);
    /* Others may fill the cache again while this process trims it. */
    for (int i = 0; i < MAX_TRIMS && read_tally(tally) > limit_bytes / BLOCK_BYTES; i++)
        trim_and_recount(folder, name, tally, limit_bytes);
    if (tally >= 0)
        close(tally);
}
