/* kiln-cc: becomes clang, with Kiln's plugin, headers and library added to the command line. */
#include "arch/unsupported.h"
#include "common/paths.h"
#include "tools/cc/command_line.h"
#include "tools/cc/settings.h"

#include <errno.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char kiln_private_dir_from_self[] = KILN_PRIVATE_DIR_FROM_BIN;

static const char usage[] =
    "Usage: kiln-cc [--arch LIST] [--unsupported-arch] [clang's arguments]\n"
    "\n"
    "Compiles C that holds both host code and KILN_KERNEL functions, and links it with libkiln.\n"
    "\n"
    "  --arch LIST         also embed code compiled now for these architectures, such as\n"
    "                      sm_86,gfx908,x86-64-v3: the program then runs without Kiln's compiler\n"
    "  --unsupported-arch  allow architectures that Kiln's tests do not cover\n"
    "\n"
    "Every other argument goes to clang: see " KILN_CLANG " --help.\n";

#define ADD(command, ...) g_strv_builder_add_many(command, __VA_ARGS__, NULL)

G_GNUC_PRINTF(1, 2) static _Noreturn void die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "kiln-cc: error: %s\n", message);
    g_free(message);
    exit(1);
}

static char *own_file(const char *name)
{
    g_autofree char *path = kiln_private_path(name);
    if (!path)
        die("%s", kiln_error_message());
    char *resolved = realpath(path, NULL);
    if (!resolved)
        die("cannot find %s (%s): reinstall Kiln", path, g_strerror(errno));
    return resolved;
}

static void admit(const kiln_arch *arch, bool allowed)
{
    kiln_arch_error message;
    if (!arch->processor)
        die("--arch must name its architectures, and \"native\" or an empty list names none: "
            "use \"cpu\" for this machine's processor, or see kiln-info for its devices");
    kiln_arch_verdict verdict = kiln_arch_admit(arch, NULL, allowed, &message);
    if (verdict == KILN_ARCH_REFUSED)
        die("%s", message.text);
    if (verdict == KILN_ARCH_TOLERATED)
        fprintf(stderr, "kiln-cc: warning: %s\n", message.text);
}

static void request_precompiled_code(const kiln_command_line *line)
{
    kiln_arch_list list;
    kiln_arch_error error;
    bool allowed = line->unsupported_arch;
    if (!kiln_arch_parse_list(line->arch->str, &list, &error) ||
        (!allowed && !kiln_arch_unsupported_default(&allowed, &error)))
        die("--arch: %s", error.text);
    for (size_t i = 0; i < list.count; i++)
        admit(&list.items[i], allowed);

    g_autofree char *canonical = kiln_arch_print_list(&list);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (!canonical || !self)
        die("--arch: cannot find kiln-jit: %s", g_strerror(errno));
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *jit = g_build_filename(folder, "kiln-jit", NULL);
    g_setenv(KILN_CC_ARCH, canonical, true);
    g_setenv(KILN_CC_JIT, jit, true);
}

static void add_compiler_flags(GStrvBuilder *command)
{
    g_autofree char *include = own_file("include");
    g_autofree char *plugin = own_file("kiln-cc-plugin.so");
    g_autofree char *load = g_strconcat("-fpass-plugin=", plugin, NULL);
    g_autofree char *wrappers = g_build_filename(include, "kiln", "system", NULL);
    ADD(command, "-I", include, "-isystem", wrappers, "-Xclang", load);
    /* Messages name a kernel's parameters and variables. */
    ADD(command, "-fno-discard-value-names");
}

/* Refusals need lines even without -g. Naming a format for optimisation records has clang track
 * them, and does nothing else unless records are asked for. */
static void track_lines(GStrvBuilder *command)
{
    ADD(command, "-Xclang", "-opt-record-format", "-Xclang", "yaml");
}

/* At -O0 clang leaves out the bodies of C99 inline functions, which kernels need. So its front end
 * is told -O1, with all else as at -O0, and the plugin keeps the optimiser off the host's code. */
static void keep_inline_bodies(GStrvBuilder *command)
{
    ADD(command, "-Xclang", "-O1", "-Xclang", "-fexperimental-assignment-tracking=disabled");
    ADD(command, "-U__OPTIMIZE__", "-fno-inline", "-fno-strict-aliasing");
    g_setenv(KILN_CC_UNOPTIMISED, "1", true);
}

static void add_linker_flags(GStrvBuilder *command)
{
    g_autofree char *libdir = own_file("..");
    ADD(command, "-L", libdir, "-Xlinker", "-rpath", "-Xlinker", libdir, "-lkiln", "-lm");
}

static void add_all(GStrvBuilder *command, const GPtrArray *args)
{
    for (unsigned i = 0; i < args->len; i++)
        g_strv_builder_add(command, args->pdata[i]);
}

static char **clang_command(const kiln_command_line *line)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    ADD(command, KILN_CLANG);
    add_all(command, line->options);
    ADD(command, "--start-no-unused-arguments");
    add_compiler_flags(command);
    if (!line->records_optimisations)
        track_lines(command);
    if (!line->optimises)
        keep_inline_bodies(command);
    /* With nothing else to link, a library would turn "-v" or a precompiled header into a link. */
    if (line->has_linker_input && !line->cannot_link_shared)
        add_linker_flags(command);
    ADD(command, "--end-no-unused-arguments");
    add_all(command, line->operands);
    return g_strv_builder_end(command);
}

int main(int argc, char **argv)
{
    static kiln_command_line line;
    kiln_command_line_read(argv + (argc > 0), &line);
    if (line.lacks_value)
        die("%s needs a value after it", line.lacks_value);
    if (line.help)
        return fputs(usage, stdout) < 0;
    if (line.version) {
        puts("kiln-cc (Kiln) " PACKAGE_VERSION);
        fflush(stdout);
    }

    g_unsetenv(KILN_CC_UNOPTIMISED);
    g_unsetenv(KILN_CC_ARCH);
    if (line.arch)
        request_precompiled_code(&line);
    execv(KILN_CLANG, clang_command(&line));
    die("cannot run " KILN_CLANG " (%s): install clang-22", g_strerror(errno));
}
