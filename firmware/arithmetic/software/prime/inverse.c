/* Bernstein and Yang's division steps ("Fast constant-time gcd computation and modular inversion", 2019).
 *
 * The steps take (f, g) from (modulus, value) to (+-1, 0), and (d, e) follow so that f = d value and g = e value modulo
 * the modulus. A round of steps looks only at the lowest limbs, and yields a matrix for the whole numbers. */
#include "arithmetic/inverse.h"

#include "mask.h"

#include <string.h>

enum { LIMB_BITS = 30, LIMB_MASK = (1 << LIMB_BITS) - 1, EXTRA_BITS = 7 };

#define LIMBS_FOR(bits) (((bits) + EXTRA_BITS + LIMB_BITS - 1u) / LIMB_BITS)

/* Only the last limb in use has a sign. */
typedef int32_t inverse_limbs[LIMBS_FOR(CURVE_MAX_BITS)];

struct inverse_row {
    int32_t f, g;
};

/* Each new number, times two to the number of division steps, from the old f and g. */
struct inverse_matrix {
    struct inverse_row f, g;
};

#define ROUNDS_FOR(bits) ((INVERTER_STEPS(bits) + LIMB_BITS - 1u) / LIMB_BITS)
/* A round adds less than the modulus to the size of d and e, so adding this multiple of it leaves d positive. */
#define OFFSET (1 << (EXTRA_BITS - 1u))

_Static_assert(ROUNDS_FOR(CURVE_MAX_BITS) < OFFSET, "the inverse could be negative");

struct lowest_limbs {
    uint32_t f, g;
    uint32_t debt; /* -(delta + 1/2), so its sign tells whether delta is positive. */
};

/* A word holds a row as f + 2^16 g. After 15 steps both are above -2^15, and at most 2^15. */
static struct inverse_row unpack(uint32_t packed)
{
    const int32_t bias = INT16_MAX;
    const uint32_t biased = packed + (bias * 0x10001u);
    return (struct inverse_row){(int32_t)(biased & UINT16_MAX) - bias, (int32_t)(biased >> 16u) - bias};
}

/* An odd g takes in f. If delta is positive, f is subtracted and then replaced with the old g. Then g is halved. */
static __attribute__((noinline)) struct inverse_matrix run_half_round(struct lowest_limbs *lowest)
{
    uint32_t f = lowest->f;
    uint32_t g = lowest->g;
    uint32_t debt = lowest->debt;
    uint32_t f_row = 1;
    uint32_t g_row = 1u << 16u;
#pragma GCC unroll 5
    for (int i = 0; i < LIMB_BITS / 2; i++) {
        const uint32_t odd = mask_from_bit(g & 1u);
        const uint32_t swap = odd & (uint32_t)((int32_t)debt >> 31);
        g += ((f & odd) ^ swap) - swap;
        g_row += ((f_row & odd) ^ swap) - swap;
        f += g & swap;
        f_row += g_row & swap;
        debt = (debt ^ swap) - 1;
        g >>= 1u;
        f_row <<= 1u;
    }
    *lowest = (struct lowest_limbs){f, g, debt};
    return (struct inverse_matrix){unpack(f_row), unpack(g_row)};
}

static struct inverse_row follow(struct inverse_row later, struct inverse_matrix earlier)
{
    return (struct inverse_row){(later.f * earlier.f.f) + (later.g * earlier.g.f),
                                (later.f * earlier.f.g) + (later.g * earlier.g.g)};
}

static inline int64_t apply(struct inverse_row row, int32_t f, int32_t g)
{
    return ((int64_t)row.f * f) + ((int64_t)row.g * g);
}

/* (f, g) = matrix (f, g) / 2^30. With a modulus, multiples of it are first added to make that division exact. */
static inline __attribute__((always_inline)) void transform(int32_t *f, int32_t *g, struct inverse_matrix matrix,
                                                            size_t count, const int32_t *modulus,
                                                            uint32_t negated_inverse)
{
    int64_t f_sum = apply(matrix.f, f[0], g[0]);
    int64_t g_sum = apply(matrix.g, f[0], g[0]);
    const int32_t f_multiple = (int32_t)(((uint32_t)f_sum * negated_inverse) & LIMB_MASK);
    const int32_t g_multiple = (int32_t)(((uint32_t)g_sum * negated_inverse) & LIMB_MASK);
    if (modulus != NULL) {
        f_sum += (int64_t)f_multiple * modulus[0];
        g_sum += (int64_t)g_multiple * modulus[0];
    }
    for (size_t i = 1; i < count; i++) {
        f_sum = (f_sum >> LIMB_BITS) + apply(matrix.f, f[i], g[i]);
        g_sum = (g_sum >> LIMB_BITS) + apply(matrix.g, f[i], g[i]);
        if (modulus != NULL) {
            f_sum += (int64_t)f_multiple * modulus[i];
            g_sum += (int64_t)g_multiple * modulus[i];
        }
        f[i - 1] = (int32_t)(f_sum & LIMB_MASK);
        g[i - 1] = (int32_t)(g_sum & LIMB_MASK);
    }
    f[count - 1] = (int32_t)(f_sum >> LIMB_BITS);
    g[count - 1] = (int32_t)(g_sum >> LIMB_BITS);
}

static void split(inverse_limbs out, struct natural number)
{
    for (uint32_t i = 0; i < LIMBS_FOR(number.bits); i++) {
        const uint32_t word = i * LIMB_BITS / 32u;
        const uint32_t bits =
            number_funnel(number_word(number, word), number_word(number, word + 1), i * LIMB_BITS % 32u);
        out[i] = (int32_t)(bits & LIMB_MASK);
    }
}

/* out = sign d + OFFSET modulus. */
static void join(uint32_t out[INVERSE_MAX_WORDS], int32_t sign, const int32_t *d, const int32_t *modulus, size_t count)
{
    memset(out, 0, INVERSE_MAX_WORDS * sizeof *out);
    int64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum = (sum >> LIMB_BITS) + apply((struct inverse_row){sign, OFFSET}, d[i], modulus[i]);
        const uint32_t limb = (uint32_t)sum & LIMB_MASK;
        const uint32_t shift = i * LIMB_BITS % 32u;
        uint32_t *word = &out[i * LIMB_BITS / 32u];
        word[0] |= limb << shift;
        word[1] |= number_spill(limb, shift);
    }
}

void inverse_start(const uint32_t *value, struct natural modulus)
{
    (void)value, (void)modulus;
}

struct natural inverse_finish(uint32_t value[INVERSE_MAX_WORDS], struct natural modulus)
{
    const size_t count = LIMBS_FOR(modulus.bits);
    const uint32_t negated_inverse = -natural_invert_word(modulus.words[0]);
    inverse_limbs m = {0}, f = {0}, g = {0}, d = {0}, e = {1};
    split(m, modulus);
    split(f, modulus);
    split(g, (struct natural){value, modulus.bits});
    struct lowest_limbs lowest = {.debt = UINT32_MAX};
    for (uint32_t round = 0; round < ROUNDS_FOR(modulus.bits); round++) {
        lowest.f = (uint32_t)f[0];
        lowest.g = (uint32_t)g[0];
        const struct inverse_matrix earlier = run_half_round(&lowest);
        const struct inverse_matrix later = run_half_round(&lowest);
        const struct inverse_matrix matrix = {follow(later.f, earlier), follow(later.g, earlier)};
        transform(f, g, matrix, count, NULL, 0);
        transform(d, e, matrix, count, m, negated_inverse);
    }
    join(value, 1 - (f[0] & 2), d, m, count); /* f has become 1 or -1. */
    return (struct natural){value, modulus.bits + EXTRA_BITS};
}
