/* What the work-items of a group, or of a sub-group, do together. Like those of kernel.h, these
 * functions come from Kiln's compiler. docs/kernels.md has the rules. */
#ifndef KILN_GROUP_H
#define KILN_GROUP_H

#include <kiln/types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A sub-group is kiln_subgroup_size() items with consecutive linear local ids, dimension 0 varying
 * fastest. Only a group's last one may have fewer. */
unsigned kiln_subgroup_id(void);
unsigned kiln_subgroup_count(void);
unsigned kiln_subgroup_lane(void);  /* the item's place in its sub-group */
unsigned kiln_subgroup_items(void); /* how many this sub-group has */

/* ---- Among a sub-group's active lanes: those that make the call together. */

/* Bit i is lane i's vote, or 0 if that lane is not active. */
KILN_CONVERGENT uint64_t kiln_subgroup_ballot(bool vote);
KILN_CONVERGENT bool kiln_subgroup_any(bool vote);
KILN_CONVERGENT bool kiln_subgroup_all(bool vote);
/* Orders their local and global accesses, which no other operation here does. */
KILN_CONVERGENT void kiln_subgroup_barrier(void);

/* ---- Among a whole group. All its items make the call, or none. */

KILN_CONVERGENT bool kiln_group_any(bool vote);
KILN_CONVERGENT bool kiln_group_all(bool vote);

/* The functions behind the macros below, such as kiln_group_reduce_f32. */
#define KILN_DECLARE_COLLECTIVES(T, t)                                       \
    KILN_CONVERGENT T kiln_subgroup_shuffle_##t(T value, unsigned lane);     \
    KILN_CONVERGENT T kiln_subgroup_shuffle_up_##t(T value, unsigned by);    \
    KILN_CONVERGENT T kiln_subgroup_shuffle_down_##t(T value, unsigned by);  \
    KILN_CONVERGENT T kiln_subgroup_shuffle_xor_##t(T value, unsigned bits); \
    KILN_CONVERGENT T kiln_subgroup_broadcast_##t(T value, unsigned lane);   \
    KILN_CONVERGENT T kiln_subgroup_reduce_##t(T value, kiln_op op);         \
    KILN_CONVERGENT T kiln_subgroup_scan_inclusive_##t(T value, kiln_op op); \
    KILN_CONVERGENT T kiln_subgroup_scan_exclusive_##t(T value, kiln_op op); \
    KILN_CONVERGENT T kiln_group_broadcast_##t(T value, unsigned item);      \
    KILN_CONVERGENT T kiln_group_reduce_##t(T value, kiln_op op);            \
    KILN_CONVERGENT T kiln_group_scan_inclusive_##t(T value, kiln_op op);    \
    KILN_CONVERGENT T kiln_group_scan_exclusive_##t(T value, kiln_op op);
KILN_EACH_NUMBER(KILN_DECLARE_COLLECTIVES)

#ifdef __cplusplus
}
#else

#define KILN_COLLECTIVE(name, value, how) KILN_FOR_NUMBER(+(value), name)(value, how)

/* The value of that lane, modulo the sub-group size. One from an inactive lane is unspecified. */
#define kiln_subgroup_shuffle(value, lane) KILN_COLLECTIVE(kiln_subgroup_shuffle, value, lane)
/* The same, where all name one lane. */
#define kiln_subgroup_broadcast(value, lane) KILN_COLLECTIVE(kiln_subgroup_broadcast, value, lane)
/* That of lane - by, lane + by or lane ^ bits; the item's own if the sub-group has no such lane. */
#define kiln_subgroup_shuffle_up(value, by) KILN_COLLECTIVE(kiln_subgroup_shuffle_up, value, by)
#define kiln_subgroup_shuffle_down(value, by) KILN_COLLECTIVE(kiln_subgroup_shuffle_down, value, by)
#define kiln_subgroup_shuffle_xor(value, bits) \
    KILN_COLLECTIVE(kiln_subgroup_shuffle_xor, value, bits)
/* That of the item with this linear local id, which all must agree on. */
#define kiln_group_broadcast(value, item) KILN_COLLECTIVE(kiln_group_broadcast, value, item)

/* Combine all the values, those up to the item's own, or those before it: the first item then gets
 * the operation's identity. */
#define kiln_subgroup_reduce(value, op) KILN_COLLECTIVE(kiln_subgroup_reduce, value, op)
#define kiln_subgroup_scan_inclusive(value, op) \
    KILN_COLLECTIVE(kiln_subgroup_scan_inclusive, value, op)
#define kiln_subgroup_scan_exclusive(value, op) \
    KILN_COLLECTIVE(kiln_subgroup_scan_exclusive, value, op)
#define kiln_group_reduce(value, op) KILN_COLLECTIVE(kiln_group_reduce, value, op)
#define kiln_group_scan_inclusive(value, op) KILN_COLLECTIVE(kiln_group_scan_inclusive, value, op)
#define kiln_group_scan_exclusive(value, op) KILN_COLLECTIVE(kiln_group_scan_exclusive, value, op)

#endif

#endif
