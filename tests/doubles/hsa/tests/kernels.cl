/* Kernels for the double's own tests. They use no library, and all take the same arguments. */
typedef unsigned uint;
typedef unsigned long ulong;
typedef uint uint16 __attribute__((ext_vector_type(16)));

#define KERNEL(name) kernel void name(global uint *out, global const uint *in, uint n)
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ID (GROUP * 256 + LOCAL_ID)
#define APART __attribute__((noinline))

static void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL(add)
{
    out[ID] = in[ID] + n;
}

KERNEL(positions)
{
    uint x = GROUP * 5 + LOCAL_ID;
    uint y = __builtin_amdgcn_workgroup_id_y() * 7 + __builtin_amdgcn_workitem_id_y();
    uint z = __builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workitem_id_z();
    uint row = z * __builtin_amdgcn_grid_size_y() + y;
    out[row * __builtin_amdgcn_grid_size_x() + x] = x | y << 8 | z << 16;
}

KERNEL(hidden_group_count)
{
    *out = *(constant uint *)__builtin_amdgcn_implicitarg_ptr();
}

/* With n == 0 the barrier is left out. */
KERNEL(reverse)
{
    local uint tile[256];
    tile[LOCAL_ID] = in[ID];
    if (n)
        barrier();
    out[ID] = tile[255 - LOCAL_ID];
}

KERNEL(read_lds)
{
    volatile local uint tile[64];
    *out = tile[n];
}

KERNEL(read_private)
{
    volatile uint own[64];
    *out = own[n];
}

KERNEL(read_register)
{
    uint value;
    __asm__ volatile("v_mov_b32 %0, v9" : "=v"(value) : : "v9");
    *out = value;
}

static APART void add_through(generic uint *place, uint value)
{
    *place += value;
}

KERNEL(apertures)
{
    local uint tile[256];
    uint own[8] = {0};
    tile[LOCAL_ID] = 1;
    out[ID] = 2;
    add_through(&own[in[ID] % 8], in[ID]);
    add_through(&tile[LOCAL_ID], own[in[ID] % 8]);
    add_through(&out[ID], tile[LOCAL_ID]);
}

static APART uint fibonacci(uint n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recurse)
{
    out[ID] = fibonacci(in[ID] % n);
}

#pragma GCC visibility push(protected)
constant uint primes[] = {2, 3, 5, 7};
global uint counter = 40;
global uint *volatile counter_address = &counter;
#pragma GCC visibility pop

KERNEL(variables)
{
    *counter_address += primes[n];
}

KERNEL(indexed_registers)
{
    uint16 values = ((global const uint16 *)in)[LOCAL_ID % 4];
    values[n] = 7;
    out[ID] = values[in[ID] % 16];
}

KERNEL(atomics)
{
    local uint sum;
    if (LOCAL_ID == 0)
        sum = 0;
    barrier();
    __sync_fetch_and_add(&sum, in[ID]);
    __sync_fetch_and_umax(&out[1], in[ID]);
    __sync_fetch_and_xor(&out[2], in[ID]);
    __sync_fetch_and_add((global ulong *)&out[4], in[ID]);
    for (uint old = 0, seen; (seen = __sync_val_compare_and_swap(&out[3], old, old + 3)) != old;)
        old = seen;
    barrier();
    if (LOCAL_ID == 0)
        __sync_fetch_and_add(&out[0], sum);
}

KERNEL(spin)
{
    while (*(global const volatile uint *)in != n)
        ;
    *out = n;
}

KERNEL(trap)
{
    __builtin_trap();
}

#ifdef __gfx908__
KERNEL(skip_wait)
{
    uint value;
    __asm__ volatile("global_load_dword %0, %1, off\nv_add_u32 %0, 1, %0" : "=&v"(value) : "v"(in));
    *out = value;
}

KERNEL(native_float_add)
{
    __asm__ volatile("global_atomic_add_f32 %0, %1, off" : : "v"(out), "v"(1.5f) : "memory");
}

KERNEL(between_lanes)
{
    uint own = in[ID];
    ulong odd = __builtin_amdgcn_ballot_w64(own & 1);
    out[4 * ID] = __builtin_amdgcn_ds_bpermute(4 * (LOCAL_ID + n), own);
    out[4 * ID + 1] = __builtin_amdgcn_update_dpp(9U, own, 0x111 /* row_shr:1 */, 15, 15, false);
    out[4 * ID + 2] = __builtin_amdgcn_readlane(own, n);
    out[4 * ID + 3] = __builtin_amdgcn_mbcnt_hi(odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0));
}
#endif

#ifdef WITH_MATRIX_INSTRUCTION
KERNEL(matrix)
{
    __asm__ volatile("v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]");
}
#endif

#ifdef WITH_UNDEFINED_VARIABLE
extern global uint missing __attribute__((visibility("default")));

KERNEL(undefined)
{
    *out = missing;
}
#endif
