/* The processor to compile for: this host, or one of the x86-64 levels. */
#include "jit/target/emit.h"
#include "jit/target/host/host.h"

#include <llvm-c/Target.h>

static const char *const level_features[] = {
    [1] = "", [2] = "", [3] = "+avx2,+fma", [4] = "+avx2,+fma,+avx512f,+avx512bw,+avx512vl"};

kiln_status kiln_host_create_machine(kiln_unit *unit)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();

    const kiln_processor *processor = unit->arch.processor;
    bool is_host = processor->version == 0;
    g_autoptr(kiln_message) host_name = LLVMGetHostCPUName();
    g_autoptr(kiln_message) host_features = LLVMGetHostCPUFeatures();
    /* Where LLVM distrusts the gather instruction it writes a branch for each masked lane. */
    g_autofree char *features = g_strconcat(
        "+fast-gather,", is_host ? host_features : level_features[processor->version], NULL);
    return kiln_target_create_machine(unit, processor->triple,
                                      is_host ? host_name : processor->name, features,
                                      LLVMCodeGenLevelDefault);
}

static bool has(const kiln_unit *unit, const char *feature)
{
    g_autoptr(kiln_message) text = LLVMGetTargetMachineFeatureString(unit->machine);
    g_auto(GStrv) features = g_strsplit(text, ",", -1);
    return g_strv_contains((const char *const *)features, feature);
}

bool kiln_host_fuses(const kiln_unit *unit)
{
    return has(unit, "+fma");
}

kiln_vector_isa kiln_host_isa(const kiln_unit *unit)
{
    bool avx2 = has(unit, "+avx2") && has(unit, "+fma");
    bool avx512 = avx2 && has(unit, "+avx512bw") && has(unit, "+avx512vl");
    return (kiln_vector_isa){.register_bytes = 16 << (avx2 + avx512),
                             .mask_registers = avx512,
                             .masked_memory = avx2,
                             .gathers = avx2};
}
