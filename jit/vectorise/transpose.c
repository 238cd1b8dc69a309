/* Emits a bundle (bundles.h). Each lane moves its 16 bytes at once, and shuffles that stay within
 * 128 bits, which are the cheapest, turn lanes into fields.
 *
 *   before:  %x = load float, ptr %p              ; %p varies
 *            %y = load float, ptr (%p + 4)  ...
 *   after:   (x0 y0 z0 w0) (x1 y1 z1 w1) ...   ->   (x0 x1 x2 x3 ...) (y0 y1 y2 y3 ...) ... */
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/sums.h"

#include <string.h>

enum { MAX_WORDS = KILN_BUNDLE_BYTES / 4 };

static LLVMTypeRef integer(const kiln_emitter *e, unsigned bytes)
{
    return LLVMIntTypeInContext(e->context, 8 * bytes);
}

static LLVMValueRef add_bytes(kiln_emitter *e, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(e->builder, integer(e, 1), pointer, &bytes, 1, "");
}

/* ---- Where each lane's bytes start: at its pointer plus an offset that all share. In a loop along
 * rows only the offset changes, so the pointers are worked out once. */

typedef struct {
    LLVMValueRef pointers, offset;
} places;

static places split_sum(kiln_emitter *e, const kiln_sum *sum)
{
    LLVMTypeRef offsets = kiln_vector_type(e, e->i64);
    LLVMValueRef own = LLVMConstNull(offsets), shared = kiln_int64(e, sum->offset);
    for (const kiln_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        bool uniform = kiln_is_uniform(&e->shapes, term->value);
        LLVMValueRef scale = kiln_int64(e, term->scale), *total = uniform ? &shared : &own;
        LLVMValueRef value = LLVMBuildIntCast2(e->builder, kiln_base_or_vector(e, term->value),
                                               uniform ? e->i64 : offsets, term->is_signed, "");
        value = LLVMBuildMul(e->builder, value, uniform ? scale : kiln_splat(e, scale), "");
        *total = LLVMBuildAdd(e->builder, *total, value, "");
    }
    return (places){add_bytes(e, kiln_base_or_vector(e, sum->pointer), own), shared};
}

static places find_places(kiln_emitter *e, const kiln_bundle *bundle)
{
    LLVMValueRef address = kiln_access_address(bundle->leader.access);
    kiln_sum sum = {.pointer = address};
    if (kiln_shape_of(&e->shapes, address).kind != KILN_SHAPE_LINEAR)
        sum = kiln_sum_of(e->shapes.layout, address);
    sum.offset -= bundle->leader.offset;
    places p = split_sum(e, &sum);
    if (!e->mask)
        return p;
    /* Using a dummy is cheaper than a branch for each lane. */
    LLVMValueRef dummy = kiln_new_variable(e, LLVMArrayType2(integer(e, 1), KILN_BUNDLE_BYTES));
    dummy = kiln_splat(e, LLVMBuildPointerCast(e->builder, dummy, LLVMTypeOf(address), ""));
    return (places){
        LLVMBuildSelect(e->builder, e->mask, add_bytes(e, p.pointers, p.offset), dummy, ""),
        kiln_int64(e, 0)};
}

static LLVMValueRef linear_place(kiln_emitter *e, const kiln_bundle *bundle, unsigned lane)
{
    LLVMValueRef address = kiln_access_address(bundle->leader.access);
    int64_t stride = kiln_shape_of(&e->shapes, address).stride;
    return add_bytes(e, kiln_base(e, address),
                     kiln_int64(e, stride * lane - bundle->leader.offset));
}

static LLVMValueRef place_of(kiln_emitter *e, const kiln_bundle *bundle, const places *p,
                             unsigned lane)
{
    LLVMValueRef address = kiln_access_address(bundle->leader.access);
    if (kiln_shape_of(&e->shapes, address).kind == KILN_SHAPE_LINEAR && !e->mask)
        return linear_place(e, bundle, lane);
    return add_bytes(e, kiln_ir_lane(e->builder, p->pointers, lane), p->offset);
}

/* ---- Shuffles */

/* count is a power of two. */
static LLVMValueRef concatenate(kiln_emitter *e, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return *vectors;
    LLVMValueRef low = concatenate(e, vectors, count / 2);
    LLVMValueRef high = concatenate(e, vectors + count / 2, count / 2);
    return kiln_ir_slice(e->builder, low, high, 0, 2 * kiln_ir_lanes(LLVMTypeOf(low)));
}

/* Within each n lanes, takes from a and b in turn, starting at first. */
static LLVMValueRef zip(kiln_emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned n, unsigned first)
{
    LLVMValueRef indices[KILN_MAX_WIDTH];
    for (unsigned i = 0; i < e->width; i++)
        indices[i] = LLVMConstInt(e->i32, i % 2 * e->width + i / n * n + first + i % n / 2, false);
    return LLVMBuildShuffleVector(e->builder, a, b, LLVMConstVector(indices, e->width), "");
}

/* Transposes each square of n lanes of the n vectors. */
static void transpose(kiln_emitter *e, LLVMValueRef *vectors, unsigned n)
{
    for (unsigned done = 1; done < n; done *= 2) {
        LLVMValueRef next[MAX_WORDS];
        for (unsigned i = 0; i < n; i++)
            next[i] = zip(e, vectors[i / 2], vectors[i / 2 + n / 2], n, i % 2 * n / 2);
        memcpy((void *)vectors, (const void *)next, n * sizeof *next);
    }
}

/* ---- Loads */

static void load_words(kiln_emitter *e, const kiln_bundle *bundle, const places *p,
                       LLVMValueRef *words)
{
    unsigned n = KILN_BUNDLE_BYTES / bundle->word_bytes;
    LLVMTypeRef type = LLVMVectorType(integer(e, bundle->word_bytes), bundle->words);
    for (unsigned i = 0; i < n; i++) {
        LLVMValueRef chunks[KILN_MAX_WIDTH];
        for (unsigned j = 0; j < e->width / n; j++) {
            chunks[j] = LLVMBuildLoad2(e->builder, type, place_of(e, bundle, p, j * n + i), "");
            LLVMSetAlignment(chunks[j], 1);
            chunks[j] = kiln_ir_slice(e->builder, chunks[j], LLVMGetPoison(type), 0, n);
        }
        words[i] = concatenate(e, chunks, e->width / n);
    }
    transpose(e, words, n);
}

static void load_bundle(kiln_emitter *e, const kiln_bundle *bundle)
{
    places p = find_places(e, bundle);
    LLVMValueRef words[MAX_WORDS];
    unsigned word_bytes = bundle->word_bytes;
    if (bundle->words * word_bytes > 8) {
        load_words(e, bundle, &p, words);
    } else {
        word_bytes *= bundle->words;
        LLVMTypeRef type = kiln_vector_type(e, integer(e, word_bytes));
        LLVMValueRef pointers = add_bytes(e, p.pointers, p.offset);
        words[0] = kiln_ir_intrinsic(
            e->builder, "llvm.masked.gather", KILN_TYPES(type, LLVMTypeOf(pointers)),
            KILN_VALUES(pointers, LLVMConstAllOnes(kiln_vector_type(e, e->i1)),
                        LLVMConstNull(type)));
    }
    for (const kiln_field *field = bundle->fields; field < bundle->fields + bundle->count;
         field++) {
        LLVMValueRef shift =
            LLVMConstInt(integer(e, word_bytes), field->offset % word_bytes * 8, 0);
        LLVMValueRef lanes =
            LLVMBuildLShr(e->builder, words[field->offset / word_bytes], kiln_splat(e, shift), "");
        lanes = LLVMBuildTruncOrBitCast(e->builder, lanes,
                                        kiln_vector_type(e, integer(e, field->bytes)), "");
        kiln_form_of(e, field->access)->vector =
            LLVMBuildBitCast(e->builder, lanes, kiln_vector_type(e, LLVMTypeOf(field->access)), "");
    }
}

/* ---- Stores */

static LLVMValueRef stored_bits(kiln_emitter *e, const kiln_field *field)
{
    return LLVMBuildBitCast(e->builder, kiln_vector(e, LLVMGetOperand(field->access, 0)),
                            kiln_vector_type(e, integer(e, field->bytes)), "");
}

static void store_bundle(kiln_emitter *e, const kiln_bundle *bundle)
{
    unsigned n = KILN_BUNDLE_BYTES / bundle->word_bytes;
    LLVMTypeRef word = integer(e, bundle->word_bytes), type = kiln_vector_type(e, word);
    LLVMValueRef words[MAX_WORDS];
    for (unsigned i = 0; i < MAX_WORDS; i++)
        words[i] = LLVMConstNull(type);
    for (const kiln_field *field = bundle->fields; field < bundle->fields + bundle->count;
         field++) {
        /* A field that is poison must not spoil the others in its word. */
        LLVMValueRef lanes = LLVMBuildFreeze(e->builder, stored_bits(e, field), "");
        LLVMValueRef shift = LLVMConstInt(word, field->offset % bundle->word_bytes * 8, false);
        lanes = LLVMBuildZExtOrBitCast(e->builder, lanes, type, "");
        lanes = LLVMBuildShl(e->builder, lanes, kiln_splat(e, shift), "");
        LLVMValueRef *home = &words[field->offset / bundle->word_bytes];
        *home = LLVMBuildOr(e->builder, *home, lanes, "");
    }
    transpose(e, words, n);
    places p = find_places(e, bundle);
    for (unsigned lane = 0; lane < e->width; lane++) {
        LLVMValueRef chunk =
            kiln_ir_slice(e->builder, words[lane % n], NULL, lane / n * n, bundle->words);
        LLVMSetAlignment(LLVMBuildStore(e->builder, chunk, place_of(e, bundle, &p, lane)), 1);
    }
}

static void store_record(kiln_emitter *e, const kiln_bundle *record)
{
    unsigned count = record->count, padded = 1U << g_bit_storage(count - 1);
    LLVMValueRef fields[KILN_BUNDLE_FIELDS], indices[KILN_BUNDLE_FIELDS * KILN_MAX_WIDTH];
    for (unsigned i = 0; i < padded; i++)
        fields[i] = i < count ? stored_bits(e, &record->fields[i]) : fields[0];
    for (unsigned i = 0; i < count * e->width; i++)
        indices[i] = LLVMConstInt(e->i32, i % count * e->width + i / count, false);
    LLVMValueRef all = concatenate(e, fields, padded);
    all = LLVMBuildShuffleVector(e->builder, all, LLVMGetPoison(LLVMTypeOf(all)),
                                 LLVMConstVector(indices, count * e->width), "");
    LLVMSetAlignment(LLVMBuildStore(e->builder, all, linear_place(e, record, 0)), 1);
}

LLVMValueRef kiln_emit_bundled(kiln_emitter *e, LLVMValueRef access)
{
    const kiln_bundle *bundle = kiln_bundle_of(&e->shapes, access);
    if (access == bundle->leader.access && bundle->is_record)
        store_record(e, bundle);
    else if (access == bundle->leader.access)
        (LLVMIsALoadInst(access) ? load_bundle : store_bundle)(e, bundle);
    return kiln_form_of(e, access)->vector;
}
