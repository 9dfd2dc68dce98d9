/* The firmware's one use of the prime engine. */
#pragma once

#include "arithmetic/modular.h"
#include "prime/modular.h"

extern struct prime prime_session;

/* The current odd modulus, or NULL under a power of two. */
extern const uint32_t *session_odd_modulus;

/* Stores the projective point in the first three residues as an affine one. The caller checks that it is on its curve.
 */
void session_store_point(uint32_t *x, uint32_t *y);

/* The same, but leaves y in the second residue, z in the third, and in the fourth 1 / z, which nothing has checked.
 * Both y and 1 / z are plain numbers, and not in Montgomery's form. */
void session_store_x(uint32_t *x);

static inline uint32_t register_of(enum residue residue)
{
    return PRIME_REGISTER_RESIDUES + (uint32_t)residue;
}
