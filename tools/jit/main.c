/* kiln-jit: compiles a file as Kiln would at run time. It uses the worker, as the runtime does, so
 * input that crashes LLVM still gets a message. */
#include "arch/unsupported.h"
#include "common/error.h"
#include "common/kernel_names.h"
#include "common/paths.h"
#include "lib/compiler/compiler.h"
#include "tools/jit/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

const char kiln_private_dir_from_self[] = KILN_PRIVATE_DIR_FROM_BIN;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(kiln_compiler, kiln_compiler_destroy)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_prepared, kiln_prepared_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_binary, kiln_binary_clear)

static void warn(const char *text)
{
    (void)fprintf(stderr, "kiln-jit: warning: %s\n", text);
}

static void log_warnings(G_GNUC_UNUSED void *data, bool warning, const char *text)
{
    if (warning)
        warn(text);
}

static bool is_stream(const char *path)
{
    return g_str_equal(path, "-");
}

/* KILN_ARCH lists the best first. With no device to ask, "native" is this CPU. */
static kiln_status choose_archs(const jit_options *options, kiln_arch_list *list)
{
    kiln_arch_error error;
    const char *spelling = options->arch ? options->arch : getenv("KILN_ARCH");
    bool valid = options->arch && !options->bundle ? kiln_arch_parse(spelling, list->items, &error)
                                                   : kiln_arch_parse_list(spelling, list, &error);
    if (!valid)
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "%s: %s",
                         options->arch ? "--arch" : "KILN_ARCH", error.text);
    if (!options->bundle)
        list->count = 1;
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].processor)
            list->items[i].processor = kiln_processor_find("cpu");
    return KILN_OK;
}

static kiln_status admit_arch(const jit_options *options, const kiln_arch *arch)
{
    kiln_arch_error message;
    bool allowed = options->unsupported_arch;
    if (!allowed && !kiln_arch_unsupported_default(&allowed, &message))
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "%s", message.text);
    kiln_arch_verdict verdict = kiln_arch_admit(arch, NULL, allowed, &message);
    if (verdict == KILN_ARCH_REFUSED)
        return kiln_fail(KILN_ERROR_UNSUPPORTED_ARCH, "%s", message.text);
    if (verdict == KILN_ARCH_TOLERATED)
        warn(message.text);
    return KILN_OK;
}

/* Stops at the size limit, as the input may be a pipe that never ends. */
static kiln_status read_input(const kiln_compiler *compiler, const char *path, GString *code)
{
    FILE *file = is_stream(path) ? stdin : fopen(path, "rbe");
    if (!file)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "cannot read %s: %s", path, g_strerror(errno));
    kiln_status status = KILN_OK;
    while (status == KILN_OK && !feof(file)) {
        char block[1 << 16];
        size_t count = fread(block, 1, sizeof block, file);
        if (ferror(file)) {
            status = kiln_fail(KILN_ERROR_NOT_FOUND, "cannot read %s: %s", path, g_strerror(errno));
            break;
        }
        g_string_append_len(code, block, (gssize)count);
        status = kiln_compiler_check_size(compiler, path, code->len);
    }
    (void)fclose(file);
    return status;
}

static kiln_status check_not_input(const char *output, const char *input)
{
    struct stat out;
    struct stat in;
    if (is_stream(output) || stat(output, &out) != 0 || !S_ISREG(out.st_mode) ||
        stat(is_stream(input) ? "/dev/stdin" : input, &in) != 0 || out.st_dev != in.st_dev ||
        out.st_ino != in.st_ino)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_INVALID_ARGUMENT,
                     "the output %s would overwrite the input %s: give -o another name", output,
                     input);
}

static kiln_status write_stream(const char *path, kiln_bytes code)
{
    FILE *file = is_stream(path) ? stdout : fopen(path, "abe");
    bool written = file && fwrite(code.data, 1, code.size, file) == code.size;
    if (file && fclose(file) == 0 && written)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "cannot write %s: %s", path, g_strerror(errno));
}

/* A file is replaced in one step. A device or a pipe must not be replaced at all. */
static kiln_status write_output(const char *path, kiln_bytes code)
{
    struct stat info;
    if (is_stream(path) || g_str_equal(path, "/dev/stdout") ||
        (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return write_stream(path, code);

    g_autofree char *linked = realpath(path, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(linked ? linked : path, code.data, (gssize)code.size,
                                  G_FILE_SET_CONTENTS_CONSISTENT, DEFFILEMODE, &error))
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT, "cannot write %s: %s", path, error->message);
    return KILN_OK;
}

static kiln_status compile(kiln_compiler *compiler, const jit_options *options,
                           const kiln_prepare_job *input, const kiln_arch *arch)
{
    g_auto(kiln_prepared) prepared = {0};
    KILN_TRY(kiln_compiler_prepare(compiler, input, &prepared));
    for (uint32_t i = 0; i < prepared.include_count; i++)
        KILN_TRY(check_not_input(options->output, prepared.includes[i]));

    const kiln_arch_name arch_name = kiln_arch_print(arch);
    const kiln_compile_job job = {
        .name = input->name,
        .bitcode = prepared.bitcode,
        .kernel = options->kernel ? kiln_kernel_name_in_full(&prepared, options->kernel) : NULL,
        .arch = arch_name.text,
        .variant = options->variant,
        .dump_dir = options->dump_dir,
    };
    g_auto(kiln_binary) binary = {0};
    KILN_TRY(kiln_compiler_compile(compiler, &job, &binary));
    return write_output(options->output, binary.code);
}

static kiln_status bundle(kiln_compiler *compiler, const jit_options *options,
                          const kiln_prepare_job *input, const kiln_arch_list *archs)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < archs->count; i++)
        g_ptr_array_add(names, g_strdup(kiln_arch_print(&archs->items[i]).text));
    kiln_bytes bytes;
    KILN_TRY(kiln_compiler_bundle(compiler, input, (const char *const *)names->pdata, names->len,
                                  &bytes));
    kiln_status status = write_output(options->output, bytes);
    free(bytes.data);
    return status;
}

static kiln_status run(const jit_options *options)
{
    kiln_arch_list archs;
    KILN_TRY(choose_archs(options, &archs));
    for (size_t i = 0; i < archs.count; i++)
        KILN_TRY(admit_arch(options, &archs.items[i]));
    KILN_TRY(check_not_input(options->output, options->input));

    g_autoptr(kiln_compiler) compiler = NULL;
    g_autoptr(GString) code = g_string_new("");
    KILN_TRY(kiln_compiler_create(&(kiln_compiler_settings){.log = log_warnings}, &compiler));
    KILN_TRY(read_input(compiler, options->input, code));

    bool is_source = options->language != KILN_LANGUAGE_IR;
    if (!is_source && options->clang->len)
        warn("the input is IR, so the options for clang are ignored");
    g_autofree char *folder = g_path_get_dirname(options->input);
    g_autofree char *directory = realpath(folder, NULL);
    const kiln_prepare_job input = {
        .name = is_stream(options->input) ? "<stdin>" : options->input,
        .language = options->language,
        .code = {code->str, code->len},
        .options = (const char *const *)options->clang->pdata,
        .option_count = is_source ? options->clang->len : 0,
        .directory = directory,
        .dump_dir = options->dump_dir,
    };
    return options->bundle ? bundle(compiler, options, &input, &archs)
                           : compile(compiler, options, &input, archs.items);
}

int main(int argc, char **argv)
{
    jit_options options;
    jit_options_parse(argc, argv, &options);
    kiln_status status = run(&options);
    g_ptr_array_unref(options.clang);
    if (status == KILN_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "kiln-jit: %s\n", kiln_error_message());
    return EXIT_FAILURE;
}
