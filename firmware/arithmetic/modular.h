/* Arithmetic modulo an odd number: the seam between the protocols and the prime engine.
 *
 * One modulus is current at a time, and entering another loses every residue. Time and addresses depend only on
 * lengths, and on what a function calls public. An engine fault is remembered until modular_finish(). */
#pragma once

#include "arithmetic/natural.h"
#include "arithmetic/verdict.h"
#include "background_task.h"

/* The variables that hold residues. A result may replace an operand. The last three are there only under the order of a
 * curve, and only for loading and for formula.h. */
enum residue { RESIDUE_A, RESIDUE_B, RESIDUE_C, RESIDUE_D, RESIDUE_E, RESIDUE_F, RESIDUE_G };

/* Computes the constant that `struct modulus` keeps for an odd value above 1, and enters that modulus. */
void modular_prepare(struct natural value, uint32_t *r_squared);

void modular_enter(const struct modulus *modulus);

/* Enters the even modulus 2^bits. A residue is then stored in WORDS_FOR(bits) words, and has no public power. */
void modular_enter_power_of_two(uint32_t bits);

/* Returns STATUS_OK if the engine has shown no fault since the last call. No result counts before that. */
enum status modular_finish(void);

/* Reduces a number of any length. */
void modular_load(enum residue out, struct natural number);

/* Quicker, under an odd modulus. The residue is off by a constant factor, and serves only in a product with another
 * product; see formula.h. */
void modular_load_scaled(enum residue out, struct natural number);

/* Writes the least non-negative value, as long as the modulus. */
void modular_store(uint32_t *out, enum residue in);

/* Sums are not reduced: an operand of any function is a sum of at most eight loaded values or products. */
void modular_add(enum residue out, enum residue a, enum residue b);
void modular_subtract(enum residue out, enum residue a, enum residue b);
void modular_multiply(enum residue out, enum residue a, enum residue b);

void modular_power(enum residue out, enum residue base, struct natural exponent);

/* Faster, in a time that depends on the exponent but not on the base. */
void modular_power_public(enum residue out, enum residue base, struct natural exponent);

/* out = out base^exponent, for a public exponent too. Loses RESIDUE_D, which is neither. */
void modular_multiply_by_power(enum residue out, enum residue base, struct natural exponent);

/* For a public prime modulus, where zero gives zero; or an odd residue modulo a power of two. `out` is not `in`. */
void modular_invert(enum residue out, enum residue in);

/* Stores RESIDUE_A / RESIDUE_B, for a curve's prime. Zero gives zero. The first four residues are lost. */
void modular_store_quotient(uint32_t *out);

/* The u of scalar * (u, v) on a Montgomery curve, as the fraction RESIDUE_A / RESIDUE_B. Before, RESIDUE_A has u,
 * RESIDUE_B a random factor and RESIDUE_C the curve's (A - 2) / 4. For an even scalar and an even mask, `choices` is
 * scalar ^ (scalar >> 1) ^ (mask >> 1). NULL stands for a mask of zero. */
void modular_ladder(struct natural choices, const uint32_t *mask);

/* Until it is set to NULL, the background task fills the long waits for the engine. */
void modular_set_background_task(const struct background_task *task);

/* How long the engine took for the last modular_multiply(), if nothing has been called since. */
uint32_t modular_last_cycles(void);

/* Leaves nothing of earlier work in the engine. */
void modular_erase(void);

/* out = number mod divisor, for a divisor of either parity that is exactly divisor.bits long.
 * The number is at most 224 bits longer than the longest modulus. Leaves no modulus current. */
void modular_remainder(uint32_t *out, struct natural number, struct natural divisor);

/* modular_finish(), and then `otherwise` unless a check on the results `passed`. */
static inline enum status modular_verdict(bool passed, enum status otherwise)
{
    return verdict(modular_finish(), passed, otherwise);
}
