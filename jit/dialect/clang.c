/* Turns source into unoptimised bitcode by running clang. Its input and outputs are files
 * in memory, so nothing touches the disk and no pipe can fill. */
#include "common/paths.h"
#include "config.h"
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang's descriptors, by number. */
enum { SOURCE, BITCODE, DIAGNOSTICS, HEADERS, FILE_COUNT };

typedef struct {
    int fd[FILE_COUNT];
} clang_files;

static void close_files(clang_files *files)
{
    for (int i = 0; i < FILE_COUNT; i++)
        if (files->fd[i] >= 0)
            close(files->fd[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(clang_files, close_files)

static GBytes *contents(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

static char *text_of(int fd)
{
    g_autoptr(GBytes) bytes = contents(fd);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_strndup(size ? data : "", size);
}

/* The #line makes diagnostics and debug info name the module in place of <stdin>. */
static bool write_source(int fd, const kiln_prepare_job *job, kiln_bytes text)
{
    g_autofree char *escaped = g_strescape(job->name, NULL);
    g_autofree char *after = kiln_cuda_instantiations(job);
    g_autofree char *mended =
        job->language == KILN_LANGUAGE_CUDA ? kiln_cuda_mend_launches(text) : NULL;
    return dprintf(fd, "#line 1 \"%s\"\n", escaped) > 0 &&
           write(fd, mended ? mended : text.data, text.size) == (ssize_t)text.size &&
           dprintf(fd, "%s", after) >= 0 && lseek(fd, 0, SEEK_SET) == 0;
}

/* Kernels choose their code by these macros, and spir64 would claim every extension. */
static const char extensions[] =
    "-cl-ext=-all,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_int64,"
    "+cl_khr_byte_addressable_store,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,"
    "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
    "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
    "+cl_khr_subgroups,+cl_khr_subgroup_extended_types,+cl_khr_subgroup_ballot,"
    "+cl_khr_subgroup_non_uniform_vote,+cl_khr_subgroup_non_uniform_arithmetic,"
    "+cl_khr_subgroup_shuffle,+cl_khr_subgroup_shuffle_relative,"
    "+__opencl_c_generic_address_space,"
    "+__opencl_c_subgroups,+__opencl_c_work_group_collective_functions,"
    "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,"
    "+__opencl_c_atomic_scope_device,+__opencl_c_atomic_scope_all_devices";

/* Defaults come before the job's options, which may override them; what Kiln needs comes after. */
static GStrv command_line(const kiln_prepare_job *job, bool line_tables)
{
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add_many(line, KILN_CLANG, "--no-default-config", "-fno-color-diagnostics",
                            "-fno-crash-diagnostics", "-ferror-limit=5", NULL);
    /* Other compilers only warn of a < b < c. */
    g_strv_builder_add(line, "-Wno-error=parentheses");
    g_autofree char *headers = kiln_private_path("include");
    if (job->language == KILN_LANGUAGE_OPENCL_C) {
        g_strv_builder_add_many(line, "--target=spir64", "-xcl", "-cl-std=CL1.2",
                                "-D__OPENCL_VERSION__=120", "-U__IMAGE_SUPPORT__", "-Xclang",
                                extensions, NULL);
    } else if (job->language == KILN_LANGUAGE_CUDA) {
        kiln_cuda_add_options(line, headers ? headers : ".");
    } else {
        g_autofree char *wrappers = g_build_filename(headers ? headers : ".", "kiln/system", NULL);
        g_strv_builder_add_many(line, "-xc", "-isystem", wrappers, NULL);
    }
    g_strv_builder_add_many(line, "-idirafter", headers ? headers : ".", NULL);
    for (uint32_t i = 0; i < job->option_count; i++)
        if (*job->options[i] && !kiln_cuda_instance(job, i))
            g_strv_builder_add(line, kiln_cuda_option_for_clang(job, i));
    if (line_tables)
        g_strv_builder_add(line, "-gline-tables-only");
    /* -O2 gives alias information and the bodies of inline functions; its passes do not run. */
    g_strv_builder_add_many(line, "-fno-math-errno", "-fno-discard-value-names", "-O2", "-Xclang",
                            "-disable-llvm-passes", "-Xclang", "-sys-header-deps", "-Xclang",
                            "-header-include-file", "-Xclang", "/proc/self/fd/3", "-c",
                            "-emit-llvm", "-o", "-", "-", NULL);
    return g_strv_builder_end(line);
}

static void die_with_parent(G_GNUC_UNUSED void *data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static kiln_status run(const kiln_prepare_job *job, bool line_tables, const clang_files *files)
{
    g_auto(GStrv) argv = command_line(job, line_tables);
    g_autoptr(GError) error = NULL;
    GPid child;
    if (!g_spawn_async_with_pipes_and_fds(
            job->directory, (const char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent,
            NULL, files->fd[SOURCE], files->fd[BITCODE], files->fd[DIAGNOSTICS],
            &files->fd[HEADERS], &(int){HEADERS}, 1, &child, NULL, NULL, NULL, &error))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: source needs clang 22: %s", job->name,
                         error->message);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: clang died: %s", job->name,
                         g_strsignal(WTERMSIG(status)));
    if (status == 0)
        return KILN_OK;

    /* Warnings are kept only while they leave room for the first error. */
    g_autofree char *diagnostics = g_strchomp(text_of(files->fd[DIAGNOSTICS]));
    const char *start = strstr(diagnostics, "error: ");
    if (!start || start - diagnostics < KILN_ERROR_BYTES / 2)
        start = diagnostics;
    while (start > diagnostics && start[-1] != '\n')
        start--;
    const char *advice = job->language == KILN_LANGUAGE_CUDA ? kiln_cuda_advice(start) : NULL;
    if (advice)
        return kiln_fail(KILN_ERROR_COMPILE, "%s does not compile. %s:\n%s", job->name, advice,
                         start);
    return kiln_fail(KILN_ERROR_COMPILE, "%s does not compile:\n%s", job->name, start);
}

static void list_includes(const char *directory, int fd, GPtrArray *includes)
{
    g_autofree char *text = text_of(fd);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *base = g_canonicalize_filename(directory ? directory : ".", NULL);
    for (char **line = lines; *line; line++) {
        if (!**line || !g_hash_table_add(seen, *line))
            continue;
        g_autofree char *path = g_strcompress(*line);
        g_ptr_array_add(includes, g_build_filename(*path == '/' ? "" : base, path, NULL));
    }
}

kiln_status kiln_dialect_run_clang(const kiln_prepare_job *job, bool line_tables, GBytes **bitcode,
                                   GPtrArray *includes)
{
    kiln_bytes text;
    KILN_TRY(kiln_dialect_text(job->name, job->code, &text));
    g_auto(clang_files) files;
    bool opened = true;
    for (int i = 0; i < FILE_COUNT; i++) {
        files.fd[i] = memfd_create("kiln-clang", MFD_CLOEXEC);
        opened = opened && files.fd[i] >= 0;
    }
    if (!opened || !write_source(files.fd[SOURCE], job, text))
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s: cannot pass the source to clang: %s",
                         job->name, g_strerror(errno));
    KILN_TRY(run(job, line_tables, &files));
    *bitcode = contents(files.fd[BITCODE]);
    if (g_bytes_get_size(*bitcode) < 2 || memcmp(g_bytes_get_data(*bitcode, NULL), "BC", 2) != 0)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: clang gave no code: leave out options that stop it early, such as "
                         "-E, -S and -fsyntax-only",
                         job->name);
    list_includes(job->directory, files.fd[HEADERS], includes);
    return KILN_OK;
}
