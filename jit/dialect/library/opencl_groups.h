/* Sub-group queries, votes and barriers (cl_khr_subgroups, cl_khr_subgroup_ballot and
 * cl_khr_subgroup_non_uniform_vote). jit/dialect/opencl/groups.c has what takes any type. */
typedef uint lane_set __attribute__((ext_vector_type(4)));
typedef enum memory_scope { memory_scope_work_item } memory_scope;

uint kiln_subgroup_size(void), kiln_subgroup_items(void), kiln_subgroup_count(void);
uint kiln_subgroup_id(void), kiln_subgroup_lane(void);
ulong kiln_subgroup_ballot(bool vote);
bool kiln_group_any(bool vote);
void kiln_subgroup_barrier(void);

/* clang-format off */
static lane_set to_set(ulong bits) { return (lane_set){(uint)bits, (uint)(bits >> 32), 0, 0}; }
static ulong first_lanes(uint count) { return count < 64 ? (1UL << count) - 1 : ~0UL; }
static ulong present(void) { return first_lanes(kiln_subgroup_items()); }
static ulong bits_of(lane_set set) { return (ulong)set.y << 32 | set.x; }
static ulong below(void) { return first_lanes(kiln_subgroup_lane()); }
static ulong up_to(void) { return first_lanes(kiln_subgroup_lane() + 1); }

BUILTIN uint get_sub_group_size(void) { return kiln_subgroup_items(); }
BUILTIN uint get_max_sub_group_size(void) { return kiln_subgroup_size(); }
BUILTIN uint get_num_sub_groups(void) { return kiln_subgroup_count(); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return kiln_subgroup_count(); }
BUILTIN uint get_sub_group_id(void) { return kiln_subgroup_id(); }
BUILTIN uint get_sub_group_local_id(void) { return kiln_subgroup_lane(); }

BUILTIN void work_group_barrier(uint flags, memory_scope scope) { kiln_barrier(); }
BUILTIN void sub_group_barrier(uint flags) { kiln_subgroup_barrier(); }
BUILTIN void sub_group_barrier(uint flags, memory_scope scope) { kiln_subgroup_barrier(); }

BUILTIN int sub_group_any(int vote) { return kiln_subgroup_ballot(vote) != 0; }
BUILTIN int sub_group_all(int vote) { return kiln_subgroup_ballot(!vote) == 0; }
BUILTIN int sub_group_non_uniform_any(int vote) { return sub_group_any(vote); }
BUILTIN int sub_group_non_uniform_all(int vote) { return sub_group_all(vote); }
BUILTIN int sub_group_elect(void) { return !(kiln_subgroup_ballot(true) & below()); }
BUILTIN int work_group_any(int vote) { return kiln_group_any(vote); }
BUILTIN int work_group_all(int vote) { return !kiln_group_any(!vote); }

BUILTIN lane_set sub_group_ballot(int vote) { return to_set(kiln_subgroup_ballot(vote)); }
BUILTIN int sub_group_ballot_bit_extract(lane_set set, uint i) { return bits_of(set) >> i & 1; }
BUILTIN int sub_group_inverse_ballot(lane_set set) { return bits_of(set) >> kiln_subgroup_lane() & 1; }
BUILTIN uint sub_group_ballot_bit_count(lane_set set) { return __builtin_popcountl(bits_of(set) & present()); }
BUILTIN uint sub_group_ballot_inclusive_scan(lane_set set) { return __builtin_popcountl(bits_of(set) & up_to()); }
BUILTIN uint sub_group_ballot_exclusive_scan(lane_set set) { return __builtin_popcountl(bits_of(set) & below()); }
BUILTIN uint sub_group_ballot_find_lsb(lane_set set) { return __builtin_ctzg(bits_of(set) & present(), -1); }
BUILTIN uint sub_group_ballot_find_msb(lane_set set) { return 63 - __builtin_clzg(bits_of(set) & present(), 64); }

BUILTIN lane_set get_sub_group_eq_mask(void) { return to_set(up_to() & ~below()); }
BUILTIN lane_set get_sub_group_ge_mask(void) { return to_set(present() & ~below()); }
BUILTIN lane_set get_sub_group_gt_mask(void) { return to_set(present() & ~up_to()); }
BUILTIN lane_set get_sub_group_le_mask(void) { return to_set(up_to()); }
BUILTIN lane_set get_sub_group_lt_mask(void) { return to_set(below()); }
/* clang-format on */
