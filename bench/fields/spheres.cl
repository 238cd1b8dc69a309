// Ray tracing: the nearest sphere under each pixel, lit from one side and with hard shadows.
typedef struct {
    float x, y, z, size;
} Sphere;

static float hit(__global const Sphere *s, float3 origin, float3 direction)
{
    float3 to = (float3)(s->x, s->y, s->z) - origin;
    float radius = 0.03f + 0.05f * s->size, along = dot(to, direction);
    float inside = radius * radius - dot(to, to) + along * along;
    return inside > 0.0f ? along - sqrt(inside) : -1.0f;
}

__kernel void spheres(__global const Sphere *scene, __global float *image, int count, int side)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float3 eye = (float3)(0.5f, 0.5f, -1.5f), light = (float3)(0.48f, 0.6f, -0.64f);
    float3 direction = normalize((float3)((float)x / side, (float)y / side, 0.3f) - eye);
    float nearest = 1e9f, shade = 0.1f;
    int which = -1;
    for (int i = 0; i < count; i++) {
        float t = hit(&scene[i], eye, direction);
        if (t > 0.0f && t < nearest) {
            nearest = t;
            which = i;
        }
    }
    if (which >= 0) {
        float3 point = eye + nearest * direction;
        float3 normal = normalize(point - (float3)(scene[which].x, scene[which].y, scene[which].z));
        shade = 0.2f + fmax(dot(normal, light), 0.0f);
        for (int i = 0; i < count; i++)
            if (i != which && hit(&scene[i], point, light) > 0.0f) {
                shade = 0.2f;
                break;
            }
    }
    image[y * side + x] = shade;
}
