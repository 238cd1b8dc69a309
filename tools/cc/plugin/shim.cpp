/* The plugin's entry point, and what it needs that LLVM-C lacks. */
#include "tools/cc/plugin/shim.h"

#include "config.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): LLVM keeps operands before their owner. */

namespace
{

struct SplitPass : PassInfoMixin<SplitPass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        kiln_split_module(wrap(&module));
        return PreservedAnalyses::none();
    }
    static bool isRequired()
    {
        return true;
    }
};

/* Copies each global when it is first referred to. CloneModule would visit the whole file for
 * every kernel. */
class Extractor final : ValueMaterializer
{
  public:
    explicit Extractor(Module &module) : module(module)
    {
    }

    void copy(Function *root)
    {
        /* These lists describe the whole file, and would be repeated for every kernel. */
        for (DICompileUnit *unit : root->getParent()->debug_compile_units())
            for (Metadata *list : {unit->getRawGlobalVariables(), unit->getRawMacros()})
                if (list)
                    copies.MD()[list].reset(MDTuple::get(module.getContext(), {}));
        map(root);
        while (!pending.empty())
            define(pending.pop_back_val());
    }

  private:
    Constant *map(Constant *value)
    {
        return MapValue(value, copies, RF_None, nullptr, this);
    }

    Value *materialize(Value *value) override
    {
        if (auto *alias = dyn_cast<GlobalAlias>(value))
            return map(alias->getAliasee());
        auto *global = dyn_cast<GlobalObject>(value);
        if (!global)
            return nullptr;
        if (!global->isDeclaration() && !isa<GlobalIFunc>(global))
            pending.push_back(global);
        return declare(global);
    }

    GlobalObject *declare(GlobalObject *global)
    {
        if (auto *variable = dyn_cast<GlobalVariable>(global)) {
            auto *copy = new GlobalVariable(
                module, variable->getValueType(), variable->isConstant(),
                GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                variable->getThreadLocalMode(), variable->getAddressSpace());
            copy->setAlignment(variable->getAlign());
            copy->setUnnamedAddr(variable->getUnnamedAddr());
            return copy;
        }
        auto *copy = Function::Create(cast<FunctionType>(global->getValueType()),
                                      GlobalValue::ExternalLinkage, global->getName(), module);
        if (auto *function = dyn_cast<Function>(global))
            copy->setAttributes(function->getAttributes());
        return copy;
    }

    void define(GlobalObject *global)
    {
        if (auto *variable = dyn_cast<GlobalVariable>(global)) {
            auto *copy = cast<GlobalVariable>(map(variable));
            copy->setInitializer(map(variable->getInitializer()));
            if (MDNode *description = variable->getMetadata(LLVMContext::MD_dbg))
                copy->setMetadata(LLVMContext::MD_dbg, MapMetadata(description, copies));
            return;
        }
        auto *function = cast<Function>(global);
        auto *copy = cast<Function>(map(function));
        for (auto [from, to] : zip(function->args(), copy->args())) {
            to.setName(from.getName());
            copies[&from] = &to;
        }
        SmallVector<ReturnInst *> returns;
        CloneFunctionInto(copy, function, copies, CloneFunctionChangeType::DifferentModule, returns,
                          "", nullptr, nullptr, this);
    }

    Module &module;
    ValueToValueMapTy copies;
    SmallVector<GlobalObject *> pending;
};

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {
        LLVM_PLUGIN_API_VERSION, "kiln", PACKAGE_VERSION, [](PassBuilder &builder) {
            builder.registerPipelineStartEPCallback(
                [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(SplitPass()); });
        }};
}

LLVMModuleRef kiln_extract(LLVMValueRef function)
{
    auto *root = unwrap<Function>(function);
    const Module &from = *root->getParent();
    auto *module = new Module(root->getName(), root->getContext());
    module->setDataLayout(from.getDataLayout());
    module->setTargetTriple(from.getTargetTriple());
    for (const char *name : {"Debug Info Version", "Dwarf Version"})
        if (Metadata *flag = from.getModuleFlag(name))
            module->addModuleFlag(Module::Warning, name, flag);
    Extractor(*module).copy(root);

    /* The cloner makes this list even with no debug information, and readers warn about that. */
    NamedMDNode *units = module->getNamedMetadata("llvm.dbg.cu");
    if (units && units->getNumOperands() == 0)
        units->eraseFromParent();
    return wrap(module);
}

void kiln_erase_body(LLVMValueRef function)
{
    Function &body = *unwrap<Function>(function);
    for (BasicBlock &block : body)
        block.dropAllReferences();
    body.erase(body.begin(), body.end());
}

void kiln_report_error(LLVMValueRef function, const char *message)
{
    const Function &where = *unwrap<Function>(function);
    where.getContext().diagnose(DiagnosticInfoUnsupported(where, message, where.getSubprogram()));
}

void kiln_report_warning(LLVMValueRef function, const char *message)
{
    const Function &where = *unwrap<Function>(function);
    where.getContext().diagnose(
        DiagnosticInfoUnsupported(where, message, where.getSubprogram(), DS_Warning));
}

void kiln_report_error_at(LLVMValueRef function, LLVMMetadataRef location, const char *message)
{
    const Function &where = *unwrap<Function>(function);
    if (!location || !where.getSubprogram()) {
        kiln_report_error(function, message);
        return;
    }
    LLVMContext &context = where.getContext();
    const auto *given = unwrap<DILocation>(location);
    DIFile *file = DIFile::get(context, given->getFilename(), given->getDirectory());
    DILocalScope *scope = DILexicalBlockFile::get(context, where.getSubprogram(), file, 0);
    const DebugLoc own(DILocation::get(context, given->getLine(), given->getColumn(), scope));
    context.diagnose(DiagnosticInfoUnsupported(where, message, own));
}

bool kiln_has_debug_info(LLVMModuleRef module)
{
    return !unwrap(module)->debug_compile_units().empty();
}

void kiln_mark_used(LLVMModuleRef module, LLVMValueRef *globals, unsigned count)
{
    appendToCompilerUsed(*unwrap(module), ArrayRef(unwrap<GlobalValue>(globals, count), count));
}

void kiln_remove_dead_globals(LLVMModuleRef module)
{
    ModuleAnalysisManager none;
    GlobalDCEPass().run(*unwrap(module), none);
}

/* NOLINTEND(clang-analyzer-security.ArrayBound) */
