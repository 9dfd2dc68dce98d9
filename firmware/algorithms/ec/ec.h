/* Keys on the Weierstrass curves. */
#pragma once

#include "arithmetic/curve.h"

/* What a shared key's nonces come from, in place of its scalar. */
enum { EC_SEED_WORDS = 8 };
enum { EC_SHARING_BYTES = 0 };

struct ec_key {
    uint16_t curve_code;
    uint8_t is_shared;
    uint8_t is_hedged; /* Whether its nonces take random bytes. Only a key file's do not. */
    struct point point;
    /* A public key ends before this. The scalar, or a share area: of the scalar or that plus the order, whichever is
     * odd, with the seed. */
    uint32_t scalar[SHARE_AREA_WORDS(CURVE_MAX_WORDS + 1, EC_SEED_WORDS)];
};

static inline const struct curve *ec_curve(const struct ec_key *key)
{
    return curve_find(key->curve_code);
}

static inline size_t ec_field_size(const struct curve *curve)
{
    return BYTES_FOR(curve->field_bits);
}

static inline size_t ec_order_size(const struct curve *curve)
{
    return BYTES_FOR(curve->order.value.bits);
}

static inline struct shares ec_scalar(const struct ec_key *key, const struct curve *curve)
{
    return shares_at(key->scalar, WORDS_FOR(curve->order.value.bits), key->is_shared);
}

static inline struct share_area ec_share_area(struct ec_key *key, const struct curve *curve)
{
    const uint32_t width = WORDS_FOR(curve->order.value.bits) + 1;
    return (struct share_area){key->is_shared ? key->scalar : NULL, width, EC_SEED_WORDS, shares_mix_sum};
}

/* Reads and validates a SEC 1 point: uncompressed, or on a binary curve compressed too. */
enum status ec_decode_point(const struct curve *curve, struct bytes encoded, struct point *point);

/* On any error these leave `key` zeroed. */
enum status ec_load_public(struct ec_key *key, uint32_t curve_code, struct bytes point);

/* Computes the public point. Unless `point` is empty, the two must agree. */
enum status ec_load_private(struct ec_key *key, uint32_t curve_code, struct bytes scalar, struct bytes point);

/* Makes a public key private. It checks the scalar's range, and not that it is the point's. */
enum status ec_set_scalar(struct ec_key *key, struct bytes scalar);

/* Splits a plain scalar into shares. Only order - 1 stays as it is: its public key, minus the base point, tells
 * it. */
enum status ec_share(struct ec_key *key);

/* The caller makes the pairwise test. */
enum status ec_generate(struct ec_key *key, uint32_t curve_code);

/* Writes the uncompressed public point and returns its size. */
size_t ec_export_public(const struct ec_key *key, uint8_t *out);

/* Writes ec_order_size() bytes. Only for a key that was just generated, or is to be sealed. */
void ec_export_private(const struct ec_key *key, uint8_t *out);
