#include "jit/ir/debug.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): LLVM keeps operands before their owner. */

namespace
{

using Records = SmallVector<DbgVariableRecord *>;
constexpr unsigned local_space = 3;

/* With -O2 clang tracks assignments, and starts each variable with one that has no value. */
MapVector<DebugVariable, Records> variables_of(Function &function)
{
    MapVector<DebugVariable, Records> variables;
    for (Instruction &instruction : instructions(function))
        for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
            variables[DebugVariableAggregate(&record)].push_back(&record);
    for (auto &[variable, records] : variables)
        if (records.size() > 1 && records[0]->isDbgAssign() && records[0]->isKillLocation())
            records.erase(records.begin());
    return variables;
}

IRBuilder<> at_start(Function &function)
{
    BasicBlock &entry = function.getEntryBlock();
    return {&entry, entry.begin()};
}

AllocaInst *add_slot(Function &function, Type *type)
{
    auto *slot = at_start(function).CreateAlloca(type);
    slot->setDebugLoc({});
    return slot;
}

/* A pointer that a debugger can find anywhere in the function. */
AllocaInst *keep_pointer(Function &function, Value *pointer)
{
    AllocaInst *slot = add_slot(function, pointer->getType());
    (new StoreInst(pointer, slot, true, slot->getAlign()))->insertAfter(slot);
    return slot;
}

void declare(AllocaInst *slot, DILocalVariable *variable, DIExpression *where, const DILocation *at)
{
    slot->getParent()->insertDbgRecordAfter(
        DbgVariableRecord::createDVRDeclare(slot, variable, where, at), slot);
}

/* A function's address would keep its body alive, and no target has a place for that. */
Value *plain_value(const DbgVariableRecord &record)
{
    if (record.isDbgDeclare() || record.isKillLocation() || record.hasArgList() ||
        record.getExpression()->isComplex() || isa<Function>(record.getValue()))
        return nullptr;
    return record.getValue();
}

/* The assignment itself is gone, so the store takes the line of its value, or else of the
 * variable's declaration if that is what it stands for. */
DebugLoc line_of_assignment(const DbgVariableRecord &record, bool first)
{
    const DILocalVariable *variable = record.getVariable();
    if (first && !variable->isParameter())
        return DILocation::get(variable->getContext(), variable->getLine(), 0, variable->getScope(),
                               record.getDebugLoc().getInlinedAt());
    const Instruction *before = record.getInstruction()->getPrevNode();
    return before ? before->getDebugLoc() : DebugLoc();
}

/* Where a variable with tracked assignments lies, if it is still whole and in memory. */
AllocaInst *tracked_home(const Records &records, uint64_t bytes)
{
    for (const DbgVariableRecord *record : records) {
        auto *home =
            record->isDbgAssign() ? dyn_cast_or_null<AllocaInst>(record->getAddress()) : nullptr;
        if (home && home->getAllocationSize(home->getDataLayout()) == TypeSize::getFixed(bytes))
            return home;
    }
    return nullptr;
}

void mirror(Function &function, const Records &records)
{
    DILocalVariable *variable = records[0]->getVariable();
    uint64_t bytes = divideCeil(variable->getSizeInBits().value_or(0), 8);
    if (!bytes || any_of(records, [](auto *record) { return record->isDbgDeclare(); }))
        return;
    LLVMContext &context = function.getContext();
    AllocaInst *home = tracked_home(records, bytes);
    AllocaInst *slot =
        home ? home : add_slot(function, ArrayType::get(Type::getInt8Ty(context), bytes));
    declare(slot, variable, DIExpression::get(context, {}), records[0]->getDebugLoc());
    if (home)
        return;
    for (DbgVariableRecord *record : records) {
        Value *value = plain_value(*record);
        uint64_t offset = record->getFragmentOrEntireVariable().OffsetInBits / 8;
        if (!value || offset + function.getDataLayout().getTypeStoreSize(value->getType()) > bytes)
            continue;
        /* Ahead of the other records there, whose stores then follow this one. */
        BasicBlock::iterator place = record->getMarker()->MarkedInstr->getIterator();
        place.setHeadBit(true);
        IRBuilder<> builder(place->getParent(), place);
        builder.SetCurrentDebugLocation(line_of_assignment(*record, record == records[0]));
        builder.CreateAlignedStore(
            value, builder.CreateConstGEP1_64(builder.getInt8Ty(), slot, offset), Align(1), true);
    }
}

/* To a debugger a local array is static, but here each group has its own. */
void mirror_local(Function &function, GlobalVariable &global)
{
    SmallVector<DIGlobalVariableExpression *> descriptions;
    global.getDebugInfo(descriptions);
    DISubprogram *subprogram = function.getSubprogram();
    const DIGlobalVariable *was = descriptions.empty() ? nullptr : descriptions[0]->getVariable();
    auto *scope = dyn_cast_or_null<DILocalScope>(was ? was->getScope() : nullptr);
    if (!was || (scope && scope->getSubprogram() != subprogram))
        return;
    DICompileUnit *unit = subprogram->getUnit();
    SmallVector<Metadata *> others(unit->getGlobalVariables().begin(),
                                   unit->getGlobalVariables().end());
    erase(others, descriptions[0]);
    LLVMContext &context = function.getContext();
    unit->replaceGlobalVariables(MDTuple::get(context, others));
    declare(keep_pointer(function, &global),
            DIBuilder(*function.getParent())
                .createAutoVariable(subprogram, was->getName(), was->getFile(), was->getLine(),
                                    was->getType()),
            DIExpression::get(context, dwarf::DW_OP_deref),
            DILocation::get(context, 0, 0, subprogram));
}

/* A parameter that is never assigned stays where it was loaded from. */
Value *address_of(const DbgVariableRecord &record, bool only_record)
{
    if (record.isDbgDeclare())
        return record.getAddress();
    auto *load = dyn_cast_or_null<LoadInst>(plain_value(record));
    return load && only_record && load->hasMetadata(LLVMContext::MD_invariant_load)
               ? load->getPointerOperand()
               : nullptr;
}

} // namespace

bool kiln_debug_is_stepped(LLVMValueRef function)
{
    return unwrap<Function>(function)->hasFnAttribute(KILN_STEPPED_ATTRIBUTE);
}

void kiln_debug_set_stepped(LLVMValueRef function)
{
    const DISubprogram *subprogram = unwrap<Function>(function)->getSubprogram();
    if (subprogram && subprogram->getUnit() &&
        subprogram->getUnit()->getEmissionKind() == DICompileUnit::FullDebug)
        unwrap<Function>(function)->addFnAttr(KILN_STEPPED_ATTRIBUTE);
}

void kiln_debug_mirror_variables(LLVMValueRef function)
{
    Function &body = *unwrap<Function>(function);
    if (body.isDeclaration() || !body.getSubprogram())
        return;
    for (const auto &[variable, records] : variables_of(body))
        mirror(body, records);
    for (GlobalVariable &global : body.getParent()->globals())
        if (global.getAddressSpace() == local_space && !global.use_empty())
            mirror_local(body, global);
}

void kiln_debug_move_variable(LLVMValueRef alloca, LLVMValueRef base, uint64_t offset)
{
    for (DbgVariableRecord *record : findDVRDeclares(unwrap(alloca))) {
        record->setExpression(DIExpression::prepend(
            record->getExpression(), DIExpression::ApplyOffset, static_cast<int64_t>(offset)));
        record->replaceVariableLocationOp(0U, unwrap(base));
    }
}

void kiln_debug_copy_variables(LLVMValueRef from, unsigned from_param, LLVMValueRef to,
                               unsigned to_param)
{
    Function &source = *unwrap<Function>(from), &target = *unwrap<Function>(to);
    AllocaInst *slot = nullptr;
    for (const auto &[variable, records] : variables_of(source))
        for (DbgVariableRecord *record : records) {
            Value *address = address_of(*record, records.size() == 1);
            APInt offset(64, 0);
            if (!address || !address->getType()->isPointerTy() ||
                address->stripAndAccumulateConstantOffsets(source.getDataLayout(), offset, true) !=
                    source.getArg(from_param))
                continue;
            if (!slot)
                slot = keep_pointer(target, target.getArg(to_param));
            /* The optimiser drops the variables of a scope that has no instruction yet. */
            if (!target.hasOptNone() && record->getVariable()->isParameter() &&
                !record->getDebugLoc().getInlinedAt())
                slot->user_back()->setDebugLoc(record->getDebugLoc());
            declare(slot, record->getVariable(),
                    DIExpression::prepend(record->getExpression(), DIExpression::DerefBefore,
                                          offset.getSExtValue()),
                    record->getDebugLoc());
        }
}

void kiln_debug_copy_lines(LLVMValueRef from, LLVMValueRef to)
{
    Function &source = *unwrap<Function>(from), &target = *unwrap<Function>(to);
    IRBuilder<> builder(target.getEntryBlock().getTerminator());
    InlineAsm *nop = InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "nop", "", true);
    DenseSet<std::pair<const DIScope *, unsigned>> seen;
    for (const Instruction &instruction : instructions(source)) {
        const DILocation *at = instruction.getDebugLoc();
        if (at && at->getLine() && seen.insert({at->getScope(), at->getLine()}).second)
            builder.CreateCall(nop)->setDebugLoc(at);
    }
    AllocaInst *nowhere = keep_pointer(target, ConstantPointerNull::get(builder.getPtrTy()));
    for (const auto &[variable, records] : variables_of(source))
        declare(nowhere, records[0]->getVariable(), DIExpression::get(target.getContext(), {}),
                records[0]->getDebugLoc());
}

void kiln_debug_adopt_lines(LLVMValueRef function)
{
    Function &body = *unwrap<Function>(function);
    auto all = instructions(body);
    auto located = find_if(all, [](Instruction &instruction) { return instruction.getDebugLoc(); });
    if (body.getSubprogram() || located == all.end())
        return;
    LLVMContext &context = body.getContext();
    const DISubprogram *source = located->getDebugLoc()->getInlinedAtScope()->getSubprogram();
    DIBuilder builder(*body.getParent(), true, source->getUnit());
    DISubprogram *own =
        builder.createFunction(source->getFile(), body.getName(), "", source->getFile(), 0,
                               builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
                               DINode::FlagArtificial, DISubprogram::SPFlagDefinition, nullptr,
                               nullptr, nullptr, nullptr, "", source->getKeyInstructionsEnabled());
    builder.finalizeSubprogram(own);
    body.setSubprogram(own);

    DILocation *call = DILocation::getDistinct(context, source->getLine(), 0, own);
    DenseMap<const MDNode *, MDNode *> cache;
    /* With -O2, clang marks the "key" instructions at which a debugger may stop, and many are gone
     * by now. Making each line one atom lets it stop at all of them. */
    auto adopt = [&](const DebugLoc &was) {
        bool keyed = was->getScope()->getSubprogram()->getKeyInstructionsEnabled();
        return DILocation::get(context, was.getLine(), was.getCol(), was.getScope(),
                               DebugLoc::appendInlinedAt(was, call, context, cache), false,
                               keyed ? was.getLine() : 0, keyed && was.getLine() ? 1 : 0);
    };
    for (Instruction &instruction : all) {
        for (DbgRecord &record : instruction.getDbgRecordRange())
            record.setDebugLoc(adopt(record.getDebugLoc()));
        if (instruction.getDebugLoc())
            instruction.setDebugLoc(adopt(instruction.getDebugLoc()));
        else if (isa<CallBase>(instruction)) /* The verifier asks this of calls. */
            instruction.setDebugLoc(DILocation::get(context, 0, 0, own));
        instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    }
}

/* NOLINTEND(clang-analyzer-security.ArrayBound) */
