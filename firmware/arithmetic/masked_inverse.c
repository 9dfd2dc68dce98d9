#include "arithmetic/masked_inverse.h"

#include "random/random.h"

#include <string.h>

_Static_assert(CURVE_MAX_WORDS < INVERSE_MAX_WORDS, "a product has a word more");

/* Montgomery's product a b / 2^(32 count + 32), for a modulus of `count` words, an `a` of one more, and b below the
 * modulus. It replaces `a`, and is below twice the modulus. */
__attribute__((noinline)) static void multiply(uint32_t *a, const uint32_t *b, struct natural modulus)
{
    const size_t count = WORDS_FOR(modulus.bits);
    const uint32_t negated_inverse = -natural_invert_word(modulus.words[0]);
    uint32_t sum[INVERSE_MAX_WORDS + 1];
    memset(sum, 0, (count + 2) * sizeof *sum);
    for (size_t i = 0; i <= count; i++) {
        /* The sum is sum[1] and up. Each row moves it down a word, and leaves a zero in sum[0]. */
        const uint32_t factor = a[i], quotient = (sum[1] + (factor * b[0])) * negated_inverse;
        uint32_t product_carry = 0, reduction_carry = 0, *word = sum;
#pragma GCC unroll 2
        for (const uint32_t *left = b, *right = modulus.words; left != b + count; word++) {
            const uint64_t product = ((uint64_t)*left++ * factor) + word[1] + product_carry;
            const uint64_t reduced = ((uint64_t)*right++ * quotient) + (uint32_t)product + reduction_carry;
            word[0] = (uint32_t)reduced;
            product_carry = (uint32_t)(product >> 32u);
            reduction_carry = (uint32_t)(reduced >> 32u);
        }
        const uint64_t top = (uint64_t)word[1] + product_carry + reduction_carry;
        word[0] = (uint32_t)top;
        word[1] = (uint32_t)(top >> 32u);
    }
    memcpy(a, &sum[1], (count + 1) * sizeof *a);
}

/* 1 / value = mask / (value mask). The two products' powers of two cancel. */
enum status masked_inverse_start(struct masked_inverse *inverse, const uint32_t *value, struct natural modulus)
{
    const size_t count = WORDS_FOR(modulus.bits);
    const enum status status = random_fill_early(inverse->mask, count * sizeof *value);
    natural_truncate(inverse->mask, modulus.bits - 1, count);
    inverse->mask[0] |= 1u;

    memcpy(inverse->result, value, count * sizeof *value);
    inverse->result[count] = 0;
    multiply(inverse->result, inverse->mask, modulus);
    uint32_t wide[INVERSE_MAX_WORDS];
    memcpy(wide, modulus.words, count * sizeof *wide);
    wide[count] = 0;
    natural_reduce_once(inverse->result, (struct natural){wide, 32u * ((uint32_t)count + 1)});
    inverse->result[0] ^= WEAKENED(WRONG_NONCE_INVERSE);
    inverse_start(inverse->result, modulus);
    return status;
}

void masked_inverse_finish(struct masked_inverse *inverse, struct natural modulus)
{
    inverse_finish(inverse->result, modulus);
    multiply(inverse->result, inverse->mask, modulus);
}
