#include "atomics.h"

#include <kiln.h>

#define UPDATE(T, cell)                                                                        \
    do {                                                                                       \
        T offer = OFFER(T, i);                                                                 \
        kiln_atomic_fetch_add(&(cell).sum, offer, KILN_ORDER_ACQ_REL, KILN_SCOPE_SYSTEM);      \
        kiln_atomic_sub(&(cell).difference, offer);                                            \
        kiln_atomic_min(&(cell).least, offer);                                                 \
        kiln_atomic_fetch_max(&(cell).greatest, offer, order, KILN_SCOPE_DEVICE);              \
        kiln_atomic_add(                                                                       \
            &(cell).handed_on,                                                                 \
            kiln_atomic_exchange(&(cell).last, offer, KILN_ORDER_RELEASE, KILN_SCOPE_DEVICE)); \
        T seen = 0;                                                                            \
        while (i % 8 == 0 &&                                                                   \
               !kiln_atomic_compare_exchange(&(cell).swapped_sum, &seen, seen + offer,         \
                                             KILN_ORDER_RELEASE, KILN_SCOPE_DEVICE))           \
            continue;                                                                          \
        if (i == 1) {                                                                          \
            kiln_atomic_store(&(cell).stored, offer, KILN_ORDER_SEQ_CST, KILN_SCOPE_SUBGROUP); \
            (cell).loaded =                                                                    \
                kiln_atomic_load(&(cell).stored, KILN_ORDER_ACQ_REL, KILN_SCOPE_GROUP);        \
        }                                                                                      \
    } while (0)

KILN_KERNEL void update_every_cell(every_cell *cells, int order)
{
    size_t i = kiln_global_id(0);
    UPDATE(int32_t, cells->i32);
    UPDATE(uint32_t, cells->u32);
    UPDATE(int64_t, cells->i64);
    UPDATE(uint64_t, cells->u64);
    UPDATE(float, cells->f32);
    UPDATE(double, cells->f64);
    kiln_atomic_and(&cells->cleared, ~(1U << i % 20));
    kiln_atomic_or(&cells->set, 1LL << i % 40);
    kiln_atomic_xor(&cells->toggled, i * i);

    KILN_LOCAL float greatest;
    if (kiln_local_id(0) == 0)
        greatest = 0;
    kiln_barrier();
    kiln_atomic_fetch_max(&greatest, i, KILN_ORDER_RELAXED, KILN_SCOPE_GROUP);
    kiln_atomic_fence(KILN_ORDER_RELAXED, KILN_SCOPE_GROUP);
    kiln_atomic_fence(KILN_ORDER_ACQ_REL, KILN_SCOPE_GROUP);
    kiln_barrier();
    if (kiln_local_id(0) == 0)
        kiln_atomic_add(&cells->sum_of_group_maxima, greatest);
}

KILN_KERNEL void use_stdatomic(standard_cells *cells)
{
    size_t i = kiln_global_id(0), group = kiln_group_id(0);
    cells->sum += (unsigned long long)i << 32;
    cells->real += 0.5;
    cells->bytes[i % 4]++;
    atomic_fetch_sub_explicit(&cells->halves[i % 2], 3, memory_order_relaxed);
    atomic_fetch_add(&cells->cursor, 1);
    if (!atomic_flag_test_and_set(&cells->flag))
        cells->winners++;

    if (kiln_local_id(0) != 0)
        return;
    cells->parts[group] = (int)(group * group);
    atomic_thread_fence(memory_order_release);
    int ticket = atomic_load_explicit(&cells->tickets, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&cells->tickets, &ticket, ticket + 1))
        continue;
    for (int part = 0; ticket == ATOMIC_GROUPS - 1 && part < ATOMIC_GROUPS; part++)
        cells->total_of_parts += cells->parts[part];
}
