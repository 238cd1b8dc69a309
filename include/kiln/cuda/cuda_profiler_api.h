/* For host code: see cuda_runtime_api.h. */
#pragma once

#include "driver_types.h"

cudaError_t cudaProfilerStart(), cudaProfilerStop();
