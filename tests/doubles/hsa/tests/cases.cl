/* Each case is a kernel twice over: with inputs that differ from lane to lane, for the vector unit,
 * and with inputs that depend only on the group, for the scalar unit. */
#include "tests/doubles/hsa/tests/cases.h"

#define KERNEL(name, T, R, index, expression)                                        \
    kernel void name(global R *restrict out, global const T *restrict in, u32 count) \
    {                                                                                \
        u32 i = index;                                                               \
        T a = in[i], b = in[count + i], c = in[2 * count + i];                       \
        out[i] = (R)(expression);                                                    \
    }
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ITEM (GROUP * 64 + __builtin_amdgcn_workitem_id_x())

#define BOTH(name, T, R, expression)     \
    KERNEL(name, T, R, ITEM, expression) \
    KERNEL(uniform_##name, T, R, GROUP, expression)
CASES(BOTH)

typedef u16 u16_pair __attribute__((ext_vector_type(2)));
typedef i16 i16_pair __attribute__((ext_vector_type(2)));
typedef f16 f16_pair __attribute__((ext_vector_type(2)));
#define PACKED(name, T, R, expression) KERNEL(name, T##_pair, R##_pair, ITEM, expression)
PACKED_CASES(PACKED)
