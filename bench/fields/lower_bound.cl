// Searching: where each key belongs in a sorted table.
__kernel void lower_bound(__global const int *table, __global const int *keys,
                          __global int *places, int size)
{
    int key = keys[get_global_id(0)], low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
