/* What jit/dialect/opencl/memory.c calls. */

float from_half(ushort bits) __asm__("kiln.from_half");
float from_half(ushort bits)
{
    int size = bits & 0x7fff;
    int normal = (size << 13) + (size >= 0x7c00 ? 224 << 23 : 112 << 23);
    float value = size < 0x400 ? size * 0x1p-24f : __builtin_bit_cast(float, normal);
    return bits & 0x8000 ? -value : value;
}

/* Copies count vectors of the given lanes, shared among the group. Strides are in vectors. */
#define GROUP_COPY(T, bytes)                                                                      \
    void group_copy##bytes(T *, ulong, const T *, ulong, ulong,                                   \
                           ulong) __asm__("kiln.group_copy" #bytes);                              \
    void group_copy##bytes(T *to, ulong to_stride, const T *from, ulong from_stride, ulong count, \
                           ulong lanes)                                                           \
    {                                                                                             \
        ulong items = get_local_size(0) * get_local_size(1) * get_local_size(2);                  \
        for (ulong i = get_local_linear_id(); i < count * lanes; i += items)                      \
            to[i / lanes * to_stride * lanes + i % lanes] =                                       \
                from[i / lanes * from_stride * lanes + i % lanes];                                \
    }

GROUP_COPY(uchar, 1)
GROUP_COPY(ushort, 2)
GROUP_COPY(uint, 4)
GROUP_COPY(ulong, 8)
