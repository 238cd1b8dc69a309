/* Which bytes of a load must have been written. Compilers load more than the source reads: the
 * padding of a struct that is copied, the neighbours of a bit-field, a float3's fourth lane. */
#include "jit/check/parts.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct {
    const kiln_instrumenter *in;
    LLVMValueRef load;
    bool piece, stored, computed, guesses;
    unsigned depth;
    GHashTable *known; /* uint64_t by value; nothing yet, for a phi that leads back to itself */
} search;

bool kiln_check_has_type_tag(LLVMValueRef access)
{
    return LLVMGetMetadata(
        access, LLVMGetMDKindIDInContext(LLVMGetValueContext(access), "tbaa", strlen("tbaa")));
}

/* SROA names the loads that it makes of a struct's copy. Where names are lost, a load of padding
 * is an integer that lacks the tag which clang gives to the source's own. */
static bool is_piece(const kiln_instrumenter *in, LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && (strstr(kiln_ir_name(value), "copyload") ||
                                      (in->has_type_tags && !kiln_check_has_type_tag(value) &&
                                       LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind));
}

bool kiln_check_copies_piece(LLVMValueRef move)
{
    return strstr(kiln_ir_name(kiln_check_root(LLVMGetOperand(move, 0))), ".sroa.");
}

static uint64_t bytes_of(const search *s, LLVMTypeRef type)
{
    return LLVMStoreSizeOfType(s->in->layout, type);
}

static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* The second operand, if it is a constant of 64 bits or fewer. */
static LLVMValueRef small_constant(LLVMValueRef user)
{
    LLVMValueRef operand = LLVMIsAConstantInt(LLVMGetOperand(user, 1));
    return operand && LLVMGetIntTypeWidth(LLVMTypeOf(operand)) <= 64 ? operand : NULL;
}

/* Whether it sets a bit-field or some lanes in the value, which then goes back where it was. */
static bool is_update(const search *s, LLVMValueRef user)
{
    if (kiln_ir_is(user, LLVMAnd) && LLVMIsAConstant(LLVMGetOperand(user, 1))) {
        user = LLVMGetFirstUse(user) ? LLVMGetUser(LLVMGetFirstUse(user)) : user;
        if (!kiln_ir_is(user, LLVMOr))
            return false;
    } else if (!LLVMIsAInsertElementInst(user) && !LLVMIsAShuffleVectorInst(user)) {
        return false;
    }
    KILN_EACH_USE (use, user)
        if (!LLVMIsAStoreInst(LLVMGetUser(use)) ||
            LLVMGetOperand(LLVMGetUser(use), 1) != LLVMGetOperand(s->load, 0))
            return false;
    return true;
}

static uint64_t used_bytes(search *s, LLVMValueRef value);

static uint64_t used_by_vector_operation(search *s, LLVMValueRef value, LLVMValueRef user)
{
    uint64_t size = bytes_of(s, kiln_ir_element(LLVMTypeOf(value)));
    unsigned lanes = kiln_ir_lanes(LLVMTypeOf(value));
    if (size * lanes > 64 || bytes_of(s, LLVMTypeOf(user)) > 64)
        return UINT64_MAX;
    uint64_t result = used_bytes(s, user), used = 0;
    if (LLVMIsAExtractElementInst(user)) {
        LLVMValueRef lane = small_constant(user);
        return lane ? result << (LLVMConstIntGetZExtValue(lane) % lanes * size) : 0;
    }
    for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++) {
        int lane = LLVMGetMaskValue(user, i);
        if (lane >= 0 && LLVMGetOperand(user, lane / lanes) == value)
            used |= (result >> (i * size) & low_bits(size)) << (lane % lanes * size);
    }
    return used;
}

static uint64_t used_by_integer_operation(search *s, LLVMValueRef value, LLVMValueRef user)
{
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return UINT64_MAX;
    uint64_t used = used_bytes(s, user);
    LLVMValueRef constant = LLVMIsABinaryOperator(user) ? small_constant(user) : NULL;
    uint64_t operand = constant ? LLVMConstIntGetZExtValue(constant) : 0;
    s->computed |= LLVMIsABinaryOperator(user) != NULL;
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMAnd:
        for (unsigned byte = 0; constant && byte < 8; byte++)
            used &= ~((uint64_t)((operand >> 8 * byte & 0xff) == 0) << byte);
        return used;
    case LLVMShl:
        return constant ? used >> operand % 64 / 8 : UINT64_MAX;
    case LLVMLShr:
    case LLVMAShr:
        return constant ? used << operand % 64 / 8 : UINT64_MAX;
    default:
        return used;
    }
}

static uint64_t used_by(search *s, LLVMValueRef value, LLVMValueRef user)
{
    if (is_update(s, user))
        return 0;
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMStore:
        s->stored = true;
        return LLVMGetOperand(user, 1) == value ? UINT64_MAX : 0;
    case LLVMAtomicCmpXchg:
        s->guesses |= LLVMGetOperand(user, 1) == value;
        return UINT64_MAX;
    case LLVMSelect:
        return LLVMGetOperand(user, 0) == value ? UINT64_MAX : used_bytes(s, user);
    case LLVMPHI:
    case LLVMBitCast:
    case LLVMFreeze:
        return used_bytes(s, user);
    case LLVMExtractElement:
    case LLVMShuffleVector:
        return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind
                   ? used_by_vector_operation(s, value, user)
                   : UINT64_MAX;
    case LLVMExtractValue:
    case LLVMInsertValue:
        s->stored = true;
        return 0;
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMAnd:
    case LLVMOr:
    case LLVMAdd:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        /* A small struct travels as one integer, and these get at its members. */
        return s->piece || bytes_of(s, LLVMTypeOf(s->load)) == 8
                   ? used_by_integer_operation(s, value, user)
                   : UINT64_MAX;
    default:
        return UINT64_MAX;
    }
}

static uint64_t used_bytes(search *s, LLVMValueRef value)
{
    uint64_t *used = g_hash_table_lookup(s->known, value);
    if (used || s->depth == MAX_DEPTH)
        return used ? *used : 0;
    used = g_new0(uint64_t, 1);
    g_hash_table_insert(s->known, value, used);
    s->depth++;
    KILN_EACH_USE (use, value)
        *used |= used_by(s, value, LLVMGetUser(use)) & low_bits(bytes_of(s, LLVMTypeOf(value)));
    s->depth--;
    return *used;
}

/* A phi uses its value at the end of the block that it comes from. */
static LLVMValueRef place_of(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
        if (LLVMGetOperandUse(user, i) == use)
            return LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i));
    return user;
}

static bool is_later(const search *s, LLVMUseRef use)
{
    return s->piece && LLVMGetInstructionParent(place_of(use)) != LLVMGetInstructionParent(s->load);
}

static void note_use(search *s, LLVMUseRef use, kiln_check_site *site)
{
    site->used |= used_by(s, s->load, LLVMGetUser(use)) & low_bits(site->bytes);
    if (s->stored && (s->computed || !s->piece))
        site->flags |= KILN_SITE_STORED;
}

static bool is_swapped(LLVMValueRef pointer)
{
    KILN_EACH_USE (use, pointer)
        if (LLVMIsAAtomicCmpXchgInst(LLVMGetUser(use)) &&
            LLVMGetOperand(LLVMGetUser(use), 0) == pointer)
            return true;
    return false;
}

void kiln_check_find_uses(const kiln_instrumenter *in, LLVMValueRef load, kiln_check_site *site)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    search s = {.in = in, .load = load, .piece = is_piece(in, load), .known = known};
    site->used = 0;
    kiln_check_site unused = *site;
    KILN_EACH_USE (use, load) {
        if (!is_later(&s, use)) {
            note_use(&s, use, site);
            continue;
        }
        g_autoptr(GHashTable) own = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        search apart = {.in = in, .load = load, .piece = true, .known = own};
        kiln_check_later_use later = {load, LLVMGetOperand(load, 0), place_of(use), unused};
        note_use(&apart, use, &later.site);
        if (later.site.used || later.site.flags & KILN_SITE_STORED)
            g_array_append_val(in->later_uses, later);
        s.guesses |= apart.guesses;
        site->flags |= KILN_SITE_CARRIES;
    }
    /* A compare-and-swap loop starts from a plain read, and comes to no harm if that is stale. */
    if (s.guesses || is_swapped(LLVMGetOperand(load, 0)))
        site->flags |= KILN_SITE_ATOMIC;
    if (s.stored && s.piece)
        site->flags |= KILN_SITE_CARRIES;
}
