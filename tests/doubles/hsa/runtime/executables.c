#include "tests/doubles/hsa/runtime/executables.h"

typedef struct {
    const void *original;
    void *copy;
    size_t size;
    unsigned loads; /* into executables that still exist */
} fake_reader;

typedef struct {
    bool is_frozen;
    GPtrArray *objects, *readers;
} fake_executable;

/* By handle. A reader's or executable's is its own address. A symbol's is its address on the card,
 * tagged so that it cannot pass for a kernel object. */
static GHashTable *readers, *executables, *symbols;
#define SYMBOL_TAG (1ULL << 62)

static void free_reader(void *reader)
{
    g_free(((fake_reader *)reader)->copy);
    g_free(reader);
}

static void *symbol_key(const loaded_symbol *symbol)
{
    return (void *)(symbol->address | SYMBOL_TAG);
}

static void unload(void *loaded)
{
    loaded_object *object = loaded;
    if (object->pending_dispatches)
        fake_broken_rule("an executable was destroyed before one of its dispatches completed");
    for (unsigned i = 0; i < object->symbols->len; i++)
        g_hash_table_remove(symbols, symbol_key(&g_array_index(object->symbols, loaded_symbol, i)));
    loader_unload(object);
}

static void end_load(void *reader)
{
    ((fake_reader *)reader)->loads--;
}

static void free_executable(void *freed)
{
    fake_executable *executable = freed;
    g_ptr_array_unref(executable->objects);
    g_ptr_array_unref(executable->readers);
    g_free(executable);
}

void executables_start(void)
{
    readers = g_hash_table_new_full(NULL, NULL, free_reader, NULL);
    executables = g_hash_table_new_full(NULL, NULL, free_executable, NULL);
    symbols = g_hash_table_new(NULL, NULL);
}

void executables_stop(void)
{
    g_clear_pointer(&executables, g_hash_table_unref);
    g_clear_pointer(&readers, g_hash_table_unref);
    g_clear_pointer(&symbols, g_hash_table_unref);
}

const loaded_symbol *executables_find_kernel(uint64_t kernel_object)
{
    const loaded_symbol *symbol =
        g_hash_table_lookup(symbols, (void *)(kernel_object ^ SYMBOL_TAG));
    return symbol && symbol->is_kernel && symbol->object->is_frozen ? symbol : NULL;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
                                                       hsa_code_object_reader_t *code_object_reader)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(code_object && size && code_object_reader, INVALID_ARGUMENT);
    fake_reader *reader = g_new(fake_reader, 1);
    *reader = (fake_reader){code_object, g_memdup2(code_object, size), size, 0};
    g_hash_table_add(readers, reader);
    code_object_reader->handle = (uintptr_t)reader;
    return HSA_STATUS_SUCCESS;
}

static fake_reader *find_reader(hsa_code_object_reader_t handle)
{
    fake_reader *reader = g_hash_table_lookup(readers, (void *)handle.handle);
    if (reader && memcmp(reader->original, reader->copy, reader->size) != 0)
        fake_broken_rule("a code object's bytes were changed or freed before their reader");
    return reader;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader)
{
    ENTER();
    HOLD_LOCK();
    fake_reader *reader = find_reader(code_object_reader);
    REQUIRE(reader, INVALID_CODE_OBJECT_READER);
    if (reader->loads)
        fake_broken_rule("a code object reader was destroyed before its executable");
    g_hash_table_remove(readers, reader);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_create_alt(hsa_profile_t profile,
                          hsa_default_float_rounding_mode_t default_float_rounding_mode,
                          const char *options, hsa_executable_t *executable)
{
    (void)options;
    ENTER();
    HOLD_LOCK();
    REQUIRE(executable && profile <= HSA_PROFILE_FULL &&
                default_float_rounding_mode <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
            INVALID_ARGUMENT);
    fake_executable *created = g_new0(fake_executable, 1);
    created->objects = g_ptr_array_new_with_free_func(unload);
    created->readers = g_ptr_array_new_with_free_func(end_load);
    g_hash_table_add(executables, created);
    executable->handle = (uintptr_t)created;
    return HSA_STATUS_SUCCESS;
}

static fake_executable *find_executable(hsa_executable_t handle)
{
    return g_hash_table_lookup(executables, (void *)handle.handle);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(g_hash_table_remove(executables, (void *)executable.handle), INVALID_EXECUTABLE);
    return HSA_STATUS_SUCCESS;
}

static const loaded_symbol *find_symbol(const fake_executable *executable, const fake_agent *card,
                                        const char *name)
{
    for (unsigned i = 0; i < executable->objects->len; i++) {
        const loaded_object *object = executable->objects->pdata[i];
        for (unsigned j = 0; object->card == card && j < object->symbols->len; j++)
            if (g_str_equal(g_array_index(object->symbols, loaded_symbol, j).name, name))
                return &g_array_index(object->symbols, loaded_symbol, j);
    }
    return NULL;
}

static hsa_status_t add_object(fake_executable *executable, loaded_object *object)
{
    for (unsigned i = 0; i < object->symbols->len; i++) {
        loaded_symbol *symbol = &g_array_index(object->symbols, loaded_symbol, i);
        if (find_symbol(executable, object->card, symbol->name)) {
            unload(object);
            return HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
        }
        g_hash_table_insert(symbols, symbol_key(symbol), symbol);
    }
    g_ptr_array_add(executable->objects, object);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded_code_object)
{
    (void)options;
    ENTER();
    HOLD_LOCK();
    fake_executable *into = find_executable(executable);
    fake_reader *reader = find_reader(code_object_reader);
    const fake_agent *card = agent_from_handle(agent);
    REQUIRE(into, INVALID_EXECUTABLE);
    REQUIRE(reader, INVALID_CODE_OBJECT_READER);
    REQUIRE(card && card->is_card, INVALID_AGENT);
    REQUIRE(!into->is_frozen, FROZEN_EXECUTABLE);
    loaded_object *object = NULL;
    TRY(loader_load(card, reader->copy, reader->size, &object));
    TRY(add_object(into, object));
    reader->loads++;
    g_ptr_array_add(into->readers, reader);
    if (loaded_code_object)
        loaded_code_object->handle = (uintptr_t)object;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options)
{
    (void)options;
    ENTER();
    HOLD_LOCK();
    fake_executable *frozen = find_executable(executable);
    REQUIRE(frozen, INVALID_EXECUTABLE);
    REQUIRE(!frozen->is_frozen, FROZEN_EXECUTABLE);
    frozen->is_frozen = true;
    for (unsigned i = 0; i < frozen->objects->len; i++)
        ((loaded_object *)frozen->objects->pdata[i])->is_frozen = true;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(symbol_name && symbol, INVALID_ARGUMENT);
    REQUIRE(find_executable(executable), INVALID_EXECUTABLE);
    const loaded_symbol *found = find_symbol(find_executable(executable),
                                             agent ? agent_from_handle(*agent) : NULL, symbol_name);
    REQUIRE(found, INVALID_SYMBOL_NAME);
    symbol->handle = (uintptr_t)symbol_key(found);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t get_kernel_info(const loaded_symbol *kernel,
                                    hsa_executable_symbol_info_t attribute, void *value)
{
    const gfx_descriptor *descriptor = &kernel->descriptor;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return ANSWER(uint64_t, kernel->object->is_frozen ? kernel->address : 0);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
        return ANSWER(uint32_t, descriptor->kernarg_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
        return ANSWER(uint32_t, 16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return ANSWER(uint32_t, descriptor->lds_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return ANSWER(uint32_t, descriptor->private_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
        /* ROCm 5.2, the first to load version 5, always says no. */
        return ANSWER(bool, kernel->object->card->processor.code_object_version > 5 &&
                                descriptor->properties & GFX_USES_DYNAMIC_STACK);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    ENTER();
    HOLD_LOCK();
    const loaded_symbol *symbol = g_hash_table_lookup(symbols, (void *)executable_symbol.handle);
    REQUIRE(symbol, INVALID_EXECUTABLE_SYMBOL);
    REQUIRE(value, INVALID_ARGUMENT);
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(hsa_symbol_kind_t,
                      symbol->is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
        return ANSWER(uint32_t, strlen(symbol->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: /* with no NUL */
        for (size_t i = 0; symbol->name[i]; i++)
            ((char *)value)[i] = symbol->name[i];
        return HSA_STATUS_SUCCESS;
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return ANSWER(uint64_t, symbol->object->is_frozen ? symbol->address : 0);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return ANSWER(uint32_t, symbol->size);
    default:
        REQUIRE(symbol->is_kernel, INVALID_ARGUMENT);
        return get_kernel_info(symbol, attribute, value);
    }
}
