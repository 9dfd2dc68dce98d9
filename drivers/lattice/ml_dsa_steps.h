/* What ML-DSA's key generation, signing and verifying share. Algorithms' numbers are those of FIPS 204. */
#pragma once

#include "lattice/lattice.h"

enum { DSA_Q = 8380417, DSA_DROPPED_BITS = 13, DSA_T1_BITS = 10, DSA_Q_BITS = 23, DSA_MAX_ROWS = 8 };
/* 1 / 256. Whatever will pass through the inverse transform is multiplied by it on its way in. */
enum { DSA_SCALE = 8347681 };

/* Table 1. */
struct ml_dsa_set {
    uint8_t name, rows, columns, eta, tau, omega;
    uint8_t secret_bits, mask_bits, high_bits; /* Of a coefficient of s1 and s2, of y and z, and of w1. */
    uint8_t high_values;                       /* (q - 1) / (2 gamma2) */
    uint8_t challenge_words;
    uint32_t gamma2;
    uint32_t low_limit; /* What c t0 must stay below, which is gamma2. */
};

/* NULL unless `name` is 44, 65 or 87. */
const struct ml_dsa_set *ml_dsa_find_set(uint32_t name);

/* Where things lie in the buffer. */
enum {
    DSA_RHO = 0,
    DSA_MU = DSA_RHO + 8,
    DSA_W1 = DSA_MU + 16,
    DSA_COMMITMENT = DSA_W1 + (DSA_MAX_ROWS * LATTICE_WORDS(4)),
    DSA_SIGNS = DSA_COMMITMENT + 16,
    DSA_CHALLENGE = DSA_SIGNS + 2, /* Transformed. While there is none, a polynomial passes through here. */
    DSA_SMALL = DSA_CHALLENGE + LATTICE_WORDS(DSA_Q_BITS), /* A polynomial of t1, or all hints. */
    DSA_SEEDS = DSA_SMALL + LATTICE_WORDS(DSA_T1_BITS),
    DSA_RANDOM = DSA_SEEDS + 32,
    DSA_K = DSA_RANDOM + 8,
    DSA_VECTORS = DSA_K + 8, /* s1 and s2. */
};

/* The rows of a product with the matrix are in the even slots, from a first one on. */
enum { DSA_WORK = 1 };

static inline uint32_t dsa_row(uint32_t row)
{
    return 2 * row;
}

static inline uint32_t dsa_public_words(const struct ml_dsa_set *set)
{
    return 8 + (set->rows * LATTICE_WORDS(DSA_T1_BITS));
}

/* Of K, s1 and s2. */
static inline uint32_t dsa_secret_words(const struct ml_dsa_set *set)
{
    return 8 + ((set->rows + set->columns) * LATTICE_WORDS(set->secret_bits));
}

/* Of a signature, up to its hints. */
static inline uint32_t dsa_response_end(const struct ml_dsa_set *set)
{
    return set->challenge_words + (set->columns * LATTICE_WORDS(set->mask_bits));
}

static inline uint32_t dsa_signature_bytes(const struct ml_dsa_set *set)
{
    return (4 * dsa_response_end(set)) + set->omega + set->rows;
}

static inline uint32_t dsa_gamma1(const struct ml_dsa_set *set)
{
    return 1u << (set->mask_bits - 1u);
}

/* The largest magnitude that z may have. */
static inline uint32_t dsa_largest_response(const struct ml_dsa_set *set)
{
    return dsa_gamma1(set) - (set->tau * set->eta) - 1;
}

/* Starts SHAKE256 on a seed of 64 bytes and a number of two. */
void dsa_expand(const struct lattice *engine, uint32_t seed, uint32_t number);

/* Puts (`top` - x) / 256 into a slot and transforms it, for the numbers x of a `source` of LATTICE_FROM(). */
void dsa_take_transformed(const struct lattice *engine, uint32_t slot, uint32_t source, uint32_t top);

/* The same for a polynomial of s1 and then s2. */
void dsa_take_secret(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t slot, uint32_t index);

/* Adds a column of the matrix, times DSA_WORK, to the rows. Column 0 replaces them. The matrix is never kept. */
void dsa_add_column(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t first_row, uint32_t column);

/* SampleInBall (algorithm 29), from DSA_COMMITMENT to DSA_CHALLENGE. */
void dsa_sample_challenge(const struct lattice *engine, const struct ml_dsa_set *set);

/* Hashes mu and w1 to DSA_COMMITMENT. */
void dsa_hash_commitment(const struct lattice *engine, const struct ml_dsa_set *set);

/* Puts the quotients of a slot + gamma2 - 1 into DSA_WORK. By 2 gamma2 they are its HighBits (algorithm 37), but that
 * the largest stands for 0. */
void dsa_divide(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t slot, uint32_t divisor);

/* Puts A z - c t1 2^d into the rows (algorithm 8, line 9), and tells whether z is short enough. */
bool dsa_approximate(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *public_key,
                     const uint32_t *signature, uint32_t first_row);

/* Algorithm 8, for a signature of the right size. It leaves the engine unscrubbed, and its faults unread. */
bool dsa_is_valid(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *public_key,
                  const void *mu, const uint32_t *signature);
