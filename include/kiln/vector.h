/* Short vectors, laid out as OpenCL C's are, and alike under gcc and clang: host code and kernels
 * can share them in memory and as arguments. Both compilers give them braces, subscripts and
 * element-wise operators; clang, and so every kernel, also has .x, .zyx and .lo. */
#ifndef KILN_VECTOR_H
#define KILN_VECTOR_H

#include <stdint.h>

/* Three elements take the room of four. gcc computes with the fourth as well. */
#ifdef __clang__
#define KILN_VECTOR_(element, name, count, room) \
    typedef element kiln_##name##count __attribute__((ext_vector_type(count)))
#else
#define KILN_VECTOR_(element, name, count, room) \
    typedef element kiln_##name##count           \
        __attribute__((vector_size((room) * sizeof(element)), aligned((room) * sizeof(element))))
#endif

#define KILN_VECTORS_(element, name)   \
    KILN_VECTOR_(element, name, 2, 2); \
    KILN_VECTOR_(element, name, 3, 4); \
    KILN_VECTOR_(element, name, 4, 4); \
    KILN_VECTOR_(element, name, 8, 8); \
    KILN_VECTOR_(element, name, 16, 16)

/* kiln_char2 to kiln_double16. */
KILN_VECTORS_(int8_t, char);
KILN_VECTORS_(uint8_t, uchar);
KILN_VECTORS_(int16_t, short);
KILN_VECTORS_(uint16_t, ushort);
KILN_VECTORS_(int32_t, int);
KILN_VECTORS_(uint32_t, uint);
KILN_VECTORS_(int64_t, long);
KILN_VECTORS_(uint64_t, ulong);
KILN_VECTORS_(float, float);
KILN_VECTORS_(double, double);

#ifdef __FLT16_MAX__
__extension__ typedef _Float16 kiln_half;
KILN_VECTORS_(kiln_half, half);
#endif

#undef KILN_VECTORS_
#undef KILN_VECTOR_

#endif
