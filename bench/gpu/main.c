/* Sets the code that Kiln makes of the workload beside nvcc's and clang's.
 *
 *   kiln-bench-gpu [ARCH...] */
#include "arch/arch.h"
#include "bench/gpu/figures.h"
#include "bench/harness/problem.h"
#include "common/paths.h"
#include "config.h"
#include "lib/compiler/compiler.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char kiln_private_dir_from_self[] = "../lib/kiln";

/* Kiln's code for the workload's launch, Kiln's code for any launch, and the peer's. */
enum { TUNED, GENERAL, PEER, SIDES };

typedef struct {
    kiln_compiler *compiler;
    const char *folder, *arch;
} setting;

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "kiln-bench-gpu: %s\n", message);
    exit(2);
}

static void must(kiln_status status)
{
    if (status != KILN_OK)
        bench_fail("%s", kiln_error_message());
}

static bool is_nvidia(const setting *s)
{
    return g_str_has_prefix(s->arch, "sm_");
}

static char *kept_path(const setting *s, const char *name, const char *side)
{
    return g_strdup_printf("%s/%s.%s.%s.s", s->folder, name, s->arch, side);
}

static kiln_binary compile(const setting *s, const problem *p, kiln_bytes bitcode,
                           kiln_variant variant)
{
    kiln_compile_job job = {
        .name = p->name, .bitcode = bitcode, .arch = s->arch, .variant = variant};
    kiln_binary binary;
    must(kiln_compiler_compile(s->compiler, &job, &binary));
    return binary;
}

static figures measure_kiln(const setting *s, const problem *p, kiln_bytes bitcode,
                            kiln_variant variant)
{
    g_autofree char *path = kept_path(s, p->name, variant.flags ? "tuned" : "general");
    variant.flags |= KILN_VARIANT_ASSEMBLY;
    kiln_binary binary = compile(s, p, bitcode, variant);
    if (!g_file_set_contents(path, binary.code.data, -1, NULL))
        bench_fail("cannot write %s", path);
    figures result = is_nvidia(s) ? figures_of_ptx(path, s->arch, p->name)
                                  : figures_of_amd_assembly(binary.code.data);
    kiln_binary_clear(&binary);
    return result;
}

static figures measure_nvcc(const setting *s, const problem *p, bool first)
{
    g_autofree char *path = kept_path(s, "workload", "nvcc");
    const char *source = BENCH_DIR "/gpu/workload.cu";
    if (first)
        g_free(RUN_TOOL("nvcc", "-ptx", "-arch", s->arch, source, "-o", path));
    return figures_of_ptx(path, s->arch, p->name);
}

/* Hidden visibility lets clang drop the callable twin that it makes of each kernel. */
static figures measure_clang(const setting *s, const problem *p)
{
    g_autofree char *source = g_strdup_printf(BENCH_DIR "/workload/%s.cl", p->name);
    g_autofree char *processor = g_strconcat("-mcpu=", s->arch, NULL);
    g_autofree char *path = kept_path(s, p->name, "clang");
    g_free(RUN_TOOL(KILN_CLANG, "--target=amdgcn-amd-amdhsa", processor, "-O3", "-cl-std=CL1.2",
                    "-mcode-object-version=5",
                    "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "-mllvm",
                    "-amdgpu-internalize-symbols", "-S", source, "-o", path));
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        bench_fail("cannot read %s", path);
    return figures_of_amd_assembly(text);
}

static void measure(const setting *s, const problem *p, bool first, figures sides[SIDES])
{
    kiln_prepare_job job = {.name = p->name,
                            .language = KILN_LANGUAGE_OPENCL_C,
                            .code = {p->source, strlen(p->source)}};
    kiln_prepared prepared;
    must(kiln_compiler_prepare(s->compiler, &job, &prepared));
    kiln_variant tuned = {.flags = KILN_VARIANT_SMALL_RANGE | KILN_VARIANT_ONE_GRID |
                                   KILN_VARIANT_EXACT_GROUPS};
    for (unsigned dim = 0; dim < 3; dim++)
        tuned.local_size[dim] = dim < p->local.dims ? p->local.size[dim] : 1;

    sides[TUNED] = measure_kiln(s, p, prepared.bitcode, tuned);
    sides[GENERAL] = measure_kiln(s, p, prepared.bitcode, (kiln_variant){0});
    sides[PEER] = is_nvidia(s) ? measure_nvcc(s, p, first) : measure_clang(s, p);
    kiln_prepared_clear(&prepared);
}

static void report(const setting *s, const GPtrArray *problems)
{
    printf("\n%-14s%24s%24s%24s\n%-14s", s->arch, "registers", "spilled bytes", "instructions", "");
    for (int i = 0; i < 3; i++)
        printf("%8s%8s%8s", "tuned", "general", is_nvidia(s) ? "nvcc" : "clang");
    printf("\n");

    double registers[PEER] = {1, 1};
    double instructions[PEER] = {1, 1};
    for (unsigned i = 0; i < problems->len; i++) {
        const problem *p = problems->pdata[i];
        figures f[SIDES];
        measure(s, p, i == 0, f);
        printf("%-14s%8u%8u%8u%8u%8u%8u%8u%8u%8u\n", p->name, f[TUNED].registers,
               f[GENERAL].registers, f[PEER].registers, f[TUNED].spill_bytes,
               f[GENERAL].spill_bytes, f[PEER].spill_bytes, f[TUNED].instructions,
               f[GENERAL].instructions, f[PEER].instructions);
        for (int side = 0; side < PEER; side++) {
            registers[side] *= (double)f[side].registers / f[PEER].registers;
            instructions[side] *= (double)f[side].instructions / f[PEER].instructions;
        }
    }
    double root = 1.0 / problems->len;
    printf("%-14s%8.2f%8.2f%40.2f%8.2f\n", "over the peer", pow(registers[TUNED], root),
           pow(registers[GENERAL], root), pow(instructions[TUNED], root),
           pow(instructions[GENERAL], root));
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"sm_86", "sm_90", "gfx908", NULL};
    setting s = {.folder = BENCH_OUTPUT};
    if (g_mkdir_with_parents(s.folder, 0777) != 0)
        bench_fail("cannot create %s", s.folder);
    must(kiln_compiler_create(&(kiln_compiler_settings){0}, &s.compiler));
    g_autoptr(GPtrArray) problems = manifest_read(BENCH_DIR "/workload/manifest.txt");
    for (const char *const *arch = argc > 1 ? (const char *const *)argv + 1 : usual; *arch;
         arch++) {
        kiln_arch parsed;
        kiln_arch_error error;
        if (!kiln_arch_parse(*arch, &parsed, &error))
            bench_fail("%s", error.text);
        if (parsed.processor->family != KILN_FAMILY_NVIDIA &&
            parsed.processor->family != KILN_FAMILY_AMD)
            bench_fail("%s is neither an NVIDIA nor an AMD architecture", *arch);
        s.arch = parsed.processor->name;
        report(&s, problems);
    }
    printf(
        "\ntuned: for the workload's launch. general: for any launch, as compiled ahead of time.\n"
        "Last rows: geometric means of the ratios. The code is in %s.\n",
        s.folder);
    kiln_compiler_destroy(s.compiler);
    return 0;
}
