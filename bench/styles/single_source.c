/* The kernels as single-source C, for kiln-cc. */
#include "bench/styles/style.h"

#define __kernel KILN_KERNEL /* NOLINT(bugprone-reserved-identifier) */
#define get_global_id kiln_global_id
#include "bench/styles/kernels.h"

#define LAUNCHER(name, ...)                                                            \
    style_launcher run_##name;                                                         \
    kiln_status run_##name(kiln_queue *queue, kiln_range global, const kiln_arg *args, \
                           size_t count)                                               \
    {                                                                                  \
        UNPACK_ARGUMENTS;                                                              \
        return kiln_parallel_for(queue, name(__VA_ARGS__), global);                    \
    }
EACH_KERNEL(LAUNCHER)
