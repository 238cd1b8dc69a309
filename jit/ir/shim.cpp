#include "jit/ir/shim.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

static std::string host_layout()
{
    return Triple(sys::getProcessTriple()).computeDataLayout();
}

char *kiln_ir_host_layout(void)
{
    return LLVMCreateMessage(host_layout().c_str());
}

/* Debug info is not upgraded, as that aborts on a module which does not verify. */
LLVMModuleRef kiln_ir_parse(LLVMContextRef context, const char *name, const char *text, size_t size,
                            char **error)
{
    auto module = std::make_unique<Module>(name, *unwrap(context));
    SourceMgr sources;
    SMDiagnostic diagnostic;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer({text, size}, name), SMLoc());
    auto layout = [](StringRef, StringRef given) -> std::optional<std::string> {
        return given.empty() ? host_layout() : given.str();
    };
    if (!LLParser({text, size}, sources, diagnostic, module.get(), nullptr, *unwrap(context))
             .Run(false, layout))
        return wrap(module.release());

    std::string message;
    raw_string_ostream stream(message);
    diagnostic.print(nullptr, stream, false);
    *error = LLVMCreateMessage(StringRef(message).rtrim().str().c_str());
    return nullptr;
}

LLVMValueRef kiln_ir_clone_function(LLVMValueRef function)
{
    ValueToValueMapTy values;
    return wrap(CloneFunction(unwrap<Function>(function), values));
}

void kiln_ir_promote_call(LLVMValueRef call, LLVMValueRef callee)
{
    promoteCallWithIfThenElse(*unwrap<CallBase>(call), unwrap<Function>(callee));
}

void kiln_ir_forbid_contraction(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->setHasAllowContract(false);
}

LLVMValueRef kiln_ir_move_body(LLVMValueRef function, LLVMTypeRef type)
{
    auto *old = unwrap<Function>(function);
    Function *moved =
        Function::Create(unwrap<FunctionType>(type), old->getLinkage(), old->getAddressSpace());
    old->getParent()->getFunctionList().insert(old->getIterator(), moved);
    moved->addFnAttrs(AttrBuilder(old->getContext(), old->getAttributes().getFnAttrs()));
    moved->copyMetadata(old, 0);
    moved->takeName(old);
    moved->splice(moved->begin(), old);
    return wrap(moved);
}

void kiln_ir_clear_function_attributes(LLVMValueRef value)
{
    auto clear = [](auto *holder) {
        holder->setAttributes(holder->getAttributes().removeFnAttributes(holder->getContext()));
    };
    if (auto *call = dyn_cast<CallBase>(unwrap(value)))
        clear(call);
    else
        clear(unwrap<Function>(value));
}

void kiln_ir_strip_function(LLVMValueRef function)
{
    auto *stripped = unwrap<Function>(function);
    stripped->setPersonalityFn(nullptr);
    stripped->setPrefixData(nullptr);
    stripped->setPrologueData(nullptr);
    stripped->clearGC();
    DISubprogram *debug = stripped->isDeclaration() ? nullptr : stripped->getSubprogram();
    MDNode *size = stripped->getMetadata("reqd_work_group_size");
    stripped->clearMetadata();
    stripped->setSubprogram(debug);
    stripped->setMetadata("reqd_work_group_size", size);
}

void kiln_ir_strip_module(LLVMModuleRef module)
{
    Module &stripped = *unwrap(module);
    SmallVector<Module::ModuleFlagEntry> flags;
    stripped.getModuleFlagsMetadata(flags);
    for (NamedMDNode &node : make_early_inc_range(stripped.named_metadata()))
        if (node.getName() != "llvm.dbg.cu")
            stripped.eraseNamedMetadata(&node);
    for (const Module::ModuleFlagEntry &flag : flags)
        if (is_contained({"Debug Info Version", "Dwarf Version"}, flag.Key->getString()))
            stripped.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
}

void kiln_ir_unfold_constants(LLVMModuleRef module)
{
    SetVector<Constant *> expressions;
    for (Function &function : *unwrap(module))
        for (Instruction &instruction : instructions(function))
            for (Value *operand : instruction.operands())
                if (auto *expression = dyn_cast<ConstantExpr>(operand))
                    expressions.insert(expression);
    convertUsersOfConstantsToInstructions(expressions.getArrayRef(), nullptr, false, true);
    for (GlobalVariable &global : unwrap(module)->globals())
        global.removeDeadConstantUsers();
}

LLVMValueRef kiln_ir_read_constant(LLVMModuleRef module, LLVMValueRef constant, uint64_t offset,
                                   LLVMTypeRef type)
{
    return wrap(ConstantFoldLoadFromConst(unwrap<Constant>(constant), unwrap(type),
                                          APInt(64, offset), unwrap(module)->getDataLayout()));
}

void kiln_ir_order_blocks(LLVMValueRef function)
{
    auto *body = unwrap<Function>(function);
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(body))
        block->moveAfter(&body->back());
}

char *kiln_ir_constant_string(LLVMValueRef pointer)
{
    StringRef text;
    if (!getConstantStringInfo(unwrap(pointer), text))
        return nullptr;
    return LLVMCreateMessage(text.str().c_str());
}

char *kiln_ir_function_at(LLVMMetadataRef location)
{
    const DISubprogram *function = unwrap<DILocation>(location)->getScope()->getSubprogram();
    return LLVMCreateMessage(function->getName().str().c_str());
}

void kiln_ir_skip_passes(LLVMContextRef context, const char *const *names)
{
    static struct : OptPassGate {
        SmallVector<std::string> skipped;
        bool isEnabled() const override
        {
            return !skipped.empty();
        }
        bool shouldRunPass(StringRef pass, StringRef /* unit */) const override
        {
            return !is_contained(skipped, pass);
        }
    } gate;
    for (gate.skipped.clear(); *names; names++)
        gate.skipped.emplace_back(*names);
    unwrap(context)->setOptPassGate(gate);
}
