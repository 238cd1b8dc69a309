/* Defines the vector unit's opcodes, each by what it does in one lane. In the expression a, b, c
 * and d are the sources, and flag may be assigned where the opcode has a second result. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_LANES_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_LANES_H

#include "tests/doubles/hsa/gfx9/instruction.h"
#include "tests/doubles/hsa/gfx9/numbers.h"

#define LANE_BITS(T, i)    \
    (TYPE_##T == TYPE_none \
         ? 0               \
         : in->low[i][lane] | (TYPE_##T >= TYPE_u64 ? (uint64_t)in->high[i][lane] << 32 : 0))

#define LANE_OP(id, flagged, saturates, R, A, B, C, D, expression)                               \
    static void id(const lane_inputs *in, lane_outputs *restrict out)                            \
    {                                                                                            \
        for (size_t lane = 0, count = in->count & ~7U; lane < count; lane++) {                   \
            A a = A##_from(LANE_BITS(A, 0));                                                     \
            B b = B##_from(LANE_BITS(B, 1));                                                     \
            C c = C##_from(LANE_BITS(C, 2));                                                     \
            D d = D##_from(LANE_BITS(D, 3));                                                     \
            bit flag = 0;                                                                        \
            (void)a, (void)b, (void)c, (void)d;                                                  \
            uint64_t result = R##_bits((R)(expression));                                         \
            out->low[lane] = (uint32_t)result;                                                   \
            if (TYPE_##R >= TYPE_u64)                                                            \
                out->high[lane] = result >> 32;                                                  \
            if (flagged)                                                                         \
                out->flag[lane] = flag;                                                          \
        }                                                                                        \
    }                                                                                            \
    REGISTER_OPCODE(id, .result = TYPE_##R, .sources = {TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D}, \
                    .has_flag = (flagged), .can_saturate = (saturates), .on_lanes = (id))

#define OP1(id, R, A, expression) LANE_OP(id, false, false, R, A, none, none, none, expression)
#define OP2(id, R, A, B, expression) LANE_OP(id, false, false, R, A, B, none, none, expression)
#define OP3(id, R, A, B, C, expression) LANE_OP(id, false, false, R, A, B, C, none, expression)
#define FLAGGED(id, R, A, B, C, expression) LANE_OP(id, true, false, R, A, B, C, none, expression)

#endif
