/* Ordinary C of which an optimiser makes unusual IR. Each part fills one slot of the output. */
#include <stdint.h>
#include <string.h>

typedef union {
    uint8_t u8[256];
    int16_t i16[128];
    uint32_t u32[64];
    int64_t i64[32];
    uint64_t u64[32];
} slot;

static void vectorised_loops(const slot *in, slot *out)
{
    unsigned count = 0;
    int16_t most = INT16_MIN;
    for (int i = 0; i < 32; i++) {
        int sum = in[0].u8[i] + in[1].u8[i];
        out->u8[i] = sum > 255 ? 255 : sum;
        count += in[0].u8[i] == in[1].u8[i];
        most = in[2].i16[i] > most ? in[2].i16[i] : most;
    }
    for (int i = 0; i < 8; i++)
        if (in[0].u32[i] & 1)
            out->u32[8 + i] = in[1].u32[i];
    out->u32[16] = count;
    out->u32[17] = most;
}

/* The optimiser finds closed forms, in 33, 65 and more bits. */
static void sums_of_powers(const slot *in, slot *out)
{
    for (uint64_t i = 0; i < in->u8[0]; i++) {
        out->u64[0] += i * i * i;
        out->u32[2] += (uint32_t)i * (uint32_t)i;
    }
}

static void wide_arithmetic(const slot *in, slot *out)
{
    unsigned __int128 product = (unsigned __int128)in[0].u64[0] * in[1].u64[0];
    out->u64[0] = product >> 64;
    out->u64[1] = product % (in[2].u64[0] | 1);
    out->u64[2] = __builtin_mul_overflow(in[0].i64[0], in[1].i64[0], &out->i64[3]);
}

static void small_structs(const slot *in, slot *out)
{
    struct __attribute__((packed)) {
        int32_t a : 5;
        uint32_t b : 19;
        int64_t c : 41;
        uint8_t rest : 7;
    } fields;
    memcpy(&fields, in->u8 + 1, sizeof fields);
    fields.b += fields.a;
    fields.c ^= fields.b;
    memcpy(out->u8 + 3, &fields, sizeof fields);
    struct pixel {
        uint8_t r, g, b;
    } pixels[5];
    memcpy(pixels, in[1].u8, sizeof pixels);
    struct pixel chosen = pixels[in[2].u8[0] % 5];
    memcpy(out->u8 + 16, &chosen, sizeof chosen);
}

static void tables(const slot *in, slot *out)
{
    static const char *const words[] = {"one", "three", "eleven", "", "seventy-seven"};
    static const struct row {
        char tag;
        __int128 wide;
        const struct row *next;
    } rows[] = {{'a', -5, &rows[2]}, {'b', (__int128)7 << 90, &rows[0]}, {'c', 9, &rows[1]}};
    static const uint32_t large[20000] = {[0] = 1, [2055] = 2, [4110] = 3, [18495] = 4};

    const char *word = words[in->u8[0] % 5];
    for (int i = 0; i < 16 && word[i]; i++)
        out->u8[i] = word[i] - 32;
    const struct row *row = rows[in[1].u8[0] % 3].next;
    out->i64[2] = row->tag + (int64_t)(row->wide >> 70);
    out->u32[6] = large[in[2].u8[0] % 10 * 2055];
    switch (in[3].u8[0] % 8) {
    case 0:
        out->u32[7] = 11;
        break;
    case 1:
    case 5:
        out->u32[7] = 97;
        break;
    case 3:
        out->u32[7] = 4000;
        break;
    default:
        out->u32[7] = 6;
    }
}

static void block_moves(const slot *in, slot *out)
{
    slot copies[2] = {in[0], in[1]};
    memmove(copies->u8 + in[2].u8[0], copies->u8 + in[2].u8[1], in[2].u8[2]);
    memset(copies->u8 + in[3].u8[0], in[3].u8[1], in[3].u8[2]);
    memmove(copies->u32 + 1, copies->u32, 400);
    *out = copies[in[3].u8[3] & 1];
}

static void linked_private_memory(const slot *in, slot *out)
{
    struct node {
        const uint32_t *value;
        struct node *next;
    } nodes[4];
    uint32_t own = in[1].u32[0];
    for (int i = 0; i < 4; i++)
        nodes[i] = (struct node){in->u8[i] & 1 ? &own : &in[2].u32[i], &nodes[in->u8[i] / 2 % 4]};
    const struct node *node = nodes;
    for (int i = 0; i < 6; i++, node = node->next)
        out->u32[i] = *node->value + own++;
}

static void partly_cleared_arrays(const slot *in, slot *out)
{
    uint32_t words[24] = {in->u32[0], 7};
    uint8_t bytes[40] = {in->u8[9]};
    memset(bytes + 20, in[1].u8[0], 17);
    for (int i = 0; i < 8; i++)
        out->u32[i] = words[in->u8[i] % 24] + bytes[in->u8[i] % 40];
}

void item(const slot *restrict in, slot *restrict out)
{
    vectorised_loops(in, &out[0]);
    sums_of_powers(in, &out[1]);
    wide_arithmetic(in, &out[2]);
    small_structs(in, &out[3]);
    tables(in, &out[4]);
    block_moves(in, &out[5]);
    linked_private_memory(in, &out[6]);
    partly_cleared_arrays(in, &out[7]);
}
