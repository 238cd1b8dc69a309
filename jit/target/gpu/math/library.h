/* The GPU math library is OpenCL C, in which sin(x) and its kin name libclc's functions. */
#ifndef KILN_JIT_TARGET_GPU_MATH_LIBRARY_H
#define KILN_JIT_TARGET_GPU_MATH_LIBRARY_H

#define EXPORT(type, name, symbol, ...)             \
    type name(__VA_ARGS__) __asm__("kiln." symbol); \
    type name(__VA_ARGS__)
#define FLOAT(name, ...) EXPORT(float, math_##name##f, "math." #name "f", __VA_ARGS__)
#define DOUBLE(name, ...) EXPORT(double, math_##name, "math." #name, __VA_ARGS__)
/* Used in place of FLOAT's where the source allows approximation. */
#define FAST(name, ...) EXPORT(float, fast_##name##f, "fast." #name "f", __VA_ARGS__)

/* One instruction each, which may flush subnormals to zero. exp2 and rsqrt are within 2 ULP. */
#define HARDWARE(name) \
    __attribute__((const)) float hardware_##name(float x) __asm__("kiln.hardware." #name)
HARDWARE(exp2);
HARDWARE(log2);
HARDWARE(rsqrt);
HARDWARE(sin);
HARDWARE(cos);

#endif
