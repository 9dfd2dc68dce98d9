#include "arithmetic/curve.h"

#include "domains.h"
#include "random/random.h"

#include <string.h>

const struct curve *curve_find(uint32_t code)
{
    return code < CURVE_CODES ? curves[code] : NULL;
}

void curve_reduce_x(const struct curve *curve, uint32_t *x)
{
    if (curve->field_bits < curve->order.value.bits) {
        natural_truncate(x, curve->field_bits, WORDS_FOR(curve->order.value.bits));
        return;
    }
    /* An order is at least half the power of two above it. */
    for (uint32_t multiple = 2u << (curve->field_bits - curve->order.value.bits); multiple != 1; multiple--) {
        natural_reduce_once(x, curve->order.value);
    }
}

enum status curve_blind(const struct curve *curve, struct shares scalar, struct curve_blinding *blinding)
{
    const struct natural order = curve->order.value;
    const uint32_t factor_bits = CURVE_BLINDING_BITS(order.bits);
    const size_t factor_words = WORDS_FOR(factor_bits);
    const size_t z_words = WORDS_FOR(curve->field_bits);
    uint32_t *const factor = blinding->drawn, *const z = &factor[factor_words];
    _Static_assert(sizeof blinding->drawn <= RANDOM_RESERVE_SIZE, "the reserve is too small");
    const enum status status = random_fill_early(factor, (factor_words + z_words) * sizeof *factor);

    if (WEAKENED(NO_RANDOM_COORDINATES)) {
        memset(z, 0, z_words * sizeof *z);
    }
    natural_truncate(z, curve->field_bits - 1, z_words);
    z[0] |= 1u;
    blinding->z = z;

    /* The order is odd, so the factor's lowest bit decides the sum's. */
    natural_truncate(factor, factor_bits, factor_words);
    factor[0] = (factor[0] & ~1u) | (scalar.mask != NULL ? 0 : ~scalar.sum[0] & 1u);
    shares_add_multiple(blinding->scalar, scalar, order.words, WORDS_FOR(order.bits), factor, factor_words);
    return status;
}

bool curve_is_blinding_of(const struct curve *curve, const uint32_t *scalar, const struct curve_blinding *blinding)
{
    const struct natural order = curve->order.value;
    const size_t count = WORDS_FOR(order.bits), factor_words = WORDS_FOR(CURVE_BLINDING_BITS(order.bits));
    uint32_t again[CURVE_BLINDED_MAX_WORDS];
    natural_add_multiple(again, scalar, order.words, count, blinding->drawn, factor_words);
    return natural_equal(again, blinding->scalar, count + factor_words) && (again[0] & 1u) != 0 &&
           natural_bit_length(again, count + factor_words) <= CURVE_BLINDED_BITS(order.bits);
}
