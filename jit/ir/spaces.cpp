#include "jit/ir/spaces.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace
{

GlobalVariable *copy_global(GlobalVariable &old, Type *type, unsigned space)
{
    auto *copy = new GlobalVariable(*old.getParent(), type, old.isConstant(), old.getLinkage(),
                                    nullptr, "", &old, old.getThreadLocalMode(), space);
    copy->copyAttributesFrom(&old);
    copy->copyMetadata(&old, 0);
    copy->takeName(&old);
    return copy;
}

/* Lifetime markers must name the alloca itself, so they keep it and change their overload. */
void move_alloca(AllocaInst &slot, unsigned space)
{
    Type *seen_as = slot.getType();
    slot.mutateType(PointerType::get(slot.getContext(), space));
    auto *view = new AddrSpaceCastInst(&slot, seen_as, "", std::next(slot.getIterator()));
    for (Use &use : make_early_inc_range(slot.uses())) {
        if (auto *marker = dyn_cast<LifetimeIntrinsic>(use.getUser()))
            marker->setCalledFunction(Intrinsic::getOrInsertDeclaration(
                slot.getModule(), marker->getIntrinsicID(), {slot.getType()}));
        else if (use.getUser() != view)
            use.set(view);
    }
}

// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces
class SpaceMapper final : ValueMapTypeRemapper, ValueMaterializer
{
  public:
    SpaceMapper(ArrayRef<unsigned> spaces, unsigned alloca_space)
        : spaces(spaces), alloca_space(alloca_space)
    {
    }

    void run(Module &module)
    {
        SmallVector<GlobalVariable *> globals(make_pointer_range(module.globals()));
        SmallVector<Function *> functions(make_pointer_range(module));
        for (GlobalVariable *old : globals)
            values[old] =
                copy_global(*old, remapType(old->getValueType()), remap(old->getAddressSpace()));
        for (Function *old : functions)
            values[old] = retype(*old);
        for (GlobalVariable *old : globals)
            if (old->hasInitializer())
                cast<GlobalVariable>(values[old])
                    ->setInitializer(remap_constant(old->getInitializer()));
        for (Function &function : module)
            RemapFunction(function, values, flags, this, this);

        erase_replaced(globals, functions);
        for (Function &function : make_early_inc_range(module))
            rename_intrinsic(function);
        for (Function &function : module)
            fix_casts(function);
    }

  private:
    const RemapFlags flags = RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs;
    ArrayRef<unsigned> spaces;
    unsigned alloca_space;
    ValueToValueMapTy values;
    DenseMap<Type *, Type *> types;

    unsigned remap(unsigned space) const
    {
        return space < spaces.size() ? spaces[space] : space;
    }

    Constant *remap_constant(Constant *constant)
    {
        return MapValue(constant, values, flags, this, this);
    }

    Type *remapType(Type *type) override
    {
        if (Type *known = types.lookup(type))
            return known;
        Type *result = rebuild(type);
        return types[type] = result;
    }

    Type *rebuild(Type *type)
    {
        if (auto *opaque = dyn_cast<TargetExtType>(type);
            opaque && opaque->getName() == "spirv.Event")
            return PointerType::get(type->getContext(), remap(0U));
        if (type->isPointerTy())
            return PointerType::get(type->getContext(), remap(type->getPointerAddressSpace()));
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (equal(parts, type->subtypes()))
            return type;
        if (auto *array = dyn_cast<ArrayType>(type))
            return ArrayType::get(parts[0], array->getNumElements());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector->getElementCount());
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        return type;
    }

    Value *materialize(Value *value) override
    {
        if (isa<ConstantTargetNone>(value))
            return Constant::getNullValue(remapType(value->getType()));
        auto *constant = dyn_cast<ConstantExpr>(value);
        if (!constant || constant->getOpcode() != Instruction::AddrSpaceCast)
            return nullptr;
        return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
            remap_constant(constant->getOperand(0)), remapType(constant->getType()));
    }

    /* The arguments keep their old types here, as RemapFunction maps them once more. */
    Function *retype(Function &old)
    {
        auto *type = cast<FunctionType>(remapType(old.getFunctionType()));
        if (type == old.getFunctionType())
            return &old;
        Function *copy = Function::Create(type, old.getLinkage(), old.getAddressSpace());
        old.getParent()->getFunctionList().insert(old.getIterator(), copy);
        copy->copyAttributesFrom(&old);
        copy->copyMetadata(&old, 0);
        old.clearMetadata();
        copy->takeName(&old);
        copy->updateAfterNameChange(); /* or an intrinsic is no longer known for one */
        copy->splice(copy->begin(), &old);
        for (auto [from, to] : zip(old.args(), copy->args())) {
            to.mutateType(from.getType());
            to.takeName(&from);
            from.replaceAllUsesWith(&to);
            remap_pointee(to);
        }
        return copy;
    }

    void remap_pointee(Argument &argument)
    {
        for (auto kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet}) {
            if (!argument.hasAttribute(kind))
                continue;
            Type *type = remapType(argument.getAttribute(kind).getValueAsType());
            argument.removeAttr(kind);
            argument.addAttr(Attribute::get(argument.getContext(), kind, type));
        }
    }

    void erase_replaced(ArrayRef<GlobalVariable *> globals, ArrayRef<Function *> functions)
    {
        SmallVector<GlobalValue *> replaced(globals);
        copy_if(functions, std::back_inserter(replaced),
                [&](Function *old) { return values[old] != old; });
        values.clear();
        for (GlobalVariable *old : globals)
            old->setInitializer(nullptr);
        for (GlobalValue *old : replaced) {
            old->replaceAllUsesWith(PoisonValue::get(old->getType()));
            old->eraseFromParent();
        }
    }

    static void rename_intrinsic(Function &function)
    {
        if (auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
            function.replaceAllUsesWith(*renamed);
            function.eraseFromParent();
        }
    }

    void fix_casts(Function &function) const
    {
        for (Instruction &instruction : make_early_inc_range(instructions(function))) {
            if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
                if (slot->getAddressSpace() != alloca_space)
                    move_alloca(*slot, alloca_space);
            } else if (isa<AddrSpaceCastInst>(instruction) &&
                       instruction.getType() == instruction.getOperand(0)->getType()) {
                instruction.replaceAllUsesWith(instruction.getOperand(0));
                instruction.eraseFromParent();
            }
        }
    }
};

} // namespace

void kiln_ir_remap_spaces(LLVMModuleRef module, const unsigned *spaces, unsigned count,
                          unsigned alloca_space)
{
    SpaceMapper({spaces, count}, alloca_space).run(*unwrap(module));
}

LLVMValueRef kiln_ir_move_global(LLVMValueRef global, unsigned space)
{
    auto *old = unwrap<GlobalVariable>(global);
    GlobalVariable *moved = copy_global(*old, old->getValueType(), space);
    if (old->hasInitializer())
        moved->setInitializer(old->getInitializer());
    old->replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(moved, old->getType()));
    old->eraseFromParent();
    return wrap(moved);
}
