#include "tests/faults/calls.h"

#include <errno.h>
#include <fnmatch.h>
#include <glib.h>
#include <glob.h>
#include <string.h>

/* What each vendor says when it is short of something, and can go on. */
enum { CUDA_NO_MEMORY = 2, HSA_NO_RESOURCES = 0x1008, CL_NO_HOST_MEMORY = -6 };

#define MEMORY(name, failure, ...) {#name, CALL_MEMORY, failure, ENOMEM, __VA_ARGS__}
#define FILE_(name, failure, error, ...) {#name, CALL_FILE, failure, error, __VA_ARGS__}
#define CUDA(name, ...) {#name, CALL_DRIVER, CUDA_NO_MEMORY, __VA_ARGS__}
#define HSA(name, ...) {#name, CALL_DRIVER, HSA_NO_RESOURCES, __VA_ARGS__}
#define CL(name, ...) {#name, CALL_DRIVER, CL_NO_HOST_MEMORY, __VA_ARGS__}
#define CL_CREATE(name, code) {#name, CALL_DRIVER, 0, CL_NO_HOST_MEMORY, code, .takes = IN_RESULT}
#define PLAIN .takes = NOWHERE
#define RELEASES(argument) .gives = (argument), .acts = true

static const call calls[] = {
    MEMORY(aligned_alloc, 0, .takes = IN_RESULT),
    MEMORY(asprintf, -1, .takes = 1),
    MEMORY(calloc, 0, .takes = IN_RESULT),
    MEMORY(free, 0, .gives = 1, .never_fails = true),
    MEMORY(malloc, 0, .takes = IN_RESULT),
    MEMORY(mmap, -1, .pages = 1),
    MEMORY(munmap, -1, .pages = -1, .never_fails = true),
    MEMORY(posix_memalign, ENOMEM, .takes = 1),
    MEMORY(posix_spawn_file_actions_addclosefrom_np, ENOMEM, PLAIN),
    MEMORY(posix_spawn_file_actions_adddup2, ENOMEM, PLAIN),
    MEMORY(posix_spawn_file_actions_addopen, ENOMEM, PLAIN),
    MEMORY(pthread_getattr_np, ENOMEM, PLAIN),
    MEMORY(realloc, 0, .takes = IN_RESULT, .gives = 1),
    MEMORY(reallocarray, 0, .takes = IN_RESULT, .gives = 1),
    MEMORY(strdup, 0, .takes = IN_RESULT),
    MEMORY(strndup, 0, .takes = IN_RESULT),
    MEMORY(tsearch, 0, PLAIN),
    MEMORY(vasprintf, -1, .takes = 1),

    {"posix_spawn", CALL_THREAD, EAGAIN, PLAIN},
    {"pthread_create", CALL_THREAD, EAGAIN, PLAIN},

    FILE_(access, -1, EIO, PLAIN),
    FILE_(close, -1, EIO, RELEASES(1)),
    FILE_(closedir, -1, EIO, RELEASES(1)),
    FILE_(dlclose, -1, EIO, RELEASES(1)),
    FILE_(dlopen, 0, EMFILE, .takes = IN_RESULT),
    FILE_(faccessat, -1, EIO, PLAIN),
    FILE_(fclose, -1, EIO, RELEASES(1)),
    FILE_(fcntl, -1, ENOLCK, PLAIN),
    FILE_(fdopendir, 0, ENOMEM, .takes = IN_RESULT, .gives = 1),
    FILE_(fgets, 0, EIO, PLAIN),
    FILE_(flock, -1, ENOLCK, .polls = true),
    FILE_(fopen, 0, EMFILE, .takes = IN_RESULT),
    FILE_(fstat, -1, ENOMEM, PLAIN),
    FILE_(fstatat, -1, EIO, .polls = true),
    FILE_(ftruncate, -1, EIO, PLAIN),
    FILE_(getcwd, 0, ENOENT, PLAIN),
    FILE_(getline, -1, ENOMEM, .polls = true),
    FILE_(__getdelim, -1, ENOMEM, .polls = true),
    FILE_(glob, GLOB_NOSPACE, ENOMEM, PLAIN),
    FILE_(lseek, -1, EIO, PLAIN),
    FILE_(lstat, -1, EIO, PLAIN),
    FILE_(memfd_create, -1, EMFILE, .takes = IN_RESULT),
    FILE_(mkdir, -1, ENOSPC, .polls = true),
    FILE_(mkdtemp, 0, ENOSPC, PLAIN),
    FILE_(mkostemp, -1, ENOSPC, .takes = IN_RESULT),
    FILE_(open, -1, EMFILE, .takes = IN_RESULT),
    FILE_(openat, -1, EMFILE, .takes = IN_RESULT),
    FILE_(opendir, 0, EMFILE, .takes = IN_RESULT),
    FILE_(poll, -1, ENOMEM, .polls = true),
    FILE_(pread, -1, EIO, PLAIN),
    FILE_(pwrite, -1, ENOSPC, PLAIN),
    FILE_(read, -1, EIO, PLAIN),
    FILE_(readdir, 0, EIO, .polls = true),
    FILE_(readlink, -1, EIO, PLAIN),
    FILE_(realpath, 0, EIO, PLAIN),
    FILE_(recv, -1, ENOMEM, .polls = true),
    FILE_(rename, -1, ENOSPC, PLAIN),
    FILE_(send, -1, ENOBUFS, .polls = true),
    FILE_(socketpair, -1, EMFILE, .takes = 4),
    FILE_(stat, -1, EIO, PLAIN),
    FILE_(unlink, -1, EIO, PLAIN),
    FILE_(unlinkat, -1, EIO, PLAIN),
    FILE_(utimensat, -1, EIO, PLAIN),
    FILE_(write, -1, ENOSPC, PLAIN),

    CUDA(cuCtxPopCurrent, .acts = true),
    CUDA(cuDevicePrimaryCtxRelease, RELEASES(ONLY_COUNTED)),
    CUDA(cuDevicePrimaryCtxRetain, .takes = ONLY_COUNTED),
    CUDA(cuEventCreate, .takes = 1),
    CUDA(cuEventDestroy, RELEASES(1)),
    CUDA(cuEventQuery, .never_fails = true), /* or rather, only once the work has ended */
    CUDA(cuEventSynchronize, .acts = true),
    CUDA(cuMemAlloc, .takes = 1),
    CUDA(cuMemAllocManaged, .takes = 1),
    CUDA(cuMemFree, RELEASES(1)),
    CUDA(cuMemFreeHost, RELEASES(1)),
    CUDA(cuMemHostAlloc, .takes = 1),
    CUDA(cuModuleLoadDataEx, .takes = 1),
    CUDA(cuModuleUnload, RELEASES(1)),
    CUDA(cuStreamCreate, .takes = 1),
    CUDA(cuStreamDestroy, RELEASES(1)),
    CUDA(cuStreamSynchronize, .acts = true),

    HSA(hsa_amd_memory_pool_allocate, .takes = 4),
    HSA(hsa_amd_memory_pool_free, RELEASES(1)),
    HSA(hsa_amd_signal_wait_any, .never_fails = true),
    HSA(hsa_code_object_reader_create_from_memory, .takes = 3),
    HSA(hsa_code_object_reader_destroy, RELEASES(1)),
    HSA(hsa_executable_create_alt, .takes = 4),
    HSA(hsa_executable_destroy, RELEASES(1)),
    HSA(hsa_queue_add_write_index_relaxed, .never_fails = true),
    HSA(hsa_queue_create, .takes = 8),
    HSA(hsa_queue_destroy, RELEASES(1)),
    HSA(hsa_queue_inactivate, RELEASES(1)), /* all that a lost card allows */

    CL_CREATE(clCreateCommandQueue, 4),
    CL_CREATE(clCreateContext, 6),
    CL_CREATE(clCreateKernel, 3),
    CL_CREATE(clCreateProgramWithIL, 4),
    CL_CREATE(clCreateProgramWithILKHR, 4),
    CL_CREATE(clDeviceMemAllocINTEL, 6),
    CL_CREATE(clHostMemAllocINTEL, 5),
    CL_CREATE(clSVMAlloc, NOWHERE),
    CL_CREATE(clSharedMemAllocINTEL, 6),
    CL(clEnqueueMarkerWithWaitList, .takes = 4),
    CL(clEnqueueMemFillINTEL, .takes = 8),
    CL(clEnqueueMemcpyINTEL, .takes = 8),
    CL(clEnqueueMigrateMemINTEL, .takes = 7),
    CL(clEnqueueNDRangeKernel, .takes = 9),
    CL(clEnqueueSVMMemFill, .takes = 8),
    CL(clEnqueueSVMMemcpy, .takes = 8),
    CL(clFinish, .acts = true),
    CL(clMemBlockingFreeINTEL, RELEASES(2)),
    CL(clReleaseCommandQueue, RELEASES(1)),
    CL(clReleaseContext, RELEASES(1)),
    CL(clReleaseEvent, RELEASES(1)),
    CL(clReleaseKernel, RELEASES(1)),
    CL(clReleaseProgram, RELEASES(1)),
    CL(clSVMFree, .gives = 2, .never_fails = true),
    CL(clWaitForEvents, .acts = true),
    {"clGetExtensionFunctionAddressForPlatform", CALL_DRIVER, 0, PLAIN},

    /* The rest of each driver. HSA's operations on signals give no status. */
    {"hsa_signal_*", CALL_DRIVER, .never_fails = true},
    {"cu[A-Z]*", CALL_DRIVER, CUDA_NO_MEMORY, PLAIN},
    {"hsa_*", CALL_DRIVER, HSA_NO_RESOURCES, PLAIN},
    {"cl[A-Z]*", CALL_DRIVER, CL_NO_HOST_MEMORY, PLAIN},
};

bool call_find(const char *name, call *found)
{
    const char *version = strstr(name, "_v2");
    g_autofree char *stem = g_strndup(name, version ? (size_t)(version - name) : strlen(name));
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (fnmatch(calls[i].name, stem, 0) == 0) {
            *found = calls[i];
            found->name = name;
            return true;
        }
    }
    return false;
}
