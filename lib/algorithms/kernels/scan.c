#define TEMPLATE "lib/algorithms/kernels/scan.h"
#include "lib/algorithms/kernels/each_type.h"
