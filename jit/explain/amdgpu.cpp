/* AMD's back end reports what it writes into the code object, and the occupancy that follows, as
 * optimisation remarks. LLVM-C cannot ask for those. */
#include "jit/explain/explain.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/LLVMContext.h>

using namespace llvm;

namespace
{

constexpr StringLiteral pass_name = "kernel-resource-usage";

constexpr struct {
    StringLiteral key;
    const char *label, *unit;
} figures[] = {
    {"NumSGPR", "scalar registers (SGPRs)", ""},
    {"NumVGPR", "vector registers (VGPRs)", ""},
    {"NumAGPR", "accumulation registers (AGPRs)", ""},
    {"Occupancy", "occupancy", " waves on each SIMD"},
    {"SGPRSpill", "scalar spills", ""},
    {"VGPRSpill", "vector spills", ""},
};

class Listener final : public DiagnosticHandler
{
  public:
    Listener(const DiagnosticHandler &before, const kiln_unit *unit, const kiln_binary *binary)
        : DiagnosticHandler(before), unit(unit), entries(binary->entries, binary->entry_count)
    {
    }

    bool isAnalysisRemarkEnabled(StringRef pass) const override
    {
        return pass == pass_name;
    }

    bool isAnyRemarkEnabled() const override
    {
        return true;
    }

    bool handleDiagnostics(const DiagnosticInfo &info) override
    {
        if (info.getKind() != DK_MachineOptimizationRemarkAnalysis)
            return DiagnosticHandler::handleDiagnostics(info);
        const auto &remark = static_cast<const DiagnosticInfoOptimizationBase &>(info);
        for (const kiln_entry &entry : entries)
            if (remark.getPassName() == pass_name && remark.getFunction().getName() == entry.symbol)
                for (const auto &argument : remark.getArgs())
                    note(entry, argument.Key, argument.Val);
        return true;
    }

  private:
    void note(const kiln_entry &entry, StringRef key, const std::string &value) const
    {
        for (const auto &figure : figures)
            if (figure.key == key)
                kiln_remark(unit, entry.name, "%s: %s%s", figure.label, value.c_str(), figure.unit);
    }

    const kiln_unit *unit;
    ArrayRef<kiln_entry> entries;
};

} // namespace

void kiln_explain_amdgpu(const kiln_unit *unit, const kiln_binary *binary)
{
    LLVMContext &context = *unwrap(unit->context);
    context.setDiagnosticHandler(
        std::make_unique<Listener>(*context.getDiagHandlerPtr(), unit, binary));
}
