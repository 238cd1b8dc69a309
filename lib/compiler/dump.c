#include "lib/compiler/dump.h"

#include "arch/arch.h"
#include "common/text.h"
#include "lib/compiler/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Names are the user's text: only harmless characters reach the file system. */
static void make_safe(char *name)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    for (char *letter = name; *(letter += strspn(letter, safe));)
        *letter = '_';
    if (*name == '.' || *name == '-')
        *name = '_';
}

char *kiln_dump_create(const char *root, const kiln_job *job)
{
    char name[NAME_MAX];
    const char *module = basename(kiln_job_name(job));
    if (job->kind == KILN_JOB_PREPARE)
        KILN_FORMAT(name, "%.60s-prepare", module);
    else
        KILN_FORMAT(name, "%.60s-%.80s-%.60s", module,
                    job->compile.kernel ? job->compile.kernel : "all", job->compile.arch);
    make_safe(name);

    char path[PATH_MAX];
    bool made = kiln_make_folders(root, ACCESSPERMS) &&
                KILN_FORMAT(path, "%s/%s-XXXXXX", root, name) && mkdtemp(path);
    return made ? realpath(path, NULL) : NULL;
}

static const char *extension(const kiln_compile_job *job)
{
    static const char *const extensions[][2] = {
        [KILN_FAMILY_CPU] = {"so", "s"},
        [KILN_FAMILY_NVIDIA] = {"ptx", "ptx"},
        [KILN_FAMILY_AMD] = {"hsaco", "s"},
        [KILN_FAMILY_SPIRV] = {"spv", "spvasm"},
    };
    kiln_arch arch;
    kiln_arch_error error;
    if (!kiln_arch_parse(job->arch, &arch, &error))
        return "bin";
    return extensions[arch.processor->family][!!(job->variant.flags & KILN_VARIANT_ASSEMBLY)];
}

bool kiln_dump_code(const kiln_compile_job *job, const kiln_binary *binary)
{
    char path[PATH_MAX];
    return KILN_FORMAT(path, "%s/code.%s", job->dump_dir, extension(job)) &&
           kiln_write_file(path, binary->code);
}
