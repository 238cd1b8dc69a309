/* The mnemonics of memory instructions are regular enough to be read rather than listed. */
#include "tests/doubles/hsa/gfx9/memory.h"

typedef struct {
    const char *name;
    int value;
} named;

static bool skip(const char **rest, const char *prefix)
{
    bool found = g_str_has_prefix(*rest, prefix);
    *rest += found ? strlen(prefix) : 0;
    return found;
}

/* The value of the first row whose name comes next, or 0. */
static int skip_one_of(const char **rest, const named *rows)
{
    while (rows->name && !skip(rest, rows->name))
        rows++;
    return rows->value;
}

static bool read_size(instruction *made, const char *rest)
{
    /* Bytes, negative where the sign is extended. */
    static const named sizes[] = {
        {"dwordx2", 8}, {"dwordx3", 12}, {"dwordx4", 16}, {"dword", 4}, {"ubyte", 1}, {"sbyte", -1},
        {"byte", 1},    {"ushort", 2},   {"sshort", -2},  {"short", 2}, {"b128", 16}, {"b96", 12},
        {"b64", 8},     {"b32", 4},      {"b16", 2},      {"b8", 1},    {"u16", 2},   {"i16", -2},
        {"u8", 1},      {"i8", -1},      {NULL, 0},
    };
    int size = skip_one_of(&rest, sizes);
    made->memory.bytes = ABS(size);
    made->memory.is_signed = size < 0;
    made->memory.is_half = skip(&rest, "_d16");
    made->memory.is_high = skip(&rest, "_hi");
    return size != 0 && !*rest;
}

static bool read_update(instruction *made, const char **rest, const named *rows)
{
    for (; rows->name; rows++) {
        if (skip(rest, rows->name)) {
            made->memory.update = rows->value;
            made->run = run_update;
            return true;
        }
    }
    return false;
}

static bool prepare_atomic(instruction *made, const char *rest)
{
    static const named updates[] = {
        {"add_f32", UPDATE_ADD_FLOAT}, {"pk_add_f16", UPDATE_ADD_HALVES},
        {"swap", UPDATE_SWAP},         {"cmpswap", UPDATE_COMPARE_SWAP},
        {"add", UPDATE_ADD},           {"sub", UPDATE_SUBTRACT},
        {"smin", UPDATE_MIN_SIGNED},   {"smax", UPDATE_MAX_SIGNED},
        {"umin", UPDATE_MIN_UNSIGNED}, {"umax", UPDATE_MAX_UNSIGNED},
        {"and", UPDATE_AND},           {"or", UPDATE_OR},
        {"xor", UPDATE_XOR},           {"inc", UPDATE_INCREMENT},
        {"dec", UPDATE_DECREMENT},     {NULL, 0},
    };
    bool is_known = read_update(made, &rest, updates);
    made->memory.bytes = skip(&rest, "_x2") ? 8 : 4;
    return is_known && !*rest;
}

/* Buffer instructions serve only for scratch. */
static bool prepare_vector_memory(instruction *made, syntax *text, const char *rest)
{
    bool is_buffer = made->memory.space == SPACE_BUFFER, returns = syntax_take(text, "glc") != NULL;
    syntax_take(text, "slc");
    if (is_buffer)
        syntax_take(text, "offen");
    bool is_load = skip(&rest, "load_"), is_atomic = skip(&rest, "atomic_");
    made->loads_first_operand = is_load || (is_atomic && returns);
    made->memory.address = is_buffer || made->loads_first_operand;
    made->memory.data = is_buffer ? 0 : made->memory.address + 1;
    made->run = is_load ? run_load : run_store;
    if (is_atomic)
        return !is_buffer && prepare_atomic(made, rest);
    return (is_load || skip(&rest, "store_")) && read_size(made, rest);
}

static bool prepare_lds_atomic(instruction *made, const char *rest)
{
    static const named updates[] = {
        {"wrxchg_", UPDATE_SWAP},
        {"cmpst_", UPDATE_COMPARE_STORE},
        {"add_", UPDATE_ADD},
        {"sub_", UPDATE_SUBTRACT},
        {"rsub_", UPDATE_SUBTRACT_FROM},
        {"inc_", UPDATE_INCREMENT},
        {"dec_", UPDATE_DECREMENT},
        {"and_", UPDATE_AND},
        {"or_", UPDATE_OR},
        {"xor_", UPDATE_XOR},
        {"mskor_", UPDATE_MASK_OR},
        {"min_", UPDATE_MIN_UNSIGNED},
        {"max_", UPDATE_MAX_UNSIGNED},
        {NULL, 0},
    };
    if (!read_update(made, &rest, updates))
        return false;
    made->loads_first_operand = skip(&rest, "rtn_");
    bool is_min = made->memory.update == UPDATE_MIN_UNSIGNED;
    if (rest[0] == 'i')
        made->memory.update = is_min ? UPDATE_MIN_SIGNED : UPDATE_MAX_SIGNED;
    else if (rest[0] == 'f' && made->memory.update == UPDATE_ADD)
        made->memory.update = UPDATE_ADD_FLOAT;
    else if (rest[0] == 'f' && made->memory.update != UPDATE_COMPARE_STORE)
        made->memory.update = is_min ? UPDATE_MIN_FLOAT : UPDATE_MAX_FLOAT;
    made->memory.bytes = g_str_equal(rest + 1, "64") ? 8 : 4;
    return strlen(rest) == strlen("b32");
}

static bool prepare_lds_transfer(instruction *made, syntax *text, const char *rest)
{
    made->memory.is_paired = skip(&rest, "2");
    int stride = skip(&rest, "st64") ? 64 : 1;
    if (!skip(&rest, "_") || !read_size(made, rest))
        return false;
    if (made->memory.is_paired) {
        made->memory.offset = syntax_take_number(text, "offset0", 0) * stride * made->memory.bytes;
        made->memory.second_offset =
            syntax_take_number(text, "offset1", 0) * stride * made->memory.bytes;
    }
    return true;
}

static bool prepare_lds(instruction *made, syntax *text, const char *rest)
{
    enum { SWIZZLE_BY_ROTATION = 0xc000 };
    made->run = skip(&rest, "read")           ? run_load
                : skip(&rest, "write")        ? run_store
                : skip(&rest, "bpermute_b32") ? run_pull
                : skip(&rest, "permute_b32")  ? run_push
                : skip(&rest, "swizzle_b32")  ? run_swizzle
                                              : NULL;
    made->loads_first_operand = made->run != run_store;
    bool is_known = made->run != run_swizzle || (made->encoding & 0xffff) < SWIZZLE_BY_ROTATION;
    if (!made->run)
        is_known = prepare_lds_atomic(made, rest);
    else if (made->run == run_load || made->run == run_store)
        is_known = prepare_lds_transfer(made, text, rest);
    made->memory.address = made->loads_first_operand;
    made->memory.data = made->memory.address + 1;
    return is_known;
}

bool prepare_memory(instruction *made, syntax *text)
{
    const char *rest = text->mnemonic;
    made->memory.offset = syntax_take_number(text, "offset", 0);
    if (skip(&rest, "s_load_dword")) {
        syntax_take(text, "glc");
        made->run = run_scalar_load;
        made->loads_first_operand = true;
        return true;
    }
    if (skip(&rest, "ds_")) {
        made->memory.space = SPACE_LDS;
        return prepare_lds(made, text, rest);
    }
    made->memory.space = skip(&rest, "flat_")     ? SPACE_FLAT
                         : skip(&rest, "buffer_") ? SPACE_BUFFER
                                                  : SPACE_GLOBAL;
    return (made->memory.space != SPACE_GLOBAL || skip(&rest, "global_")) &&
           prepare_vector_memory(made, text, rest);
}
