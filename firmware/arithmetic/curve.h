/* What the protocols need of an elliptic curve, over either kind of field. */
#pragma once

#include "arithmetic/modular.h"
#include "arithmetic/shares.h"
#include "weaknesses.h"

#define CURVE_MAX_BITS 571u
#define CURVE_MAX_WORDS WORDS_FOR(CURVE_MAX_BITS)
#define CURVE_MAX_BYTES BYTES_FOR(CURVE_MAX_BITS)

/* An affine point. The words above the field's length are zero. */
struct point {
    uint32_t x[CURVE_MAX_WORDS];
    uint32_t y[CURVE_MAX_WORDS];
};

struct curve;
struct curve_blinding;

/* Scalars have the order's length. */
struct curve_arithmetic {
    /* Accepts a public point only if its coordinates are reduced and it has the curve's prime order. */
    enum status (*check)(const struct curve *curve, const struct point *point);

    /* Finds y from x and the bit of a SEC 1 compressed point. NULL where the field has no such routine. */
    enum status (*decompress)(const struct curve *curve, struct point *point, bool y_bit);

    /* result = scalar * point, for a secret 0 < scalar < order and a checked point, or the base point if NULL.
     * Scalar and coordinates are blinded, and the result is checked to be on the curve. */
    enum status (*multiply)(const struct curve *curve, const uint32_t *scalar, const struct point *point,
                            struct point *result);

    /* The same, directly after check() has accepted `point`, so that the engine may still hold it and the curve.
     * It writes only x, as long as the field's elements. Shares are as curve_blind() takes them, and not of order - 1.
     * The background task fills the waits for an engine, and is to call random_settle(). */
    enum status (*agree)(const struct curve *curve, struct shares scalar, const struct point *point, uint32_t *x,
                         const struct background_task *task);

    /* The same for the base point and a scalar that is blinded already. A fault can change `x` or `copy`, not both. */
    enum status (*commit)(const struct curve *curve, const struct curve_blinding *blinding, uint32_t *x, uint32_t *copy,
                          const struct background_task *task);

    /* Directly after that: whether the engine took this scalar. The caller asks for itself, since another one, by a
     * fault in a pointer on the way, gives a point that is on the curve too. */
    bool (*has_committed)(const struct curve *curve, const struct curve_blinding *blinding);

    /* STATUS_INVALID_SIGNATURE unless the x of base_scalar * G + scalar * point is r modulo the order.
     * All are public and below the order, and only base_scalar may be zero. */
    enum status (*verify)(const struct curve *curve, const uint32_t *base_scalar, const uint32_t *scalar,
                          const struct point *point, const uint32_t *r);
};

struct curve {
    uint32_t code;
    uint32_t field_bits;
    struct modulus order;
    const struct curve_arithmetic *arithmetic;
    const void *field; /* The constants that `arithmetic` needs. */
};

/* NULL if this build has no such curve. */
const struct curve *curve_find(uint32_t code);

/* Reduces a point's x modulo the order, in place. */
void curve_reduce_x(const struct curve *curve, uint32_t *x);

/* Blinding adds half the order's length to a scalar, since orders have long runs of equal bits. */
#define CURVE_BLINDING_BITS(order_bits) (WEAKENED(NO_SCALAR_BLINDING) ? 1u : ((order_bits) + 1u) / 2u)
#define CURVE_BLINDED_BITS(order_bits) ((order_bits) + CURVE_BLINDING_BITS(order_bits))
#define CURVE_BLINDED_MAX_WORDS (CURVE_MAX_WORDS + WORDS_FOR((CURVE_MAX_BITS + 1u) / 2u))

/* The random values of one point multiplication. */
struct curve_blinding {
    uint32_t scalar[CURVE_BLINDED_MAX_WORDS]; /* scalar + r * order: odd, and below 2^CURVE_BLINDED_BITS. */
    const uint32_t *z;                        /* A projective factor: odd, and below 2^(field_bits - 1). */
    uint32_t drawn[CURVE_BLINDED_MAX_WORDS];  /* r, and then z. */
};

/* Shares are of an odd number below twice the order. Follow with random_settle(). */
enum status curve_blind(const struct curve *curve, struct shares scalar, struct curve_blinding *blinding);

/* Whether the blinded scalar is still that of the plain `scalar`. */
bool curve_is_blinding_of(const struct curve *curve, const uint32_t *scalar, const struct curve_blinding *blinding);

static inline struct natural curve_blinded_scalar(const struct curve *curve, const struct curve_blinding *blinding)
{
    return (struct natural){blinding->scalar, CURVE_BLINDED_BITS(curve->order.value.bits)};
}
