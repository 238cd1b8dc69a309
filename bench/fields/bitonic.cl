// Sorting: each group sorts its own keys in local memory.
__kernel void bitonic(__global const int *in, __global int *out, __local int *keys)
{
    uint self = get_local_id(0), size = get_local_size(0);
    keys[self] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= size; run *= 2)
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            uint partner = self ^ gap;
            if (partner > self) {
                int mine = keys[self], theirs = keys[partner];
                if ((mine > theirs) == ((self & run) == 0)) {
                    keys[self] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[self];
}
