// Sequences: the Levenshtein distance from each word of 32 letters to one query.
#define LETTERS 32

__kernel void edit_distance(__global const uchar *words, __global const uchar *query,
                            __global int *distance, int query_length)
{
    size_t w = get_global_id(0);
    int row[LETTERS + 1];
    for (int j = 0; j <= LETTERS; j++)
        row[j] = j;
    for (int i = 1; i <= query_length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= LETTERS; j++) {
            int swap = diagonal + (words[w * LETTERS + j - 1] != query[i - 1]);
            diagonal = row[j];
            row[j] = min(swap, min(row[j], row[j - 1]) + 1);
        }
    }
    distance[w] = row[LETTERS];
}
