/* Copies that a group shares. Each thread has done its part when the call returns. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups
{

template <class Group>
__KILN_DEVICE void memcpy_async(const Group &group, void *to, const void *from, size_t bytes)
{
    for (size_t i = group.thread_rank(); i < bytes; i += group.size())
        ((char *)to)[i] = ((const char *)from)[i];
}

template <class Group, class T>
__KILN_DEVICE void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count)
{
    for (size_t i = group.thread_rank(); i < min(room, count); i += group.size())
        to[i] = from[i];
}

template <class Group> __KILN_METHOD(void wait(const Group &group), group.sync());
template <unsigned Stages, class Group>
__KILN_METHOD(void wait_prior(const Group &group), group.sync());

} // namespace cooperative_groups
