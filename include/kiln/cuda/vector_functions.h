/* make_float4 and its kin. */
#pragma once

#include "vector_types.h"

#define __KILN_VECTOR_MAKERS(name, T)                                \
    __KILN_BOTH constexpr name##1 make_##name##1(T x)                \
    {                                                                \
        return {x};                                                  \
    }                                                                \
    __KILN_BOTH constexpr name##2 make_##name##2(T x, T y)           \
    {                                                                \
        return {x, y};                                               \
    }                                                                \
    __KILN_BOTH constexpr name##3 make_##name##3(T x, T y, T z)      \
    {                                                                \
        return {x, y, z};                                            \
    }                                                                \
    __KILN_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) \
    {                                                                \
        return {x, y, z, w};                                         \
    }
__KILN_EACH_VECTOR(__KILN_VECTOR_MAKERS)
