/* The drivers that Kiln knows, best first. */
#ifndef KILN_LIB_DEVICE_DRIVERS_H
#define KILN_LIB_DEVICE_DRIVERS_H

#include "lib/driver.h"

typedef enum {
    KILN_DRIVER_CUDA,
    KILN_DRIVER_HSA,
    KILN_DRIVER_OPENCL,
    KILN_DRIVER_CPU,
    KILN_DRIVER_CHECK, /* only ever by name */
    KILN_DRIVER_COUNT,
} kiln_driver_id;

typedef struct {
    const char *name;
    kiln_family family;
    const kiln_driver *driver; /* NULL if it was not built */
    /* A cheap test for a driver that is slow to open and often finds only the CPU. May be NULL. */
    bool (*may_have_gpu)(void);
} kiln_driver_row;

extern const kiln_driver_row kiln_drivers[KILN_DRIVER_COUNT];

#endif
