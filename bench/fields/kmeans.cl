// Machine learning: the nearest centre to each point.
__kernel void kmeans(__global const float *points, __global const float *centres,
                     __global int *label, int clusters, int features)
{
    int p = get_global_id(0), best = 0;
    float least = FLT_MAX;
    for (int c = 0; c < clusters; c++) {
        float distance = 0.0f;
        for (int f = 0; f < features; f++) {
            float d = points[p * features + f] - centres[c * features + f];
            distance += d * d;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    label[p] = best;
}
