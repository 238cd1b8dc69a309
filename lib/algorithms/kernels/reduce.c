#define TEMPLATE "lib/algorithms/kernels/reduce.h"
#include "lib/algorithms/kernels/each_type.h"
