/* Work-item functions (6.12.1) and barriers (6.12.8). */
/* clang-format off */
#define QUERY(name, builtin) \
    ulong builtin(uint dim); \
    BUILTIN ulong name(uint dim) { return builtin(dim); }

QUERY(get_global_id, kiln_global_id)
QUERY(get_global_size, kiln_global_size)
QUERY(get_local_id, kiln_local_id)
QUERY(get_local_size, kiln_local_size)
QUERY(get_enqueued_local_size, kiln_local_size)
QUERY(get_group_id, kiln_group_id)
QUERY(get_num_groups, kiln_group_count)

void kiln_barrier(void);

BUILTIN void barrier(uint flags) { kiln_barrier(); }
BUILTIN void work_group_barrier(uint flags) { kiln_barrier(); }
BUILTIN ulong get_global_offset(uint dim) { return 0; }
/* clang-format on */

uint flat_dimensions(void) __asm__("kiln.flat_dimensions");

BUILTIN uint get_work_dim(void)
{
    return max(flat_dimensions(), get_global_size(2) > 1 ? 3U : get_global_size(1) > 1 ? 2U : 1U);
}

BUILTIN ulong get_global_linear_id(void)
{
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
           get_global_id(0);
}

BUILTIN ulong get_local_linear_id(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0);
}
