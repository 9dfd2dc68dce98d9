/* Point arithmetic on the prime engine, under the current modulus. Time depends only on lengths.
 * A point is three registers in a row: projective x, y and z, each a product or a copy of one. */
#pragma once

#include "prime/modular.h"

enum { PRIME_X, PRIME_Y, PRIME_Z, PRIME_AXES };

/* The most that prime_write_packed() takes. */
enum { PRIME_CURVE_BITS = 8 * PRIME_WORD_BITS };

/* How a base point is multiplied. A curve without tables has the routine 0. */
struct prime_comb {
    uint32_t routine;
    uint16_t rows, columns;
    const uint32_t *tables; /* Packed, x before y. NULL if the engine has them. */
};

/* y^2 = x^3 + ax + b. Its numbers are in Montgomery form, packed for prime_write_packed(). */
struct prime_curve {
    bool a_is_minus_three;
    const uint32_t *constants; /* a, a^2 and 3b. */
    struct prime_comb comb;
};

void prime_set_curve(const struct prime *prime, const struct prime_curve *curve);

/* Loads an affine point, with its coordinates scaled by the residue `factor`. */
void prime_point_load(const struct prime *prime, uint32_t target, const uint32_t *x, const uint32_t *y,
                      uint32_t factor);

/* Stores the point at PRIME_REGISTER_RESIDUES as an affine one, and overwrites the four residues.
 * Infinity becomes (0, 0), which is on no curve with b != 0. */
void prime_point_store(const struct prime *prime, uint32_t *x, uint32_t *y, const uint32_t *modulus);

/* Whether y^2 = x^3 + ax + b. Overwrites the first three residues. */
bool prime_is_on_curve(const struct prime *prime, const uint32_t *x, const uint32_t *y, const uint32_t *a,
                       const uint32_t *b);

/* The same for the curve that was set, with y as a plain number in the second residue. */
bool prime_completes_point(const struct prime *prime, const uint32_t *x);

/* For a modulus of at most PRIME_CURVE_BITS. */
bool prime_is_zero(const struct prime *prime, uint32_t source);

/* Multiplies the point in PRIME_REGISTER_SUM by an odd scalar. Overwrites PRIME_REGISTER_ADDEND. */
void prime_point_multiply(const struct prime *prime, struct natural odd_scalar);

/* PRIME_REGISTER_SUM = odd_scalar * G, for a scalar that fits the comb. `factor` is any nonzero residue, and scales
 * the coordinates throughout. */
void prime_comb_multiply(const struct prime *prime, const struct prime_curve *curve, struct natural odd_scalar,
                         uint32_t factor);

/* What those two share with the routines for other forms of curve. The scalar's lowest bit is taken to be one. */
void prime_run_windows(const struct prime *prime, uint32_t routine, struct natural odd_scalar);
void prime_run_comb(const struct prime *prime, const struct prime_comb *comb, struct natural odd_scalar);

/* Whether the last of those took that scalar: by that comb, or if it has no routine by windows. */
bool prime_has_taken(const struct prime *prime, struct natural odd_scalar, const struct prime_comb *comb);

void prime_point_copy(const struct prime *prime, uint32_t target, uint32_t source);

/* Adds a point to PRIME_REGISTER_SUM. Either may be infinity, or the other. */
void prime_point_add(const struct prime *prime, uint32_t addend);

/* RFC 7748's ladder on the residues `u` and `a24`, from coordinates scaled by `factor`. `swaps` is k ^ (k >> 1) for an
 * even scalar k. The result is PRIME_REGISTER_LADDER_X2 / PRIME_REGISTER_LADDER_Z2. */
void prime_ladder(const struct prime *prime, uint32_t u, uint32_t a24, uint32_t factor, struct natural swaps);

/* The same, with `choices` = swaps ^ (mask >> 1) for an even mask of that length, or NULL for zero. The engine never
 * holds a bit of `swaps`. */
void prime_masked_ladder(const struct prime *prime, uint32_t u, uint32_t a24, uint32_t factor, struct natural choices,
                         const uint32_t *mask);
