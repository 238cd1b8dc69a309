/* Emits the stores that together fill one record for each lane as a single long store.
 *
 *   before:  store float %x, ptr %p              ; stride 8
 *            store float %y, ptr (%p + 4)
 *   after:   store <16 x float> (x0, y0, x1, y1, ...), ptr %p */
#include "jit/vectorise/emit.h"
#include "jit/vectorise/shim.h"

enum { MAX_FIELDS = 16 };

typedef struct {
    LLVMValueRef root; /* the address that all are constant offsets from */
    int64_t field_bytes;
    unsigned count;
    LLVMValueRef stores[MAX_FIELDS], last;
    int64_t offsets[MAX_FIELDS], lowest;
} record;

static int64_t stored_bytes(const kiln_emitter *e, LLVMValueRef store)
{
    LLVMTypeRef type = kiln_access_type(store);
    uint64_t bytes = LLVMABISizeOfType(e->shapes.layout, type);
    bool is_number = LLVMGetTypeKind(type) == LLVMIntegerTypeKind || kiln_ir_is_real(type);
    return is_number && LLVMSizeOfTypeInBits(e->shapes.layout, type) == 8 * bytes ? (int64_t)bytes
                                                                                  : 0;
}

/* Adds the stores met by stepping from first, as far as any other use of memory. */
static bool collect(const kiln_emitter *e, record *r, LLVMValueRef first,
                    LLVMValueRef (*step)(LLVMValueRef))
{
    for (LLVMValueRef store = first; store; store = step(store)) {
        if (!LLVMIsALoadInst(store) && !kiln_shim_has_effects(store))
            continue;
        int64_t offset;
        if (!LLVMIsAStoreInst(store) || !kiln_is_plain_access(store) ||
            stored_bytes(e, store) != r->field_bytes ||
            kiln_shim_strip_offsets(store, &offset) != r->root)
            break;
        if (r->count == MAX_FIELDS)
            return false;
        r->lowest = MIN(r->lowest, offset);
        r->offsets[r->count] = offset;
        r->stores[r->count++] = store;
        if (step == LLVMGetNextInstruction)
            r->last = store;
    }
    return true;
}

/* Puts the stores in the order of their fields. False unless each field has exactly one. */
static bool find_fields(const record *r, int64_t stride, LLVMValueRef *fields)
{
    if (stride != r->count * r->field_bytes)
        return false;
    for (unsigned i = 0; i < r->count; i++) {
        uint64_t offset = (uint64_t)r->offsets[i] - (uint64_t)r->lowest;
        if (offset >= (uint64_t)stride || offset % r->field_bytes ||
            fields[offset / r->field_bytes])
            return false;
        fields[offset / r->field_bytes] = r->stores[i];
    }
    return true;
}

/* The fields' vectors one after another. count is a power of two, and may exceed those there are.
 */
static LLVMValueRef concatenate(kiln_emitter *e, const LLVMValueRef *fields, unsigned count,
                                LLVMTypeRef type)
{
    if (count == 1)
        return *fields ? LLVMBuildBitCast(e->builder, kiln_vector(e, LLVMGetOperand(*fields, 0)),
                                          type, "")
                       : LLVMGetPoison(type);
    LLVMValueRef low = concatenate(e, fields, count / 2, type);
    LLVMValueRef high = concatenate(e, fields + count / 2, count / 2, type);
    return kiln_ir_slice(e->builder, low, high, 0, count * e->width);
}

static void store_fields(kiln_emitter *e, const LLVMValueRef *fields, unsigned count)
{
    LLVMTypeRef type = kiln_vector_type(e, kiln_access_type(fields[0]));
    LLVMValueRef all = concatenate(e, fields, 1U << g_bit_storage(count - 1), type);
    LLVMValueRef indices[MAX_FIELDS * KILN_MAX_WIDTH];
    for (unsigned i = 0; i < count * e->width; i++)
        indices[i] = LLVMConstInt(e->i32, i % count * e->width + i / count, false);
    LLVMValueRef records = LLVMBuildShuffleVector(e->builder, all, LLVMGetPoison(LLVMTypeOf(all)),
                                                  LLVMConstVector(indices, count * e->width), "");
    LLVMValueRef address = kiln_base(e, kiln_access_address(fields[0]));
    LLVMSetAlignment(LLVMBuildStore(e->builder, records, address), LLVMGetAlignment(fields[0]));
}

bool kiln_emit_record(kiln_emitter *e, LLVMValueRef store)
{
    kiln_shape address = kiln_shape_of(&e->shapes, kiln_access_address(store));
    record r = {.field_bytes = stored_bytes(e, store)};
    if (e->mask || address.kind != KILN_SHAPE_LINEAR || !r.field_bytes ||
        address.stride <= r.field_bytes)
        return false;
    r.root = kiln_shim_strip_offsets(store, &r.lowest);
    LLVMValueRef fields[MAX_FIELDS] = {NULL};
    if (!collect(e, &r, LLVMGetPreviousInstruction(store), LLVMGetPreviousInstruction) ||
        !collect(e, &r, store, LLVMGetNextInstruction) || !find_fields(&r, address.stride, fields))
        return false;
    if (store == r.last)
        store_fields(e, fields, r.count);
    return true;
}
