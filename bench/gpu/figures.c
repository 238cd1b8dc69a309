#include "bench/gpu/figures.h"

#include "bench/harness/problem.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

char *run_tool(const char *const *argv)
{
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                      &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        bench_fail("%s: %s\n%s", argv[0], error->message, err ? err : "");
    return g_strconcat(out, err, NULL);
}

static unsigned find_number(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        bench_fail("found no '%s' in:\n%s", pattern, text);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return strtoul(digits, NULL, 10);
}

/* From sm_70 on an instruction is 16 bytes, with its opcode in the low 12 bits. NOPs pad the end.
 */
static unsigned count_sass(const char *cubin)
{
    enum { INSTRUCTION_BYTES = 16, NOP = 0x918 };
    g_autofree char *file = NULL;
    if (!g_file_get_contents(cubin, &file, NULL, NULL))
        bench_fail("cannot read %s", cubin);
    const Elf64_Ehdr *header = (void *)file;
    const Elf64_Shdr *sections = (void *)(file + header->e_shoff);
    unsigned count = 0;
    for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++)
        for (size_t at = 0; s->sh_flags & SHF_EXECINSTR && at < s->sh_size; at += INSTRUCTION_BYTES)
            count += (*(const uint16_t *)(file + s->sh_offset + at) & 0xfff) != NOP;
    return count;
}

figures figures_of_ptx(const char *path, const char *arch, const char *kernel)
{
    g_autofree char *cubin = g_strconcat(path, ".cubin", NULL);
    g_autofree char *log = RUN_TOOL("ptxas", "-v", "-arch", arch, "-e", kernel, path, "-o", cubin);
    return (figures){find_number(log, "Used (\\d+) registers"),
                     find_number(log, "(\\d+) bytes spill stores"), count_sass(cubin)};
}

figures figures_of_amd_assembly(const char *text)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("\n\t(?:[sv]|ds|buffer|flat|global|scratch)_", text, 0, 0);
    return (figures){find_number(text, "\\.vgpr_count: +(\\d+)"),
                     4 * find_number(text, "\\.vgpr_spill_count: +(\\d+)"),
                     g_strv_length(pieces) - 1};
}
