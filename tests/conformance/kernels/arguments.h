/* Each list fills the registers of one call, since the C ABI splits and merges only what it passes
 * in registers. No type has padding, so values compare as bytes. */
#ifndef KILN_TESTS_CONFORMANCE_KERNELS_ARGUMENTS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_ARGUMENTS_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define BYTES(n) typedef struct { unsigned char byte[n]; } bytes##n
BYTES(1); BYTES(2); BYTES(3); BYTES(4); BYTES(5); BYTES(6); BYTES(7); BYTES(8); BYTES(9);
BYTES(10); BYTES(11); BYTES(12); BYTES(13); BYTES(14); BYTES(15); BYTES(16); BYTES(17); BYTES(601);

typedef struct { float x; } floats1;
typedef struct { float x, y; } floats2;
typedef struct { float x, y, z; } floats3;
typedef struct { float x[4]; } floats4;
typedef struct { double x, y; } doubles2;
typedef struct { float x; int32_t n; } float_int;
typedef struct { double x; int16_t n[4]; } double_shorts;
typedef struct { int32_t m, n; float x; } ints_float;
typedef struct { uint32_t low : 3, high : 29; } bit_fields;
typedef struct { _Float16 x[3]; } halves3;
typedef struct __attribute__((packed)) { char c; int64_t n; } packed;
typedef struct __attribute__((aligned(64))) { int32_t n[16]; } over_aligned;
typedef struct { floats3 corners[3]; bytes4 colour; } nested;
typedef union { double x; uint64_t bits; } double_or_bits;
typedef union { float x[3]; bytes12 bytes; } floats_or_bytes;
typedef float vector4 __attribute__((vector_size(16)));
typedef int16_t short_vector4 __attribute__((vector_size(8)));

#define BYTES_1_TO_6(X) \
    X(bytes1, b1) X(bytes2, b2) X(bytes3, b3) X(bytes4, b4) X(bytes5, b5) X(bytes6, b6) \
    X(floats1, f1) X(floats2, f2) X(floats3, f3) X(floats4, f4) X(doubles2, d2)
#define BYTES_7_TO_10(X) \
    X(bytes7, b7) X(bytes8, b8) X(bytes9, b9) X(bytes10, b10) \
    X(vector4, v4) X(short_vector4, s4) X(float _Complex, fc) X(double _Complex, dc)
#define BYTES_11_TO_13(X) \
    X(bytes11, b11) X(bytes12, b12) X(bytes13, b13) X(packed, tight) X(nested, triangle)
#define BYTES_14_AND_UP(X) \
    X(bytes14, b14) X(bytes15, b15) X(bytes16, b16) X(bytes17, b17) X(over_aligned, line) \
    X(bytes601, b601)
#define SCALARS(X) \
    X(bool, flag) X(int8_t, i8) X(uint16_t, u16) X(float, f32) X(int32_t, i32) X(double, f64) \
    X(uint64_t, u64) X(bit_fields, bits) X(uint8_t, on_stack)
#define MIXED(X) \
    X(float_int, fi) X(double_shorts, ds) X(ints_float, iif) X(double_or_bits, db) \
    X(floats_or_bytes, fb)
#define UNUSUAL(X) \
    X(_Float16, f16) X(halves3, h3) X(__int128, i128) X(char, between) X(unsigned __int128, u128) \
    X(__int128, i128_on_stack)

#define PASSING_KERNELS(X) \
    X(pass_bytes_1_to_6, BYTES_1_TO_6) X(pass_bytes_7_to_10, BYTES_7_TO_10) \
    X(pass_bytes_11_to_13, BYTES_11_TO_13) X(pass_bytes_14_and_up, BYTES_14_AND_UP) \
    X(pass_scalars, SCALARS) X(pass_mixed, MIXED) X(pass_unusual, UNUSUAL)
/* clang-format on */

#define AS_FIELD(type, name) type name;
#define AS_FIELDS(kernel, LIST) LIST(AS_FIELD)
typedef struct {
    PASSING_KERNELS(AS_FIELDS)
} every_type;

/* Each stores its parameters in the fields of the same names. */
#define AS_PARAMETER(type, name) type name,
#define AS_PROTOTYPE(kernel, LIST) void kernel(LIST(AS_PARAMETER) every_type *received);
PASSING_KERNELS(AS_PROTOTYPE)

typedef struct {
    const int32_t *values;
    int32_t stride;
} strided;

typedef struct {
    int32_t weights[5];
    int32_t *sums;
} filter;

/* Changes its own copy of the filter. */
void weigh(strided in, filter by);

#endif
