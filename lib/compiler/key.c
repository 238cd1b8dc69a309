#include "lib/compiler/key.h"

#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A program's first page holds its build id. */
static uint64_t hash_first_page(int folder, const char *name)
{
    char page[4096];
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t count = TEMP_FAILURE_RETRY(read(file, page, sizeof page));
    close(file);
    return kiln_hash_of(page, count > 0 ? (size_t)count : 0).low;
}

/* A sum, so the order in which a folder lists its files does not matter. */
static void add_file(int folder, const char *name, kiln_hash *sum)
{
    struct stat info;
    if (fstatat(folder, name, &info, 0) != 0 || !S_ISREG(info.st_mode))
        return;
    /* Reproducible builds give every version of a file the same time. Those outside the folder are
     * known by their full paths, which such systems do change. */
    const uint64_t facts[] = {kiln_hash_of(name, strlen(name)).low, (uint64_t)info.st_size,
                              (uint64_t)info.st_mtim.tv_sec, (uint64_t)info.st_mtim.tv_nsec,
                              folder == AT_FDCWD ? 0 : hash_first_page(folder, name)};
    kiln_hash hash = kiln_hash_of(facts, sizeof facts);
    sum->low += hash.low;
    sum->high += hash.high;
}

kiln_hash kiln_toolchain_identify(const char *private_dir)
{
    static const char *const outside[] = {KILN_TOOLCHAIN_FILES};
    kiln_hash sum = {0};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++)
        add_file(AT_FDCWD, outside[i], &sum);

    DIR *folder = opendir(private_dir);
    if (!folder)
        return sum;
    int descriptor = dirfd(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && descriptor >= 0)
            add_file(descriptor, entry->d_name, &sum);
    closedir(folder);
    return sum;
}

static bool depends_on_cpu(const kiln_job *job)
{
    for (uint32_t i = 0; i < job->prepare.option_count; i++)
        if (strstr(job->prepare.options[i], "=native"))
            return true;
    return job->kind == KILN_JOB_COMPILE && strcmp(job->compile.arch, "cpu") == 0;
}

bool kiln_key_of(const kiln_compiler_setup *setup, const kiln_key_machine *machine,
                 const kiln_job *job, kiln_hash *key)
{
    /* The code may be large, so its hash stands in for it. */
    kiln_job summary = *job;
    kiln_bytes *code =
        job->kind == KILN_JOB_PREPARE ? &summary.prepare.code : &summary.compile.bitcode;
    kiln_hash code_hash = kiln_hash_of(code->data, code->size);
    *code = (kiln_bytes){&code_hash, sizeof code_hash};

    uint32_t version = KILN_PROTOCOL_VERSION;
    kiln_hash toolchain = machine->toolchain;
    kiln_host_cpu cpu = depends_on_cpu(job) ? machine->identify_cpu() : (kiln_host_cpu){0};
    kiln_wire wire = {0};
    KILN_WIRE_PLAIN(&wire, version);
    KILN_WIRE_PLAIN(&wire, toolchain);
    KILN_WIRE_PLAIN(&wire, cpu);
    kiln_wire_job(&wire, &summary);
    for (size_t i = 0; kiln_job_has_source(job) && i < setup->source_variable_count; i++)
        kiln_wire_string(&wire, &setup->environment[i]);

    *key = kiln_hash_of(wire.bytes.data, wire.bytes.size);
    free(wire.bytes.data);
    return kiln_wire_complete(&wire);
}
