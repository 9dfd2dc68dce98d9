/* RSA keys and the two raw operations. Padding is padding.h's job. */
#pragma once

#include "arithmetic/shares.h"
#include "key_constants.h"
#include "wire.h"

_Static_assert(RSA_MAX_BITS == NATURAL_MAX_BITS, "a modulus fills the longest number");

#define RSA_MAX_BYTES BYTES_FOR(RSA_MAX_BITS)
#define RSA_MIN_PRIME_BITS 128u
#define RSA_MAX_EXPONENT_BITS 256u

/* The bytes that PKCS #1 v1.5 adds at least: 00, the block's type, eight of padding, and 00. */
enum { PKCS1_LEAST_PADDING = 11 };

/* How much longer shares make a key at most: each half's exponent becomes a share area. */
#define RSA_SHARING_WORDS (SHARES_ARE_BUILT ? NATURAL_MAX_WORDS + 1 + (2 * SHARE_AREA_WORDS(1, 0)) : 0)
#define RSA_SHARING_BYTES (sizeof(uint32_t) * RSA_SHARING_WORDS)

/* The protocols leave secrets on the stack, for the service to erase. */
struct rsa_key {
    uint32_t bits;
    uint16_t e_bits;
    uint16_t is_shared;
    uint32_t prime_bits[2]; /* Zero in a public key. */
    uint32_t e[WORDS_FOR(RSA_MAX_EXPONENT_BITS)];
    /* Packed to their real lengths: three numbers as long as n, and three as long as each prime. */
    uint32_t numbers[(3 * NATURAL_MAX_WORDS) + (3 * (NATURAL_MAX_WORDS + 1)) + RSA_SHARING_WORDS];
};

/* The fields of PKCS #1's RSAPrivateKey. */
struct rsa_parts {
    struct bytes n, e, d, p, q, dp, dq, q_inverse;
};

enum status rsa_load_public(struct rsa_key *key, struct bytes n, struct bytes e);

/* Checks that the parts agree. Time depends only on their lengths and on e. On any error `key` is left zeroed. */
enum status rsa_load_private(struct rsa_key *key, const struct rsa_parts *parts);

/* What a private key has beyond the public one: p, q, dp - 1, dq - 1, and q times its inverse modulo p. */
enum rsa_secret { RSA_P, RSA_Q, RSA_DP_LESS_ONE, RSA_DQ_LESS_ONE, RSA_RECOMBINER, RSA_SECRETS };

struct natural rsa_secret(const struct rsa_key *key, enum rsa_secret secret);

/* Makes a public key private again. Only the lengths are checked. */
enum status rsa_restore_secrets(struct rsa_key *key, const struct bytes secrets[RSA_SECRETS]);

/* Splits the exponents into shares. The primes stay plain, as the engine needs them so. */
enum status rsa_share(struct rsa_key *key);

/* How many leading bytes of `key` are in use: a multiple of four, and at most sizeof *key whatever the key holds. */
size_t rsa_key_extent(const struct rsa_key *key);

static inline size_t rsa_size(const struct rsa_key *key)
{
    return BYTES_FOR(key->bits);
}

static inline bool rsa_is_private(const struct rsa_key *key)
{
    return key->prime_bits[0] != 0;
}

struct natural rsa_modulus(const struct rsa_key *key);

/* Writes rsa_size() bytes of n, and BYTES_FOR(e_bits) bytes of e. */
void rsa_export_public(const struct rsa_key *key, uint8_t *n, uint8_t *e);

/* Both operations read and write rsa_size() bytes, and `out` may be `in`.
 * An input that is not below n gives STATUS_OUT_OF_RANGE. On any error `out` is not written. */
enum status rsa_public(const struct rsa_key *key, const uint8_t *in, uint8_t *out);

/* Writes rsa_size() bytes, or returns false. It must not use the engine. */
struct rsa_encoder {
    bool (*encode)(const void *context, uint8_t *encoded);
    const void *context;
};

/* STATUS_INVALID_SIGNATURE unless `in` is below n, and the public operation gives what the encoder writes meanwhile. */
enum status rsa_public_matches(const struct rsa_key *key, const uint8_t *in, const struct rsa_encoder *encoder);

/* Blinded, and checked with the public exponent. */
enum status rsa_private(struct rsa_key *key, const uint8_t *in, uint8_t *out);

/* A second source for a signature's input and place, so that one fault cannot change either unnoticed. */
struct rsa_witness {
    /* Whether that number is the input. It may overwrite the signature's bytes, and must not use the engine. */
    bool (*has_input)(const struct rsa_witness *witness, const uint32_t *input);
    uint8_t *signature;
};

/* rsa_private() in place, for a result that becomes public. The caller erases it after an error. */
enum status rsa_private_witnessed(struct rsa_key *key, uint8_t *signature, const struct rsa_witness *witness);
