#include "jit/vectorise/shim.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

/* For each loop, its own blocks and its inner loops' headers, in reverse postorder. */
using Members = DenseMap<const Loop *, SmallVector<BasicBlock *>>;

static LLVMBasicBlockRef *flatten(const LoopInfo &loops, const Members &members, const Loop *loop,
                                  LLVMBasicBlockRef *out)
{
    for (BasicBlock *block : members.at(loop)) {
        const Loop *inner = loops.getLoopFor(block);
        if (inner == loop)
            *out++ = wrap(block);
        else
            out = flatten(loops, members, inner, out);
    }
    return out;
}

unsigned kiln_shim_order_blocks(LLVMValueRef function, LLVMBasicBlockRef *order)
{
    auto *body = unwrap<Function>(function);
    const DominatorTree dominators(*body);
    const LoopInfo loops(dominators);
    Members members;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(body)) {
        const Loop *loop = loops.getLoopFor(block);
        members[loop].push_back(block);
        if (loops.isLoopHeader(block))
            members[loop->getParentLoop()].push_back(block);
    }
    return flatten(loops, members, nullptr, order) - order;
}

unsigned kiln_shim_find_loops(LLVMValueRef function, kiln_shim_loop *loops)
{
    const DominatorTree dominators(*unwrap<Function>(function));
    const LoopInfo info(dominators);
    unsigned count = 0;
    for (const Loop *loop : info.getLoopsInPreorder())
        loops[count++] = {wrap(loop->getLoopPreheader()), wrap(loop->getHeader())};
    return count;
}

static void repair_uses(const DominatorTree &dominators, Instruction &definition)
{
    BasicBlock *home = definition.getParent(), *above = home;
    SmallVector<Use *> strays;
    for (Use &use : definition.uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (dominators.dominates(home, user->getParent()) || dominators.dominates(&definition, use))
            continue;
        strays.push_back(&use);
        auto *phi = dyn_cast<PHINode>(user);
        above = dominators.findNearestCommonDominator(above, phi ? phi->getIncomingBlock(use)
                                                                 : user->getParent());
    }
    if (strays.empty())
        return;
    SSAUpdater updater;
    updater.Initialize(definition.getType(), "");
    /* Or the value would be kept alive all round an enclosing loop. */
    updater.AddAvailableValue(above, PoisonValue::get(definition.getType()));
    updater.AddAvailableValue(home, &definition);
    for (Use *use : strays)
        updater.RewriteUseAfterInsertions(*use);
}

void kiln_shim_repair_ssa(LLVMValueRef function)
{
    auto *body = unwrap<Function>(function);
    const DominatorTree dominators(*body);
    for (BasicBlock &block : *body)
        if (dominators.isReachableFromEntry(&block))
            for (Instruction &definition : block)
                repair_uses(dominators, definition);
}

static void promote(const DominatorTree &dominators, const LoopInfo &loops,
                    const kiln_shim_mailbox &mailbox)
{
    auto *variable = unwrap<AllocaInst>(mailbox.variable);
    BasicBlock *reader = unwrap(mailbox.reader), *above = reader;
    SmallVector<Instruction *> accesses;
    for (User *user : variable->users()) {
        accesses.push_back(cast<Instruction>(user));
        above = dominators.findNearestCommonDominator(above, accesses.back()->getParent());
    }
    for (const Loop *loop; (loop = loops.getLoopFor(above)) && !loop->contains(reader);)
        above = dominators.getNode(loop->getHeader())->getIDom()->getBlock();
    accesses.push_back(
        new StoreInst(unwrap(mailbox.empty), variable, above->getFirstInsertionPt()));
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
    variable->eraseFromParent();
}

void kiln_shim_promote(LLVMValueRef function, const kiln_shim_mailbox *mailboxes, unsigned count)
{
    const DominatorTree dominators(*unwrap<Function>(function));
    const LoopInfo loops(dominators);
    for (const kiln_shim_mailbox &mailbox : ArrayRef(mailboxes, count))
        promote(dominators, loops, mailbox);
}

LLVMBasicBlockRef kiln_shim_split_before(LLVMValueRef instruction)
{
    auto *first = unwrap<Instruction>(instruction);
    return wrap(first->getParent()->splitBasicBlock(first));
}

void kiln_shim_build_if(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef instruction)
{
    unwrap(builder)->SetInsertPoint(SplitBlockAndInsertIfThen(
        unwrap(condition), unwrap<Instruction>(instruction)->getIterator(), false));
}

LLVMValueRef kiln_shim_demote(LLVMValueRef instruction)
{
    return wrap(DemoteRegToStack(*unwrap<Instruction>(instruction)));
}

void kiln_shim_expand_constant_users(LLVMValueRef global, LLVMValueRef function)
{
    convertUsersOfConstantsToInstructions(unwrap<Constant>(global), unwrap<Function>(function));
}

void kiln_shim_lower_atomic(LLVMValueRef instruction)
{
    if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(instruction)))
        lowerAtomicRMWInst(update);
    else
        lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(instruction));
}

void kiln_shim_drop_metadata(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->dropUnknownNonDebugMetadata();
}

bool kiln_shim_is_double_product(LLVMValueRef instruction)
{
    auto *product = unwrap<Instruction>(instruction);
    return product->getOpcode() == Instruction::Mul && product->getType()->isIntegerTy(128) &&
           all_of(product->operands(), [&](const Value *factor) {
               return computeKnownBits(factor, product->getDataLayout()).countMaxActiveBits() <= 64;
           });
}

bool kiln_shim_has_effects(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

bool kiln_shim_touches_memory(LLVMValueRef instruction)
{
    return kiln_shim_has_effects(instruction) ||
           unwrap<Instruction>(instruction)->mayReadFromMemory();
}

/* A pointer among the launch's arguments leads to no part of the frame, and to no constant that a
 * store could change. */
static bool is_launch_argument(const Value *object)
{
    const auto *load = dyn_cast<LoadInst>(object);
    return load != nullptr && load->hasMetadata(LLVMContext::MD_invariant_load);
}

bool kiln_shim_may_alias(LLVMValueRef a, LLVMValueRef b)
{
    const Value *left = getUnderlyingObject(getLoadStorePointerOperand(unwrap(a)));
    const Value *right = getUnderlyingObject(getLoadStorePointerOperand(unwrap(b)));
    if (is_launch_argument(left))
        std::swap(left, right);
    if (left != right && isa<Argument, GlobalVariable>(left) &&
        (isa<Argument, GlobalVariable>(right) || is_launch_argument(right)))
        return false;
    return ScopedNoAliasAAResult::mayAliasInScopes(
        unwrap<Instruction>(a)->getMetadata(LLVMContext::MD_alias_scope),
        unwrap<Instruction>(b)->getMetadata(LLVMContext::MD_noalias));
}

static const Value *only_object(const Instruction &access)
{
    const std::optional<MemoryLocation> place = MemoryLocation::getOrNone(&access);
    SmallVector<const Value *, 2> objects;
    if (place)
        getUnderlyingObjects(place->Ptr, objects);
    return objects.size() == 1 ? objects[0] : nullptr;
}

void kiln_shim_separate(LLVMValueRef function, LLVMValueRef *pointers, unsigned count)
{
    LLVMContext &context = unwrap(function)->getContext();
    MDBuilder builder(context);
    MDNode *domain = builder.createAnonymousAliasScopeDomain();
    SmallVector<Metadata *> scopes(count);
    for (Metadata *&scope : scopes)
        scope = builder.createAnonymousAliasScope(domain);
    DenseMap<const Value *, AAMDNodes> tags;
    for (unsigned i = 0; i < count; i++) {
        SmallVector<Metadata *> others(scopes);
        others.erase(others.begin() + i);
        tags[unwrap(pointers[i])].Scope = MDNode::get(context, scopes[i]);
        tags[unwrap(pointers[i])].NoAlias = MDNode::get(context, others);
    }
    for (Instruction &access : instructions(unwrap<Function>(function)))
        if (const AAMDNodes tag = tags.lookup(only_object(access))) {
            access.setMetadata(LLVMContext::MD_alias_scope, tag.Scope);
            access.setMetadata(LLVMContext::MD_noalias, tag.NoAlias);
        }
}

LLVMValueRef kiln_shim_splat_value(LLVMValueRef vector)
{
    return wrap(getSplatValue(unwrap(vector)));
}

LLVMValueRef kiln_shim_precede_loop(LLVMBasicBlockRef *blocks, unsigned count)
{
    BasicBlock *header = unwrap(blocks[0]), *latch = unwrap(blocks[count - 1]);
    BasicBlock *before = *find_if(predecessors(header), [&](auto *from) { return from != latch; });
    auto *test = cast<BranchInst>(latch->getSinglePredecessor()->getTerminator());
    BasicBlock *exit = test->getSuccessor(test->getSuccessor(0) == latch);

    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> made;
    for (LLVMBasicBlockRef block : ArrayRef(blocks, count))
        copies[unwrap(block)] =
            made.emplace_back(CloneBasicBlock(unwrap(block), copies, "", header->getParent()));
    BasicBlock *between = BasicBlock::Create(header->getContext(), "", header->getParent());
    copies[exit] = between;
    remapInstructionsInBlocks(made, copies);
    before->getTerminator()->replaceSuccessorWith(header, made.front());

    const auto copy_of = [&](Value *value) -> Value * {
        Value *copy = copies.lookup(value);
        return copy ? copy : value;
    };
    auto *again = cast<BranchInst>(test->clone());
    again->insertInto(between, between->end());
    again->setCondition(copy_of(test->getCondition()));
    again->replaceSuccessorWith(latch, header);
    header->replacePhiUsesWith(before, between);
    for (PHINode &phi : header->phis())
        phi.getOperandUse(phi.getBasicBlockIndex(between))
            .set(copy_of(phi.getIncomingValueForBlock(latch)));
    for (PHINode &phi : exit->phis())
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(test->getParent())), between);
    return wrap(copy_of(test));
}

void kiln_shim_hint_loop(LLVMBasicBlockRef latch, const char *name, unsigned value)
{
    LLVMContext &context = unwrap(latch)->getContext();
    MDNode *hint = MDNode::get(
        context, {MDString::get(context, name),
                  ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value))});
    MDNode *loop = MDNode::getDistinct(context, {nullptr, hint});
    loop->replaceOperandWith(0, loop);
    unwrap(latch)->getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
}

bool kiln_shim_was_vectorised(LLVMBasicBlockRef latch)
{
    MDNode *loop = unwrap(latch)->getTerminator()->getMetadata(LLVMContext::MD_loop);
    return findOptionMDForLoopID(loop, "llvm.loop.isvectorized");
}

bool kiln_shim_is_lanewise(LLVMValueRef call)
{
    const Intrinsic::ID id = unwrap<CallInst>(call)->getIntrinsicID();
    return isTriviallyScalarizable(id, nullptr);
}

bool kiln_shim_stays_scalar(LLVMValueRef call, unsigned argument)
{
    const Intrinsic::ID id = unwrap<CallInst>(call)->getIntrinsicID();
    return isVectorIntrinsicWithScalarOpAtArg(id, argument, nullptr);
}

LLVMValueRef kiln_shim_call_like(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef result,
                                 LLVMValueRef *args, unsigned count)
{
    const Intrinsic::ID id = unwrap<CallInst>(call)->getIntrinsicID();
    return wrap(unwrap(builder)->CreateIntrinsic(unwrap(result), id, {unwrap(args), count}));
}
