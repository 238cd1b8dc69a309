// Particles: softened Lennard-Jones forces from a neighbour list, with a cut-off.
__kernel void lennard_jones(__global const float4 *position, __global const int *neighbour,
                            __global float4 *force, int atoms, int neighbours, float cutoff2)
{
    int i = get_global_id(0);
    float4 self = position[i], sum = 0.0f;
    for (int k = 0; k < neighbours; k++) {
        float4 d = self - position[neighbour[i * neighbours + k]];
        d.w = 0.0f;
        float r2 = dot(d, d) + 0.5f;
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            sum += d * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
        }
    }
    force[i] = sum;
}
