/* Diffie-Hellman in the safe-prime groups. */
#pragma once

#include "arithmetic/modular.h"
#include "arithmetic/shares.h"

#define DH_MAX_BYTES BYTES_FOR(NATURAL_MAX_BITS)

enum { DH_SHARING_BYTES = 0 };

struct dh_key {
    uint16_t group_code;
    uint8_t is_shared, has_own_value;
    /* Of an exponent, all that time reveals: its length, rounded up to 256 and then to a multiple of 64. */
    uint32_t bits;
    union {
        uint32_t exponent[NATURAL_MAX_WORDS];
        uint8_t public_value[DH_MAX_BYTES]; /* In a public key, as it came. */
        uint32_t shares[SHARE_AREA_WORDS(NATURAL_MAX_WORDS + 1, 0)];
    };
    uint8_t own_value[DH_MAX_BYTES]; /* A stored private key's, so that anyone may ask for it without using the key. */
};

/* The length of the prime. */
size_t dh_size(const struct dh_key *key);

/* Keeps a value of at most DH_MAX_BYTES. Its range is checked when it is used as a peer. */
enum status dh_load_public(struct dh_key *key, uint32_t group_code, struct bytes value);

/* Needs 0 < exponent < p - 1. On any error `key` is left zeroed. */
enum status dh_load(struct dh_key *key, uint32_t group_code, struct bytes exponent);

/* Splits the exponent into shares. Each use then adds a multiple of p - 1 to it, and so takes as long as an exponent of
 * p's length does. That multiple is even, so the lowest bit is not hidden; a peer that is no square learns it anyway.
 */
enum status dh_share(struct dh_key *key);

/* These write dh_size() bytes, or nothing on any error. */
enum status dh_export_public(const struct dh_key *key, uint8_t *out);

/* Needs 1 < peer < p - 1. */
enum status dh_derive(struct dh_key *key, struct bytes peer, uint8_t *secret);
