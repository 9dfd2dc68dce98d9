/* X25519. Every string is little-endian, as in RFC 7748. */
#pragma once

#include "arithmetic/shares.h"
#include "wire.h"

#define X25519_BYTES 32u
enum { X25519_SHARING_BYTES = 0 };

struct x25519_key {
    uint8_t point[X25519_BYTES];
    uint32_t is_shared;
    union {
        struct {
            uint8_t scalar[X25519_BYTES];
            uint32_t swaps[X25519_BYTES / 4]; /* Where the clamped scalar's bits differ from those above them. */
        };
        uint32_t shares[SHARE_AREA_WORDS(X25519_BYTES / 4, 0)]; /* The choices and the mask of modular_ladder(). */
    };
};

/* Computes the public point. On any error these leave `key` zeroed. */
enum status x25519_load(struct x25519_key *key, struct bytes scalar);
enum status x25519_generate(struct x25519_key *key);

/* That is enough for x25519_derive(). The public point stays as it was. */
void x25519_set_scalar(struct x25519_key *key, const uint8_t scalar[X25519_BYTES]);

/* The scalar is lost, but for the bits that count. */
enum status x25519_share(struct x25519_key *key);

/* Refuses a peer of small order, whose secret is all zero. On any error `secret` is not written. */
enum status x25519_derive(struct x25519_key *key, struct bytes peer, uint8_t secret[X25519_BYTES]);
