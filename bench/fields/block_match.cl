// Video: the least sum of absolute differences between a block and its shifts in the next frame.
__kernel void block_match(__global const uchar *frame, __global const uchar *next,
                          __global int *least, int width, int side, int shifts)
{
    int x = get_global_id(0) * side, y = get_global_id(1) * side, best = INT_MAX;
    for (int d = 0; d < shifts; d++) {
        int sum = 0;
        for (int j = 0; j < side; j++)
            for (int i = 0; i < side; i++)
                sum += abs(frame[(y + j) * width + x + i] - next[(y + j + d) * width + x + i + d]);
        best = min(best, sum);
    }
    least[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}
