/* The memory cache: each kernel's code for the devices and variants that it has been run with. */
#ifndef KILN_LIB_MODULE_PROGRAM_H
#define KILN_LIB_MODULE_PROGRAM_H

#include "lib/driver.h"
#include "lib/module/constants.h"

#include <pthread.h>
#include <stdatomic.h>

/* Lasts as long as its kernel. */
typedef struct kiln_cached_program {
    kiln_program program;
    kiln_device *device;
    kiln_bytes constants; /* that are compiled into it */
    kiln_binary binary;
    kiln_binary rehearsed;   /* in a rehearsal, what the real device would have been given */
    const kiln_entry *entry; /* on the device's own architecture */
    pthread_mutex_t load_lock;
    atomic_bool loaded;
    atomic_bool launched; /* kept only for the log */
    struct kiln_cached_program *next;
} kiln_cached_program;

/* kernel is a name, or NULL for them all. */
kiln_status kiln_compile(const kiln_module *module, const char *kernel, const char *arch,
                         kiln_variant variant, kiln_bytes constants, kiln_binary *binary);

/* Finds or compiles code that suits a launch, whose block was packed from args, or that suits every
 * launch if both are NULL. */
kiln_status kiln_program_get(kiln_kernel *kernel, kiln_device *device, const kiln_command *launch,
                             const kiln_arg *args, kiln_cached_program **program);

void kiln_program_log_launch(kiln_cached_program *program, const kiln_grid *grid);

/* Does nothing if it is loaded. May wait for the device. */
kiln_status kiln_program_load(kiln_cached_program *program);

void kiln_programs_destroy(kiln_kernel *kernel);

#endif
