/* Reductions over a tile or a coalesced group. Every member gets the result. */
#pragma once
#pragma clang system_header

#include "scan.h"

namespace cooperative_groups
{

template <class Group, class T, class Operation>
__KILN_DEVICE T reduce(const Group &group, T value, Operation combine)
{
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups
