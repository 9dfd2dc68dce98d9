#include "arithmetic/masked_inverse.h"

#include "random/random.h"

#include <string.h>

/* Words with room for an inverse that is not reduced. */
static size_t words_for(struct natural modulus)
{
    return WORDS_FOR(modulus.bits + INVERTER_EXTRA_BITS);
}

/* Montgomery's product a b / 2^(32 words), for a below that power and b below the modulus. `out` may be an operand. */
static void multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, struct natural modulus)
{
    const size_t count = words_for(modulus);
    const uint32_t negated_inverse = -natural_invert_word(modulus.words[0]);
    uint32_t sum[2 * INVERSE_MAX_WORDS] = {0};
    uint32_t wide[INVERSE_MAX_WORDS] = {0};
    memcpy(wide, modulus.words, WORDS_FOR(modulus.bits) * sizeof *wide);
    for (size_t i = 0; i < count; i++) {
        /* The sum stays below 2^33 moduli, so its two carries fit one word. */
        sum[count + i] = natural_add_product(&sum[i], b, a[i], count);
        sum[count + i] += natural_add_product(&sum[i], wide, sum[i] * negated_inverse, count);
    }
    natural_reduce_once(&sum[count], (struct natural){wide, 32u * (uint32_t)count});
    memcpy(out, &sum[count], count * sizeof *out);
}

/* 1 / value = mask / (value mask). The two products' powers of two cancel. */
void masked_inverse_find(struct masked_inverse *inverse)
{
    const struct natural modulus = inverse->modulus;
    const size_t size = WORDS_FOR(modulus.bits) * sizeof(uint32_t);
    uint32_t mask[INVERSE_MAX_WORDS] = {0};
    random_settle();
    inverse->status = random_fill(mask, size);
    natural_truncate(mask, modulus.bits - 1, WORDS_FOR(modulus.bits));
    mask[0] |= 1u;

    memset(inverse->result, 0, sizeof inverse->result);
    memcpy(inverse->result, inverse->value, size);
    multiply(inverse->result, inverse->result, mask, modulus);
    inverse->result[0] ^= WEAKENED(WRONG_NONCE_INVERSE);
    inverse_of(inverse->result, modulus);
    multiply(inverse->result, inverse->result, mask, modulus);
    inverse->is_done = true;
}
