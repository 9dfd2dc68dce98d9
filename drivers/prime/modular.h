/* Whole modular operations on the prime engine. Residues are in Montgomery form, in registers from
 * PRIME_REGISTER_RESIDUES on, and every function may overwrite the registers below those.
 * Time depends only on lengths, and on what a function calls public. */
#pragma once

#include "prime/prime.h"

/* Computes `r_squared` for scale_bits = 0, and enters that modulus. */
void prime_prepare(struct prime *prime, struct natural value, uint32_t *r_squared);

void prime_enter(struct prime *prime, const struct modulus *modulus);

/* The two steps of that. The first leaves the lanes' modulus in PRIME_REGISTER_RESULT. */
void prime_set_modulus(struct prime *prime, struct natural value, uint32_t scale_bits);
void prime_set_r_squared(const struct prime *prime, const uint32_t *r_squared);

/* Reduces a number of any length into Montgomery form. */
void prime_load(const struct prime *prime, uint32_t target, struct natural number);

/* Leaves it plain, which is to say divided by R, and only about as small as R / 4. Times a product, or R^2, that gives
 * an ordinary product. The target is not RESULT or SPARE. */
void prime_load_plain(const struct prime *prime, uint32_t target, struct natural number);

/* prime_load() for a number of as many words as the modulus has. */
static inline void prime_load_element(const struct prime *prime, uint32_t target, const uint32_t *element)
{
    prime_load(prime, target, (struct natural){element, 32u * WORDS_FOR(prime->modulus_bits)});
}

/* Writes a residue's least non-negative value, as long as the modulus. */
void prime_store(const struct prime *prime, uint32_t *out, uint32_t source);

/* The second half of that, after PRIME_REGISTER_RESULT has been made the product of a residue and a plain number. */
void prime_read_result(const struct prime *prime, uint32_t *out);

/* Overwrites the table registers. */
void prime_power(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent);

/* For a public exponent that is exactly exponent.bits long. */
void prime_power_public(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent);

/* target = target base^exponent, for the same. */
void prime_multiply_by_power(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent);

/* Enters a modulus for the next two functions alone. Their numbers are plain, and no longer than the modulus. */
void prime_enter_plain(struct prime *prime, const struct modulus *modulus);

/* out = in^odd_exponent, for a public exponent above 1. `out` may be `in`. */
void prime_raise_plain(const struct prime *prime, uint32_t *out, const uint32_t *in, struct natural odd_exponent);

/* out = b + (a - b) c. `out` may hold an operand. */
void prime_blend_plain(const struct prime *prime, uint32_t *out, struct natural a, struct natural b, struct natural c);

/* By Fermat's little theorem, for the current modulus if that is a public prime. Zero gives zero. */
void prime_invert(const struct prime *prime, uint32_t target, uint32_t source, const uint32_t *modulus);

/* out = number mod divisor, for a divisor of either parity that is exactly divisor.bits long. The number is shorter
 * than PRIME_MAX_WORDS less PRIME_HEADROOM_BITS. Leaves no modulus. */
void prime_remainder(struct prime *prime, uint32_t *out, struct natural number, struct natural divisor);

/* Arithmetic modulo 2^bits, on plain numbers that prime_write() and prime_read() move. */
void prime_enter_low(struct prime *prime, uint32_t bits);
void prime_multiply_low(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right);
void prime_power_low(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent);

/* For an odd source, which is not the target. */
void prime_invert_low(const struct prime *prime, uint32_t target, uint32_t source);
