#include "tools/jit/options.h"

#include "config.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: kiln-jit [--arch A] [-S] [OPTION]... FILE -o OUT\n"
    "  or:  kiln-jit --explain [--arch A] [OPTION]... FILE\n"
    "Compiles the kernels in FILE (.ll, .bc, .c, .cl or .cu) to PTX, an HSACO, SPIR-V or\n"
    "a shared object, as Kiln does at run time. FILE and OUT may be \"-\".\n"
    "\n"
    "  --arch A             sm_86, gfx908, spirv64, cpu, ... (default: KILN_ARCH, else cpu)\n"
    "  -S                   write text to read, by default to standard output\n"
    "  --explain            say what the compiler does with each kernel, and why\n"
    "  -o OUT               where to write\n"
    "  -x LANGUAGE          ir, c, cl or cu, whatever FILE is called\n"
    "  --kernel NAME        compile this kernel only\n"
    "  --local-size XxYxZ   compile for this work-group size only\n"
    "  --small-range        assume that every global size fits an int\n"
    "  --subgroup-size N    work-items in a sub-group\n"
    "  --vector-width N     CPU: work-items in a vector; 1 is scalar code\n"
    "  --unsupported-arch   allow an architecture that Kiln's tests do not cover\n"
    "  --dump DIR           keep each stage's IR under DIR (default: KILN_DUMP)\n"
    "  --bundle             write what kiln-cc --arch embeds; A may be a list\n"
    "  --help, --version\n"
    "\n"
    "Other options with one dash, such as -D, -I and -ffast-math, go to clang.\n";

enum { MAX_LANES = 64 };

enum {
    OPERAND = 1,
    ARCH = 256,
    KERNEL,
    LOCAL_SIZE,
    SMALL_RANGE,
    SUBGROUP_SIZE,
    VECTOR_WIDTH,
    UNSUPPORTED_ARCH,
    DUMP,
    BUNDLE,
    EXPLAIN,
    SHOW_VERSION,
};

static const struct option long_options[] = {
    {"arch", required_argument, NULL, ARCH},
    {"kernel", required_argument, NULL, KERNEL},
    {"local-size", required_argument, NULL, LOCAL_SIZE},
    {"small-range", no_argument, NULL, SMALL_RANGE},
    {"subgroup-size", required_argument, NULL, SUBGROUP_SIZE},
    {"vector-width", required_argument, NULL, VECTOR_WIDTH},
    {"unsupported-arch", no_argument, NULL, UNSUPPORTED_ARCH},
    {"dump", required_argument, NULL, DUMP},
    {"bundle", no_argument, NULL, BUNDLE},
    {"explain", no_argument, NULL, EXPLAIN},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, SHOW_VERSION},
    {0},
};

void jit_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kiln-jit: %s\nTry 'kiln-jit --help'.\n", text);
    g_free(text);
    exit(EXIT_USAGE);
}

static bool parse_count(const char *text, uint32_t most, uint32_t *count)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    guint64 value = 0;
    bool valid = g_ascii_string_to_unsigned(bare, 10, 1, most, &value, NULL);
    *count = (uint32_t)value;
    return valid;
}

static uint32_t parse_lanes(const char *option, const char *text)
{
    uint32_t lanes = 0;
    if (!parse_count(text, MAX_LANES, &lanes) || (lanes & (lanes - 1)))
        jit_usage_error("%s is '%s', but must be a power of two from 1 to %d", option, text,
                        MAX_LANES);
    return lanes;
}

static bool parse_size(const char *text, uint32_t size[3])
{
    g_auto(GStrv) parts = g_strsplit_set(text, "xX*,", -1);
    guint count = g_strv_length(parts);
    bool valid = count >= 1 && count <= 3;
    for (guint dim = 0; dim < 3; dim++)
        valid = valid && parse_count(dim < count ? parts[dim] : "1", UINT16_MAX, &size[dim]);
    return valid;
}

static bool find_language(const char *name, kiln_language *language)
{
    static const struct {
        const char *name;
        kiln_language language;
    } known[] = {
        {"ir", KILN_LANGUAGE_IR}, {"ll", KILN_LANGUAGE_IR},       {"bc", KILN_LANGUAGE_IR},
        {"c", KILN_LANGUAGE_C},   {"cl", KILN_LANGUAGE_OPENCL_C}, {"cu", KILN_LANGUAGE_CUDA},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_ascii_strcasecmp(name, known[i].name) == 0) {
            *language = known[i].language;
            return true;
        }
    }
    return false;
}

static bool is_for_clang(const char *argument)
{
    return argument[0] == '-' && argument[1] && !strchr("-ox", argument[1]) &&
           !g_str_equal(argument, "-S") && !g_str_equal(argument, "-h");
}

/* Clang runs in the input's folder, to find the headers beside it, so paths typed here are made
 * absolute. One that is not here is left for clang to find on its include path. */
static void take_clang_option(char **argv, GPtrArray *clang)
{
    static const struct {
        const char *flag;
        enum { WORD, FOLDER, HEADER } value;
    } with_value[] = {
        {"-D", WORD},         {"-U", WORD},         {"-Xclang", WORD},    {"-mllvm", WORD},
        {"-I", FOLDER},       {"-iquote", FOLDER},  {"-isystem", FOLDER}, {"-idirafter", FOLDER},
        {"-include", HEADER}, {"-imacros", HEADER},
    };
    const char *argument = argv[optind++];
    if (g_str_has_prefix(argument, "-arch"))
        jit_usage_error("'%s' needs two dashes: --arch", argument);
    for (size_t i = 0; i < G_N_ELEMENTS(with_value); i++) {
        const char *flag = with_value[i].flag;
        if (!g_str_has_prefix(argument, flag))
            continue;
        const char *value = argument[strlen(flag)] ? argument + strlen(flag) : argv[optind++];
        if (!value)
            jit_usage_error("'%s' needs a value", flag);
        bool is_path = with_value[i].value == FOLDER ||
                       (with_value[i].value == HEADER && g_file_test(value, G_FILE_TEST_EXISTS));
        g_autofree char *here = g_get_current_dir();
        g_ptr_array_add(clang, g_strdup(flag));
        g_ptr_array_add(clang, is_path && !g_path_is_absolute(value)
                                   ? g_build_filename(here, value, NULL)
                                   : g_strdup(value));
        return;
    }
    g_ptr_array_add(clang, g_strdup(argument));
}

static void take_input(const char *path, jit_options *options)
{
    if (options->input)
        jit_usage_error("one input file at a time, but got '%s' and '%s'", options->input, path);
    options->input = path;
}

static _Noreturn void print_and_exit(const char *text)
{
    exit(fputs(text, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void take_option(int option, const char *typed, jit_options *options)
{
    kiln_variant *variant = &options->variant;
    switch (option) {
    case OPERAND:
        take_input(optarg, options);
        break;
    case 'o':
        options->output = optarg;
        break;
    case 'x':
        options->language_name = optarg;
        break;
    case 'S':
        variant->flags |= KILN_VARIANT_ASSEMBLY;
        break;
    case EXPLAIN:
        variant->flags |= KILN_VARIANT_EXPLANATION;
        break;
    case ARCH:
        options->arch = optarg;
        break;
    case KERNEL:
        options->kernel = optarg;
        break;
    case LOCAL_SIZE:
        if (!parse_size(optarg, variant->local_size))
            jit_usage_error("--local-size is '%s', but must be one to three sizes from 1 to %d, "
                            "such as 256 or 16x16",
                            optarg, UINT16_MAX);
        break;
    case SMALL_RANGE:
        variant->flags |= KILN_VARIANT_SMALL_RANGE;
        break;
    case SUBGROUP_SIZE:
        variant->subgroup_size = parse_lanes("--subgroup-size", optarg);
        break;
    case VECTOR_WIDTH:
        variant->vector_width = parse_lanes("--vector-width", optarg);
        break;
    case UNSUPPORTED_ARCH:
        options->unsupported_arch = true;
        break;
    case DUMP:
        options->dump_dir = optarg;
        break;
    case BUNDLE:
        options->bundle = true;
        break;
    case 'h':
        print_and_exit(help);
    case SHOW_VERSION:
        print_and_exit("kiln-jit (Kiln) " PACKAGE_VERSION "\n");
    case ':':
        jit_usage_error("'%s' needs a value", typed);
    default:
        jit_usage_error("unknown option '%s'", typed);
    }
}

static void fill_defaults(jit_options *options)
{
    if (!options->input)
        jit_usage_error("no input file");
    const uint32_t texts = KILN_VARIANT_ASSEMBLY | KILN_VARIANT_EXPLANATION;
    if ((options->variant.flags & texts) == texts)
        jit_usage_error("give either -S or --explain, not both");
    if (!options->output && !(options->variant.flags & texts))
        jit_usage_error("no output file: give -o OUT, or -S to read the code");
    if (!options->output)
        options->output = "-";
    if (options->dump_dir && !*options->dump_dir)
        options->dump_dir = NULL;

    const char *given = options->language_name;
    const char *dot = strrchr(options->input, '.');
    if (given && !find_language(given, &options->language))
        jit_usage_error("-x is '%s', but must be ir, c, cl or cu", given);
    if (!given && (!dot || !find_language(dot + 1, &options->language)))
        jit_usage_error(
            "cannot tell the language of '%s': name it .ll, .bc, .c, .cl or .cu, or give -x",
            options->input);
    if (options->variant.flags & KILN_VARIANT_EXPLANATION && options->language != KILN_LANGUAGE_IR)
        g_ptr_array_insert(options->clang, 0, g_strdup("-gline-tables-only"));
    if (options->bundle &&
        (options->language != KILN_LANGUAGE_IR || options->kernel ||
         memcmp(&options->variant, &(kiln_variant){0}, sizeof options->variant) != 0))
        jit_usage_error("--bundle takes IR, and no option that specialises the code");
}

void jit_options_parse(int argc, char **argv, jit_options *options)
{
    *options = (jit_options){.clang = g_ptr_array_new_with_free_func(g_free),
                             .dump_dir = getenv("KILN_DUMP")};
    while (optind < argc) {
        const char *typed = argv[optind];
        if (is_for_clang(typed)) {
            take_clang_option(argv, options->clang);
            continue;
        }
        int option = getopt_long(argc, argv, "-:So:x:h", long_options, NULL);
        if (option < 0)
            break;
        take_option(option, typed, options);
    }
    while (optind < argc) /* after "--" */
        take_input(argv[optind++], options);
    fill_defaults(options);
}
