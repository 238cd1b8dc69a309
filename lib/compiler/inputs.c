#include "lib/compiler/inputs.h"

#include "common/text.h"
#include "lib/compiler/files.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *path;
    uint8_t is_folder;
    kiln_hash stamp, digest;
} input;

static void wire_input(kiln_wire *wire, input *item)
{
    kiln_wire_string(wire, &item->path);
    KILN_WIRE_PLAIN(wire, item->is_folder);
    KILN_WIRE_PLAIN(wire, item->stamp);
    KILN_WIRE_PLAIN(wire, item->digest);
}

/* All zeros for what is not there. */
static struct stat look_at(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info : (struct stat){0};
}

static kiln_hash stamp_of(const struct stat *info)
{
    const uint64_t facts[] = {info->st_dev, info->st_ino, (uint64_t)info->st_size,
                              (uint64_t)info->st_ctim.tv_sec, (uint64_t)info->st_ctim.tv_nsec};
    return kiln_hash_of(facts, sizeof facts);
}

/* ---- Folders. Whatever an #include spelled is the end of an included file's path, so a new header
 * that hides one is reached through the names in those paths. A folder's digest says which of the
 * names it holds, and the folders among them are inputs in their turn. */

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Adds text to a set from tsearch. False if it was there, or on failure, which is recorded. */
static bool add_new(void **set, const char *text, size_t length, bool *failed)
{
    char *copy = strndup(text, length);
    char **found = copy ? (char **)tsearch(copy, set, compare_text) : NULL;
    *failed |= !found;
    if (found && *found == copy)
        return true;
    free(copy);
    return false;
}

/* The distinct names, one after another, each with its NUL. */
static kiln_wire list_names(const kiln_prepared *prepared)
{
    kiln_wire names = {0};
    void *seen = NULL;
    for (uint32_t i = 0; i < prepared->include_count; i++) {
        for (char *name = prepared->includes[i]; *(name += strspn(name, "/"));) {
            size_t length = strcspn(name, "/");
            if (strspn(name, ".") < length && add_new(&seen, name, length, &names.failed)) {
                kiln_wire_raw(&names, name, length);
                kiln_wire_raw(&names, "", 1);
            }
            name += length;
        }
    }
    tdestroy(seen, free);
    return names;
}

typedef void entry_visitor(void *data, const char *path, const struct stat *info);

static kiln_hash digest_folder(const char *folder, kiln_bytes names, entry_visitor *visit,
                               void *data)
{
    kiln_hash digest = {0};
    for (size_t at = 0; at < names.size; at += strlen((char *)names.data + at) + 1) {
        char path[PATH_MAX];
        struct stat info;
        if (!KILN_FORMAT(path, "%s/%s", folder, (char *)names.data + at) || stat(path, &info) != 0)
            continue;
        const uint64_t chain[] = {digest.low, digest.high, at, info.st_mode & S_IFMT};
        digest = kiln_hash_of(chain, sizeof chain);
        if (visit)
            visit(data, path, &info);
    }
    return digest;
}

/* ---- Recording */

typedef struct {
    kiln_wire *writer;
    const char *directory;
    struct timespec began;
    kiln_wire names;
    void *folders_seen;
    kiln_wire folders_due; /* paths, each with its NUL */
    bool unfit;
} recorder;

/* The kernel's stamps lag its clock by less than clang takes to start. A file system that keeps
 * whole seconds, or pairs of them, lags by that much more. */
static bool changed_since(const struct stat *info, struct timespec time)
{
    struct timespec changed = info->st_ctim;
    if (!changed.tv_nsec)
        changed.tv_sec += 2;
    return changed.tv_sec != time.tv_sec ? changed.tv_sec > time.tv_sec
                                         : changed.tv_nsec >= time.tv_nsec;
}

static bool mentions(kiln_bytes text, const char *word)
{
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

/* The system's headers use __has_include to look for one another, which only an upgrade changes. */
static bool is_repeatable(kiln_bytes text, bool of_system)
{
    return !mentions(text, "__DATE__") && !mentions(text, "__TIME__") &&
           !mentions(text, "__TIMESTAMP__") && (of_system || !mentions(text, "__has_include")) &&
           !mentions(text, "__has_embed");
}

static void add_folder(recorder *record, const char *path, size_t length)
{
    char whole[PATH_MAX];
    const char *start = length && *path == '/' ? "" : record->directory;
    record->unfit |= !KILN_FORMAT(whole, "%s%s%.*s", start, *start ? "/" : "", (int)length, path);

    /* Known by its inode, so that a link to a parent does not lead on for ever. */
    struct stat info = look_at(whole);
    char inode[64];
    KILN_FORMAT(inode, "%lx:%lx", info.st_dev, info.st_ino);
    const char *identity = info.st_mode ? inode : whole;
    if (add_new(&record->folders_seen, identity, strlen(identity), &record->unfit))
        kiln_wire_raw(&record->folders_due, whole, strlen(whole) + 1);
}

static void note_entry(void *data, const char *path, const struct stat *info)
{
    recorder *record = data;
    if (S_ISDIR(info->st_mode))
        add_folder(record, path, strlen(path));
    else
        record->unfit |= changed_since(info, record->began);
}

static void record_folders(recorder *record)
{
    const kiln_bytes *due = &record->folders_due.bytes;
    char path[PATH_MAX];
    for (size_t at = 0; at < due->size && !record->unfit; at += strlen(path) + 1) {
        KILN_FORMAT(path, "%s", (char *)due->data + at);
        struct stat info = look_at(path);
        input folder = {.path = path, .is_folder = true};
        /* A stamp this fresh might survive another change. */
        if (!changed_since(&info, record->began))
            folder.stamp = stamp_of(&info);
        folder.digest = digest_folder(path, record->names.bytes, note_entry, record);
        wire_input(record->writer, &folder);
    }
}

static void record_file(recorder *record, char *path)
{
    kiln_bytes text;
    struct stat info;
    if (!kiln_read_file(path, &text, &info)) {
        record->unfit = true;
        return;
    }
    bool of_system =
        !strncmp(path, "/usr/include/", strlen("/usr/include/")) || strstr(path, "/lib/clang/");
    info = look_at(path);
    record->unfit |= changed_since(&info, record->began) || !is_repeatable(text, of_system);
    input file = {path, false, stamp_of(&info), kiln_hash_of(text.data, text.size)};
    wire_input(record->writer, &file);
    free(text.data);
    add_folder(record, path, (size_t)(basename(path) - path));
}

static void record_options(recorder *record, const kiln_prepare_job *job)
{
    static const char *const flags[] = {"-I", "-iquote", "-isystem", "-idirafter",
                                        "--include-directory="};
    for (uint32_t i = 0; i < job->option_count; i++) {
        const char *option = job->options[i];
        record->unfit |= *option == '@' || /* more options, from a file that clang does not list */
                         !is_repeatable((kiln_bytes){(char *)option, strlen(option)}, false);
        for (size_t f = 0; f < sizeof flags / sizeof *flags; f++) {
            if (strncmp(option, flags[f], strlen(flags[f])) != 0)
                continue;
            const char *folder = option + strlen(flags[f]);
            if (!*folder && i + 1 < job->option_count)
                folder = job->options[i + 1];
            add_folder(record, folder, strlen(folder));
        }
    }
}

static void record_variables(recorder *record, const kiln_compiler_setup *setup)
{
    for (size_t i = 0; i < setup->source_variable_count; i++) {
        const char *list = strstr(setup->environment[i], "PATH=");
        for (list = list ? strchr(list, '=') : ""; *list; list += 1 + strcspn(list + 1, ":"))
            add_folder(record, list + 1, strcspn(list + 1, ":"));
    }
}

bool kiln_inputs_record(const kiln_compiler_setup *setup, const kiln_prepare_job *job,
                        const kiln_prepared *prepared, struct timespec began, kiln_wire *writer)
{
    static const char local_headers[] = "/usr/local/include";
    recorder record = {.writer = writer,
                       .directory = job->directory,
                       .began = began,
                       .names = list_names(prepared),
                       .unfit = !is_repeatable(job->code, false)};
    for (uint32_t i = 0; i < prepared->include_count && !record.unfit; i++)
        record_file(&record, prepared->includes[i]);
    record_options(&record, job);
    record_variables(&record, setup);
    add_folder(&record, "", 0);
    add_folder(&record, local_headers, strlen(local_headers));
    if (prepared->include_count)
        record_folders(&record);

    tdestroy(record.folders_seen, free);
    free(record.folders_due.bytes.data);
    free(record.names.bytes.data);
    return !record.unfit && !record.names.failed && !record.folders_due.failed;
}

/* ---- Checking */

static bool is_unchanged(const input *item, const kiln_prepared *prepared, kiln_wire *names)
{
    struct stat info = look_at(item->path);
    if (kiln_hash_equal(item->stamp, stamp_of(&info)))
        return true;
    if (item->is_folder) {
        if (!names->bytes.size)
            *names = list_names(prepared);
        return kiln_hash_equal(item->digest, digest_folder(item->path, names->bytes, NULL, NULL));
    }
    kiln_bytes text;
    if (!kiln_read_file(item->path, &text, &info))
        return false;
    kiln_hash digest = kiln_hash_of(text.data, text.size);
    free(text.data);
    return kiln_hash_equal(item->digest, digest);
}

bool kiln_inputs_unchanged(const kiln_compiler_setup *setup, const kiln_prepared *prepared,
                           kiln_wire *reader)
{
    kiln_wire names = {0};
    bool unchanged = true;
    while (unchanged && !kiln_wire_complete(reader)) {
        input item = {0};
        wire_input(reader, &item);
        unchanged = !reader->failed && is_unchanged(&item, prepared, &names);
        if (!unchanged && !reader->failed)
            kiln_compiler_note(setup, "%s has changed since the cache entry was made", item.path);
        free(item.path);
    }
    free(names.bytes.data);
    return unchanged;
}
