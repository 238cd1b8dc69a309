/* Scans over a tile or a coalesced group, and the operations that they and reduce take. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups
{

#define __KILN_OPERATION(name, ...)                              \
    template <class T> struct name {                             \
        __KILN_METHOD(T operator()(T a, T b) const, __VA_ARGS__) \
    };
__KILN_OPERATION(plus, a + b)
__KILN_OPERATION(less, b < a ? b : a)
__KILN_OPERATION(greater, a < b ? b : a)
__KILN_OPERATION(bit_and, a &b)
__KILN_OPERATION(bit_or, a | b)
__KILN_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Operation = plus<T>>
__KILN_DEVICE T inclusive_scan(const Group &group, T value, Operation combine = {})
{
    for (unsigned step = 1; step < group.size(); step *= 2) {
        T earlier = group.shfl_up(value, step);
        if (group.thread_rank() >= step)
            value = combine(earlier, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
__KILN_DEVICE T exclusive_scan(const Group &group, T value, Operation combine = {})
{
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : T{};
}

} // namespace cooperative_groups
