/* The part of cuda.c for warps. A warp is a sub-group of 32 lanes, or half of one of 64. The lanes
 * that a mask names are among the active ones, so the mask only picks out their votes. */

/* Tells warps.c which of CUDA's functions to name if a device has no such sub-groups. */
void needs_warp(const char *function) __asm__("kiln.cuda.needs_warp");

static unsigned first_lane(void)
{
    return kiln_subgroup_size() > WARP ? kiln_subgroup_lane() & WARP : 0;
}

static uint32_t ballot(const char *function, uint32_t mask, bool vote)
{
    needs_warp(function);
    return kiln_subgroup_ballot(vote) >> first_lane() & mask;
}

static uint32_t fetch(uint32_t value, unsigned lane)
{
    return kiln_subgroup_shuffle_u32(value, first_lane() | lane);
}

DEFINE(void, "nvvm.bar.warp.sync", __attribute__((unused)) uint32_t mask)
{
    needs_warp("__syncwarp");
    kiln_subgroup_barrier();
}

/* ---- Votes */

GIVES(uint32_t, "nvvm.activemask", (void), ballot("__activemask", ~0U, true))

#define VOTE(result, name, ...)                                                       \
    GIVES(result, "nvvm.vote." name ".sync", (uint32_t mask, bool vote), __VA_ARGS__) \
    DEFINE(result, "nvvm.vote." name, bool vote)                                      \
    {                                                                                 \
        uint32_t mask = ~0U;                                                          \
        return __VA_ARGS__;                                                           \
    }
VOTE(uint32_t, "ballot", ballot("__ballot_sync", mask, vote))
VOTE(bool, "any", ballot("__any_sync", mask, vote) != 0)
VOTE(bool, "all", ballot("__all_sync", mask, !vote) == 0)
VOTE(bool, "uni",
     (ballot("__uni_sync", mask, vote) == 0) | (ballot("__uni_sync", mask, !vote) == 0))

/* ---- Shuffles */

typedef enum { FROM_LANE, FROM_BELOW, FROM_ABOVE, FROM_PARTNER } direction;

/* As PTX's shfl defines it: control holds the bits that a lane's segment fixes, and its bound. */
static unsigned source(direction from, uint32_t how, uint32_t control)
{
    int lane = (int)(kiln_subgroup_lane() % WARP), by = (int)(how % WARP);
    int segment = (int)((control >> 8) % WARP), start = lane & segment;
    int bound = start | ((int)(control % WARP) & ~segment);
    if (from == FROM_BELOW)
        return lane - by >= bound ? lane - by : lane;
    if (from == FROM_LANE && control % WARP == WARP - 1)
        return start | (by & ~segment);
    int other = from == FROM_ABOVE     ? lane + by
                : from == FROM_PARTNER ? lane ^ by
                                       : start | (by & ~segment);
    return other <= bound ? other : lane;
}

#define SHUFFLE(T, symbol, function, from, ...)                                         \
    DEFINE(T, symbol, __VA_ARGS__ T value, uint32_t how, uint32_t control)              \
    {                                                                                   \
        needs_warp(function);                                                           \
        return __builtin_bit_cast(                                                      \
            T, fetch(__builtin_bit_cast(uint32_t, value), source(from, how, control))); \
    }
#define SHUFFLES(mode, function, from)                                                 \
    SHUFFLE(uint32_t, "nvvm.shfl." mode ".i32", function, from, )                      \
    SHUFFLE(float, "nvvm.shfl." mode ".f32", function, from, )                         \
    SHUFFLE(uint32_t, "nvvm.shfl.sync." mode ".i32", function "_sync", from, NUMBER, ) \
    SHUFFLE(float, "nvvm.shfl.sync." mode ".f32", function "_sync", from, NUMBER, )
SHUFFLES("idx", "__shfl", FROM_LANE)
SHUFFLES("up", "__shfl_up", FROM_BELOW)
SHUFFLES("down", "__shfl_down", FROM_ABOVE)
SHUFFLES("bfly", "__shfl_xor", FROM_PARTNER)

/* ---- Matches and reductions */

/* Each round settles the lanes that agree with the first of those that are left. */
#define MATCH(bits)                                                                                \
    DEFINE(uint32_t, "nvvm.match.any.sync.i" #bits, uint32_t mask, uint##bits##_t value)           \
    {                                                                                              \
        static const char function[] = "__match_any_sync";                                         \
        uint32_t peers = 0;                                                                        \
        for (uint32_t left = ballot(function, ~0U, true), alike; left; left &= ~alike) {           \
            bool same =                                                                            \
                kiln_subgroup_shuffle_u##bits(value, first_lane() | __builtin_ctz(left)) == value; \
            alike = ballot(function, ~0U, same);                                                   \
            peers = same ? alike : peers;                                                          \
        }                                                                                          \
        return peers & mask;                                                                       \
    }
MATCH(32)
MATCH(64)

/* A whole warp needs five steps. Any other set of lanes takes its members in turn. */
#define REDUCTION(T, name, function, identity, combine)                                     \
    DEFINE(T, "nvvm.redux.sync." name, T value, uint32_t mask)                              \
    {                                                                                       \
        uint32_t members = ballot("__reduce_" function "_sync", mask, true);                \
        if (members == ~0U) {                                                               \
            for (unsigned bit = WARP / 2; bit > 0; bit /= 2)                                \
                value = combine(value, (T)fetch(value, kiln_subgroup_lane() % WARP ^ bit)); \
            return value;                                                                   \
        }                                                                                   \
        T result = identity;                                                                \
        for (; members; members &= members - 1)                                             \
            result = combine(result, (T)fetch(value, __builtin_ctz(members)));              \
        return result;                                                                      \
    }
#define SUM(a, b) ((a) + (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
REDUCTION(uint32_t, "add", "add", 0, SUM)
REDUCTION(uint32_t, "and", "and", ~0U, AND)
REDUCTION(uint32_t, "or", "or", 0, OR)
REDUCTION(uint32_t, "xor", "xor", 0, XOR)
REDUCTION(int32_t, "min", "min", INT32_MAX, __builtin_elementwise_min)
REDUCTION(int32_t, "max", "max", INT32_MIN, __builtin_elementwise_max)
REDUCTION(uint32_t, "umin", "min", UINT32_MAX, __builtin_elementwise_min)
REDUCTION(uint32_t, "umax", "max", 0, __builtin_elementwise_max)
