/* ECDSA nonces: deterministic ones (RFC 6979, 3.2), and hedged ones. Time depends only on the hash and the sizes. */
#pragma once

#include "random/drbg.h"

/* Secret: end with hash_erase(), and erase the stack. */
struct nonce {
    struct drbg generator;
    bool has_drawn;
};

/* `secret` is int2octets of the private key, and `reduced_digest` is bits2octets of the message's digest, which
 * any additional data follows. Call nonce_next() before anything else uses the hash core. */
void nonce_start(struct nonce *nonce, enum hash_id hash, struct bytes secret, struct bytes reduced_digest);

/* Writes the leftmost `size` bytes of the next candidate; `size` is the order's length in bytes. */
void nonce_next(struct nonce *nonce, uint8_t *out, size_t size);

/* The room that nonce_hedged() needs: whole SHA-256 digests. */
#define NONCE_WORDS(bits) (8u * (((bits) + 255u) / 256u))

/* What makes a hedged nonce differ from the last one for its message. */
struct hedge {
    uint32_t fresh[4];
    uint32_t counter;
};

/* Follow with random_settle(). */
enum status nonce_draw_hedge(struct hedge *hedge, uint32_t attempt);

enum { NONCE_SEED_WORDS = 8 };

/* A candidate of `bits` bits for a key that must not enter the hash core: HMAC-SHA-256 under its seed, of the hedge and
 * the digest. It is secret as long as either the seed or the hedge is. */
void nonce_hedged(uint32_t *out, uint32_t bits, const uint32_t seed[NONCE_SEED_WORDS], const struct hedge *hedge,
                  struct bytes digest);
