/* Emits a plain load or store in the cheapest way that its address allows.
 *
 *   the same address    one scalar access
 *   consecutive         one vector access, masked if need be, reversed for a negative stride
 *   a short stride      one longer vector load and a shuffle
 *   anything else       a gather or scatter
 *
 * A likely address gets both its own way and the last one, and its test chooses. */
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/hints.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 64, PAGE_BYTES = 4096, FETCH_AHEAD_BYTES = 1024 };

typedef struct {
    kiln_emitter *e;
    LLVMValueRef instruction, address;
    LLVMTypeRef type;
    int64_t bytes, stride;
    bool is_store;
} reference;

typedef LLVMValueRef way(const reference *a);

static LLVMValueRef stored_lanes(const reference *a)
{
    return kiln_vector(a->e, LLVMGetOperand(a->instruction, 0));
}

/* Lane 0 may be off, so nothing beyond an element's own alignment is known. */
static unsigned alignment(const reference *a)
{
    return MIN(LLVMGetAlignment(a->instruction), a->bytes & -a->bytes);
}

static LLVMValueRef load(const reference *a, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef value = LLVMBuildLoad2(a->e->builder, type, address, "");
    LLVMSetAlignment(value, alignment(a));
    return value;
}

static void store(const reference *a, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetAlignment(LLVMBuildStore(a->e->builder, value, address), alignment(a));
}

static LLVMValueRef masked_load(const reference *a, const char *intrinsic, LLVMTypeRef type,
                                LLVMValueRef address, LLVMValueRef mask)
{
    LLVMValueRef call =
        kiln_ir_intrinsic(a->e->builder, intrinsic, KILN_TYPES(type, LLVMTypeOf(address)),
                          KILN_VALUES(address, mask, LLVMConstNull(type)));
    LLVMSetInstrParamAlignment(call, 1, alignment(a));
    return call;
}

static void masked_store(const reference *a, const char *intrinsic, LLVMValueRef value,
                         LLVMValueRef address, LLVMValueRef mask)
{
    LLVMValueRef call = kiln_ir_intrinsic(a->e->builder, intrinsic,
                                          KILN_TYPES(LLVMTypeOf(value), LLVMTypeOf(address)),
                                          KILN_VALUES(value, address, mask));
    LLVMSetInstrParamAlignment(call, 2, alignment(a));
}

static LLVMValueRef lane_address(const reference *a, unsigned lane)
{
    kiln_emitter *e = a->e;
    return LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), kiln_base(e, a->address),
                         KILN_VALUES(kiln_int64(e, a->stride * lane)), "");
}

/* The elements first, first + step, and so on. */
static LLVMValueRef pick(kiln_emitter *e, LLVMValueRef vector, int64_t first, int64_t step)
{
    LLVMValueRef indices = kiln_ramp(e, LLVMConstInt(e->i32, first, false), step);
    return LLVMBuildShuffleVector(e->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)), indices,
                                  "");
}

static LLVMValueRef either(const reference *a, LLVMValueRef condition, way *usual, way *rare)
{
    kiln_emitter *e = a->e;
    LLVMBasicBlockRef blocks[] = {kiln_new_block(e), kiln_new_block(e)}, join = kiln_new_block(e);
    LLVMValueRef values[2];
    kiln_branch_expecting(e, condition, blocks[0], blocks[1]);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(e->builder, blocks[i]);
        values[i] = (i ? rare : usual)(a);
        blocks[i] = LLVMGetInsertBlock(e->builder);
        LLVMBuildBr(e->builder, join);
    }
    LLVMPositionBuilderAtEnd(e->builder, join);
    if (a->is_store)
        return NULL;
    LLVMValueRef phi = LLVMBuildPhi(e->builder, LLVMTypeOf(values[0]), "");
    LLVMAddIncoming(phi, values, blocks, 2);
    return phi;
}

static LLVMValueRef lane_by_lane(const reference *a)
{
    return kiln_emit_each_lane(a->e, a->instruction);
}

static LLVMValueRef scattered(const reference *a)
{
    kiln_emitter *e = a->e;
    const kiln_vector_isa *isa = &e->shapes.options.isa;
    bool whole_words = a->bytes == 4 || a->bytes == 8;
    bool native = whole_words && (a->is_store ? isa->mask_registers : isa->gathers);
    if (!native && e->mask && a->is_store)
        return lane_by_lane(a);

    LLVMValueRef addresses = kiln_vector(e, a->address), mask = kiln_mask_or_all(e);
    if (a->is_store) {
        masked_store(a, "llvm.masked.scatter", stored_lanes(a), addresses, mask);
        return NULL;
    }
    if (!native && e->mask) {
        /* Reading a dummy is cheaper than a branch for each lane. */
        LLVMValueRef dummy = kiln_new_variable(e, a->type);
        LLVMSetAlignment(dummy, MAX(LLVMGetAlignment(dummy), alignment(a)));
        dummy = LLVMBuildPointerCast(e->builder, dummy, LLVMTypeOf(a->address), "");
        addresses = LLVMBuildSelect(e->builder, mask, addresses, kiln_splat(e, dummy), "");
        mask = LLVMConstAllOnes(LLVMTypeOf(mask));
    }
    return masked_load(a, "llvm.masked.gather", kiln_vector_type(e, a->type), addresses, mask);
}

/* Of several stores to one address, the last lane's stays. */
static LLVMValueRef same_address(const reference *a)
{
    kiln_emitter *e = a->e;
    if (!a->is_store)
        return kiln_splat(e, load(a, a->type, kiln_base(e, a->address)));
    LLVMValueRef bits = kiln_mask_bits(e, kiln_mask_or_all(e));
    LLVMValueRef above = kiln_ir_intrinsic(e->builder, "llvm.ctlz", KILN_TYPES(LLVMTypeOf(bits)),
                                           KILN_VALUES(bits, LLVMConstAllOnes(e->i1)));
    above = LLVMBuildZExtOrBitCast(e->builder, above, e->i64, "");
    LLVMValueRef last = LLVMBuildSub(e->builder, kiln_int64(e, e->width - 1), above, "");
    store(a, LLVMBuildExtractElement(e->builder, stored_lanes(a), last, ""),
          kiln_base(e, a->address));
    return NULL;
}

static LLVMValueRef consecutive(const reference *a, LLVMValueRef mask)
{
    kiln_emitter *e = a->e;
    unsigned lowest = a->stride < 0 ? e->width - 1 : 0;
    int64_t step = a->stride < 0 ? -1 : 1;
    LLVMValueRef address = lane_address(a, lowest);
    if (mask && lowest)
        mask = pick(e, mask, lowest, step);

    if (!a->is_store) {
        LLVMTypeRef type = kiln_vector_type(e, a->type);
        LLVMValueRef lanes =
            mask ? masked_load(a, "llvm.masked.load", type, address, mask) : load(a, type, address);
        return lowest ? pick(e, lanes, lowest, step) : lanes;
    }
    LLVMValueRef lanes = lowest ? pick(e, stored_lanes(a), lowest, step) : stored_lanes(a);
    if (mask)
        masked_store(a, "llvm.masked.store", lanes, address, mask);
    else
        store(a, lanes, address);
    return NULL;
}

static LLVMValueRef whole_vector(const reference *a)
{
    return consecutive(a, NULL);
}

/* The processor's own prefetcher stops at each page, and follows only so many streams. */
static void fetch_ahead(const reference *a)
{
    kiln_emitter *e = a->e;
    int64_t step;
    if (!kiln_hint_get(a->instruction, KILN_HINT_STREAM, &step) || step != a->stride)
        return;
    for (int64_t done = 0; done < step * e->width; done += LINE_BYTES) {
        LLVMValueRef line =
            LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), kiln_base(e, a->address),
                          KILN_VALUES(kiln_int64(e, FETCH_AHEAD_BYTES + done)), "");
        LLVMValueRef to_read = LLVMConstNull(e->i32), to_keep = LLVMConstInt(e->i32, 3, false);
        kiln_ir_intrinsic(e->builder, "llvm.prefetch", KILN_TYPES(LLVMTypeOf(line)),
                          KILN_VALUES(line, to_read, to_keep, LLVMConstInt(e->i32, 1, false)));
    }
}

static unsigned uncached_alignment(const reference *a)
{
    return MIN(a->bytes * a->e->width, LINE_BYTES);
}

static bool may_pass_cache(const reference *a)
{
    int64_t unused;
    return kiln_hint_get(a->instruction, KILN_HINT_UNCACHED, &unused) && !a->e->mask &&
           a->stride == a->bytes && uncached_alignment(a) >= 16 && !(a->bytes & (a->bytes - 1)) &&
           LLVMSizeOfTypeInBits(a->e->shapes.layout, a->type) == 8 * (uint64_t)a->bytes;
}

static LLVMValueRef past_cache(const reference *a)
{
    LLVMValueRef store = LLVMBuildStore(a->e->builder, stored_lanes(a), lane_address(a, 0));
    LLVMSetAlignment(store, uncached_alignment(a));
    LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(a->e->i32, 1, false));
    LLVMSetMetadata(
        store, LLVMGetMDKindIDInContext(a->e->context, "nontemporal", strlen("nontemporal")),
        LLVMMetadataAsValue(a->e->context, LLVMMDNodeInContext2(a->e->context, &one, 1)));
    return NULL;
}

static LLVMValueRef through_cache(const reference *a)
{
    fetch_ahead(a);
    return whole_vector(a);
}

static LLVMValueRef past_cache_if_aligned(const reference *a)
{
    kiln_emitter *e = a->e;
    LLVMValueRef bits = LLVMBuildPtrToInt(e->builder, kiln_base(e, a->address), e->i64, "");
    bits = LLVMBuildAnd(e->builder, bits, kiln_int64(e, uncached_alignment(a) - 1), "");
    return either(a, LLVMBuildIsNull(e->builder, bits, ""), past_cache, through_cache);
}

static LLVMValueRef masked_vector(const reference *a)
{
    return consecutive(a, a->e->mask);
}

/* Volatile, so that LLVM draws no conclusion from the lanes that lie outside the object. */
static LLVMValueRef whole_of_any_lanes(const reference *a)
{
    LLVMValueRef lanes = whole_vector(a);
    LLVMSetVolatile(lanes, true);
    return lanes;
}

/* Some lane is on, so a vector that lies within one page can be read whole. */
static LLVMValueRef whole_if_in_page(const reference *a)
{
    kiln_emitter *e = a->e;
    LLVMValueRef offset = LLVMBuildPtrToInt(e->builder, kiln_base(e, a->address), e->i64, "");
    offset = LLVMBuildAnd(e->builder, offset, kiln_int64(e, PAGE_BYTES - 1), "");
    LLVMValueRef last = kiln_int64(e, PAGE_BYTES - a->bytes * e->width);
    return either(a, LLVMBuildICmp(e->builder, LLVMIntSLE, offset, last, ""), whole_of_any_lanes,
                  lane_by_lane);
}

/* No other thread sees private memory, and every lane has its place there, on or off. */
static LLVMValueRef blended_vector(const reference *a)
{
    kiln_emitter *e = a->e;
    LLVMValueRef address = kiln_base(e, a->address);
    LLVMValueRef old = load(a, kiln_vector_type(e, a->type), address);
    if (!a->is_store)
        return old;
    store(a, LLVMBuildSelect(e->builder, e->mask, stored_lanes(a), old, ""), address);
    return NULL;
}

/* Reads the gaps too: they lie between elements that the lanes read, so they are mapped. */
static LLVMValueRef shuffled(const reference *a)
{
    kiln_emitter *e = a->e;
    unsigned step = a->stride / a->bytes, half = e->width / 2;
    LLVMTypeRef type = LLVMVectorType(a->type, half * step);
    /* The second half ends at the last lane's element, so that nothing past it is read. */
    LLVMValueRef second = LLVMBuildGEP2(e->builder, a->type, lane_address(a, half - 1),
                                        KILN_VALUES(kiln_int64(e, 1)), "");
    g_autofree LLVMValueRef *indices = g_new(LLVMValueRef, e->width);
    for (unsigned lane = 0; lane < e->width; lane++)
        indices[lane] = LLVMConstInt(e->i32, lane * step + (lane < half ? 0 : step - 1), false);
    LLVMValueRef first = load(a, type, lane_address(a, 0));
    return LLVMBuildShuffleVector(e->builder, first, load(a, type, second),
                                  LLVMConstVector(indices, e->width), "");
}

static LLVMValueRef each_element(const reference *a)
{
    kiln_emitter *e = a->e;
    LLVMValueRef lanes =
        a->is_store ? stored_lanes(a) : LLVMGetPoison(kiln_vector_type(e, a->type));
    for (unsigned lane = 0; lane < e->width; lane++) {
        LLVMValueRef index = kiln_int64(e, lane), address = lane_address(a, lane);
        if (a->is_store)
            store(a, LLVMBuildExtractElement(e->builder, lanes, index, ""), address);
        else
            lanes = LLVMBuildInsertElement(e->builder, lanes, load(a, a->type, address), index, "");
    }
    return a->is_store ? NULL : lanes;
}

static LLVMValueRef by_stride(const reference *a)
{
    kiln_emitter *e = a->e;
    const kiln_vector_isa *isa = &e->shapes.options.isa;
    if (a->stride == 0)
        return same_address(a);
    if (may_pass_cache(a))
        return past_cache_if_aligned(a);
    fetch_ahead(a);

    /* Vectors of odd integers are packed, unlike arrays of them. */
    bool packs = LLVMSizeOfTypeInBits(e->shapes.layout, a->type) == 8 * (uint64_t)a->bytes;
    if (packs && llabs(a->stride) == a->bytes) {
        if (!e->mask)
            return whole_vector(a);
        if (isa->mask_registers)
            return masked_vector(a);
        if (kiln_is_private(&e->shapes, a->address) && a->stride > 0)
            return blended_vector(a);
        bool maskable = isa->masked_memory && (a->bytes == 4 || a->bytes == 8);
        if (maskable && !a->is_store)
            return masked_vector(a);
        if (!a->is_store && a->stride > 0)
            return whole_if_in_page(a);
        return either(a, kiln_all(e, e->mask), whole_vector,
                      maskable ? masked_vector : lane_by_lane);
    }
    if (e->mask)
        return scattered(a);
    bool is_short =
        a->stride > 0 && a->stride % a->bytes == 0 && a->stride <= KILN_SHORT_STRIDE * a->bytes;
    return packs && is_short && !a->is_store ? shuffled(a) : each_element(a);
}

LLVMValueRef kiln_emit_access(kiln_emitter *e, LLVMValueRef instruction)
{
    reference a = {.e = e,
                   .instruction = instruction,
                   .address = kiln_access_address(instruction),
                   .type = kiln_access_type(instruction),
                   .is_store = LLVMIsAStoreInst(instruction)};
    kiln_shape shape = kiln_shape_of(&e->shapes, a.address);
    a.bytes = (int64_t)LLVMABISizeOfType(e->shapes.layout, a.type);
    a.stride = shape.stride;
    if (kiln_bundle_of(&e->shapes, instruction)) {
        if (shape.kind != KILN_SHAPE_VARYING)
            fetch_ahead(&a);
        return kiln_emit_bundled(e, instruction);
    }
    if (shape.kind == KILN_SHAPE_VARYING)
        return scattered(&a);
    LLVMValueRef holds = kiln_form_of(e, a.address)->holds;
    if (!holds)
        return by_stride(&a);
    return either(&a, LLVMBuildFreeze(e->builder, holds, ""), by_stride, scattered);
}
