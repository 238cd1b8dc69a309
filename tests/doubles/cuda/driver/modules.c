#include "tests/doubles/cuda/driver/modules.h"

#include "tests/doubles/cuda/driver/memory.h"

#include <stdio.h>

enum { MAX_PRIVATE_BYTES = 512 * 1024 };

/* ---- What the driver's compiler refuses */

static unsigned newest_isa(int driver)
{
    unsigned major = driver / 1000, minor = driver % 1000 / 10;
    if (major == 12 && minor > 5)
        minor--;
    return (major - 4) * 10 + minor;
}

/* 0 for a target that no driver knows. */
static unsigned oldest_isa(unsigned target, char suffix)
{
    static const unsigned char first[] = {
        [50] = 40, [52] = 41,  [53] = 42,  [60] = 50,  [61] = 50,  [62] = 50,  [70] = 60,
        [72] = 61, [75] = 63,  [80] = 70,  [86] = 71,  [87] = 74,  [88] = 73,  [89] = 78,
        [90] = 78, [100] = 86, [101] = 86, [103] = 88, [110] = 90, [120] = 87, [121] = 88,
    };
    unsigned plain = target < G_N_ELEMENTS(first) ? first[target] : 0;
    if (!plain || !suffix)
        return plain;
    return MAX(plain, suffix == 'f' ? 88U : 80U);
}

static bool runs_on(const ptx_module *code, unsigned version)
{
    if (code->target_suffix == 'a')
        return version == code->target;
    return version >= code->target && (!code->target_suffix || version / 10 == code->target / 10);
}

static char *check_kernel(const ptx_module *code, const ptx_kernel *kernel)
{
    unsigned max_parameter_bytes = code->version >= 81 && code->target >= 70 ? 32764 : 4352;
    if (kernel->parameter_bytes > max_parameter_bytes)
        return g_strdup_printf("'%s' has %u bytes of parameters, over the limit of %u",
                               kernel->name, kernel->parameter_bytes, max_parameter_bytes);
    if (kernel->shared_bytes > DEFAULT_SHARED_BYTES)
        return g_strdup_printf("'%s' has %u bytes of shared data, over the limit of %u",
                               kernel->name, kernel->shared_bytes, DEFAULT_SHARED_BYTES);
    return NULL;
}

static CUresult check(const ptx_module *code, const card *gpu, char **error)
{
    unsigned newest = newest_isa(system_version());
    if (code->version > newest) {
        *error = g_strdup_printf("unsupported .version %.1f; the newest is %.1f",
                                 code->version / 10.0, newest / 10.0);
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    unsigned oldest = oldest_isa(code->target, code->target_suffix);
    if (!oldest || code->version < oldest)
        *error = g_strdup_printf(".version %.1f does not support .target sm_%u",
                                 code->version / 10.0, code->target);
    else if (!runs_on(code, gpu->version))
        *error = g_strdup_printf(".target sm_%u%.1s cannot be compiled for sm_%u", code->target,
                                 &code->target_suffix, gpu->version);
    GHashTableIter kernels;
    g_hash_table_iter_init(&kernels, code->kernels);
    for (void *kernel; !*error && g_hash_table_iter_next(&kernels, NULL, &kernel);)
        *error = check_kernel(code, kernel);
    return *error ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS;
}

/* ---- Loading */

typedef struct {
    unsigned count;
    const CUjit_option *keys;
    void **values;
} jit_options;

static void **find_option(jit_options options, CUjit_option key)
{
    for (unsigned i = 0; options.keys && options.values && i < options.count; i++)
        if (options.keys[i] == key)
            return &options.values[i];
    return NULL;
}

/* The option after a buffer's holds its size, and is left holding the bytes used. */
static void write_log(jit_options options, CUjit_option buffer_key, const char *line)
{
    void **buffer = find_option(options, buffer_key), **size = find_option(options, buffer_key + 1);
    if (!buffer || !size || !*buffer || !(unsigned)(uintptr_t)*size)
        return;
    snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s%s",
             line ? "ptxas application ptx input, " : "", line ? line : "");
    *size = (void *)strlen(*buffer);
}

static void free_function(void *data)
{
    handle_close(((function *)data)->handle);
    g_free(data);
}

static void adopt_global(void *name, void *block, void *owner)
{
    (void)name;
    ((fake_block *)block)->data = owner;
}

static CUresult compile(const card *gpu, const char *text, jit_options options, ptx_module **out)
{
    if (g_str_has_prefix(text, "\177ELF") || g_str_has_prefix(text, "\x50\xed\x55\xba"))
        fake_unsupported("a module that is a cubin or a fat binary");
    g_autofree char *error = NULL;
    ptx_module *code = ptx_parse(text, &error);
    CUresult result = code ? check(code, gpu, &error) : CUDA_ERROR_INVALID_PTX;
    write_log(options, CU_JIT_INFO_LOG_BUFFER, NULL);
    write_log(options, CU_JIT_ERROR_LOG_BUFFER, error);
    if (error)
        fake_note("a module is refused: %s", error);
    if (error && code)
        ptx_module_free(code);
    *out = code;
    return result;
}

static CUresult load(const char *text, jit_options options, CUmodule *out)
{
    context *current;
    TRY(context_current(&current));
    REQUIRE(out && text && (!options.count || (options.keys && options.values)), INVALID_VALUE);
    TRY(context_stall(current));
    ptx_module *code;
    system_unlock();
    CUresult result = compile(current->gpu, text, options, &code);
    system_lock();
    TRY(result);

    void **threads = find_option(options, CU_JIT_THREADS_PER_BLOCK);
    module *loaded = g_new(module, 1);
    *loaded = (module){handle_open(HANDLE_MODULE, loaded), current, code,
                       threads ? (unsigned)(uintptr_t)*threads : 0,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_function)};
    g_hash_table_foreach(code->globals, adopt_global, current);
    g_ptr_array_add(current->modules, loaded);
    *out = loaded->handle;
    return CUDA_SUCCESS;
}

static void destroy(module *loaded)
{
    g_ptr_array_remove_fast(loaded->owner->modules, loaded);
    handle_close(loaded->handle);
    g_hash_table_unref(loaded->functions);
    ptx_module_free(loaded->code);
    g_free(loaded);
}

void modules_destroy_all(context *owner)
{
    while (owner->modules->len)
        destroy(owner->modules->pdata[0]);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    jit_options given = {numOptions, options, optionValues};
    __attribute__((cleanup(system_leave))) const CUresult entered = system_enter(__func__);
    if (entered == CUDA_SUCCESS)
        return load(image, given, module);
    write_log(given, CU_JIT_ERROR_LOG_BUFFER, "line 1; error   : injected failure");
    return entered;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER();
    return load(image, (jit_options){0}, module);
}

CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    ENTER();
    g_autofree char *text = NULL;
    REQUIRE(fname && g_file_get_contents(fname, &text, NULL, NULL), FILE_NOT_FOUND);
    return load(text, (jit_options){0}, module);
}

#define ENTER_MODULE()                                 \
    ENTER_CONTEXT();                                   \
    module *loaded = handle_find(HANDLE_MODULE, hmod); \
    REQUIRE(loaded && loaded->owner == current, INVALID_HANDLE)

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER_MODULE();
    TRY(context_stall(current));
    destroy(handle_find(HANDLE_MODULE, hmod));
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    ENTER_MODULE();
    REQUIRE(name && (dptr || bytes), INVALID_VALUE);
    const fake_block *block = g_hash_table_lookup(loaded->code->globals, name);
    REQUIRE(block, NOT_FOUND);
    if (dptr)
        *dptr = block->address;
    if (bytes)
        *bytes = block->size;
    return CUDA_SUCCESS;
}

/* ---- Functions */

static function *create_function(module *parent, const ptx_kernel *kernel)
{
    unsigned threads = fake_setting_number("FAKE_GPU_FUNCTION_THREADS", MAX_BLOCK_THREADS);
    threads = kernel->max_threads ? kernel->max_threads : MAX(threads, parent->wanted_threads);
    function *created = g_new(function, 1);
    *created = (function){
        .handle = handle_open(HANDLE_FUNCTION, created),
        .parent = parent,
        .kernel = kernel,
        .max_threads = MIN(threads, MAX_BLOCK_THREADS),
        .max_dynamic_shared_bytes = DEFAULT_SHARED_BYTES - kernel->shared_bytes,
    };
    g_hash_table_insert(parent->functions, (char *)kernel->name, created);
    return created;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER_MODULE();
    REQUIRE(hfunc && name, INVALID_VALUE);
    const ptx_kernel *kernel = g_hash_table_lookup(loaded->code->kernels, name);
    REQUIRE(kernel, NOT_FOUND);
    const function *known = g_hash_table_lookup(loaded->functions, name);
    *hfunc = (known ? known : create_function(loaded, kernel))->handle;
    return CUDA_SUCCESS;
}

CUresult function_load(function *used)
{
    if (used->loaded)
        return CUDA_SUCCESS;
    REQUIRE(used->kernel->local_bytes <= MAX_PRIVATE_BYTES, INVALID_VALUE);
    used->loaded = true;
    return context_stall(used->parent->owner);
}

#define ENTER_FUNCTION()                                   \
    ENTER_CONTEXT();                                       \
    function *named = handle_find(HANDLE_FUNCTION, hfunc); \
    REQUIRE(named, INVALID_HANDLE);                        \
    TRY(function_load(named))

static unsigned attribute(const function *named, CUfunction_attribute which)
{
    switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return named->max_threads;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return named->kernel->shared_bytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return named->kernel->local_bytes;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return named->max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return MIN(65536 / named->max_threads, 255);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
        return named->parent->code->target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return named->parent->owner->gpu->version;
    default:
        fake_unsupported("cuFuncGetAttribute: attribute %d", which);
    }
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER_FUNCTION();
    REQUIRE(pi, INVALID_VALUE);
    *pi = (int)attribute(named, attrib);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    ENTER_FUNCTION();
    if (attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return CUDA_SUCCESS;
    unsigned most = named->parent->owner->gpu->max_shared_bytes - named->kernel->shared_bytes;
    REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && (unsigned)value <= most,
            INVALID_VALUE);
    named->max_dynamic_shared_bytes = value;
    return CUDA_SUCCESS;
}
