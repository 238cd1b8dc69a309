/* Kernels registered at run time, as IR or source.
 *
 * Errors: kiln_module_register, kiln_module_link     COMPILE
 *         kiln_module_kernel                         NOT_FOUND
 *         kiln_module_compile, kiln_module_explain   COMPILE, NOT_FOUND, UNSUPPORTED_ARCH
 *         kiln_kernel_property                       COMPILE, NOT_FOUND */
#ifndef KILN_MODULE_H
#define KILN_MODULE_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    KILN_LANGUAGE_IR = 0, /* LLVM IR, text or bitcode */
    KILN_LANGUAGE_C,
    KILN_LANGUAGE_OPENCL_C,
    KILN_LANGUAGE_CUDA,
} kiln_language;

typedef struct {
    const char *const *strings;
    size_t count;
} kiln_strings;

#define KILN_STRINGS(...)                          \
    ((kiln_strings){(const char *[]){__VA_ARGS__}, \
                    sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

typedef struct {
    size_t struct_size;
    const char *name; /* for messages */
    kiln_language language;
    unsigned reserved;
    /* For source: clang's options, one to a string and never quoted, as in
     * KILN_STRINGS("-DN=4", "-I", "my headers"). Paths start from the working directory. */
    kiln_strings options;
    /* It is only for kiln_module_link, so it may lack kernels, and functions that it calls. */
    bool partial;
    char reserved_too[7];
} kiln_module_desc;

/* Checks and copies the code. Text may begin with a byte-order mark and end with a NUL.
 * Each kernel is compiled for a device when it is first launched there. */
kiln_status kiln_module_register(kiln_context *context, const void *code, size_t bytes,
                                 const kiln_module_desc *desc, kiln_module **module);

/* Joins partial modules of one context, in any languages, into a new module. Each may call the
 * functions that the others do not make static. Of desc, only name and partial count. */
kiln_status kiln_module_link(kiln_module *const *modules, size_t count,
                             const kiln_module_desc *desc, kiln_module **module);

kiln_status kiln_module_kernel(kiln_module *module, const char *name, kiln_kernel **kernel);

/* The module's kernels in turn. NULL past the last. */
const char *kiln_module_kernel_name(const kiln_module *module, size_t index);

typedef struct {
    size_t struct_size;
    const char *kernel; /* default: all of them */
    bool assembly;      /* text to read, in place of code to load */
    char reserved[7];
} kiln_compile_desc;

/* Compiles for one architecture, which needs no such device: to a shared object, PTX, an HSACO or
 * SPIR-V. A NUL follows the code and is not counted in bytes. Free it with kiln_code_free. */
kiln_status kiln_module_compile(kiln_module *module, const char *arch,
                                const kiln_compile_desc *desc, void **code, size_t *bytes);
void kiln_code_free(void *code);

/* Says what the compiler does with a kernel, or with all of them for NULL, as kiln-jit --explain
 * does. A NULL arch is the default device's. Free the text with kiln_code_free. */
kiln_status kiln_module_explain(kiln_module *module, const char *arch, const char *kernel,
                                char **text);

const char *kiln_kernel_name(const kiln_kernel *kernel);

typedef enum {
    KILN_KERNEL_ARGUMENT_COUNT = 2001,
    KILN_KERNEL_USES_GROUP, /* 0 or 1: it has local or group ids, barriers or local memory */
    KILN_KERNEL_USES_BARRIER,
    KILN_KERNEL_USES_DOUBLE,
    KILN_KERNEL_REQUIRED_LOCAL_SIZE_0, /* reqd_work_group_size, or 0 */
    KILN_KERNEL_REQUIRED_LOCAL_SIZE_1,
    KILN_KERNEL_REQUIRED_LOCAL_SIZE_2,
    /* These depend on the device, so asking may compile the kernel. */
    KILN_KERNEL_LOCAL_BYTES = 2101, /* local memory, without that sized at launch */
    KILN_KERNEL_PRIVATE_BYTES,      /* memory per work-item, beyond registers */
    KILN_KERNEL_MAX_GROUP_SIZE,
    KILN_KERNEL_VECTOR_WIDTH, /* work-items per CPU vector; 1 if scalar, and on other devices */
} kiln_kernel_key;

/* A NULL device is the default one of the kernel's context. A key that this version lacks gives
 * KILN_ERROR_NOT_FOUND. */
kiln_status kiln_kernel_property(kiln_kernel *kernel, kiln_device *device, kiln_kernel_key key,
                                 uint64_t *value);

void kiln_module_retain(kiln_module *module);
void kiln_module_release(kiln_module *module);
void kiln_kernel_retain(kiln_kernel *kernel);
void kiln_kernel_release(kiln_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
