/* Ed25519 (RFC 8032), in steps, so that a message can come in pieces. Strings are little-endian.
 * Time and addresses depend only on a message's length, and when verifying on what is public. */
#pragma once

#include "algorithms/ec/nonce.h"
#include "arithmetic/edwards.h"
#include "domains.h"
#include "hash/pieces.h"
#include "message.h"

enum { ED25519_IS_BUILT = HAS_ED25519, ED25519_SHARING_BYTES = 0 };
enum { ED25519_BYTES = 32, ED25519_SIGNATURE_BYTES = 64 };

typedef uint32_t ed25519_string[EDWARDS_WORDS];

struct ed25519_key {
    ed25519_string encoded;
    struct edwards_point point;
    uint16_t decodes; /* If not, no signature is valid. */
    uint16_t is_shared;
    /* A public key ends before this. In a hedged key that is in shares it is random, and only a fault would use it. */
    ed25519_string prefix;
    union {
        struct {
            ed25519_string scalar, seed;
        };
        uint32_t shares[SHARE_AREA_WORDS(EDWARDS_WORDS + 1, NONCE_SEED_WORDS)]; /* With the seed of hedged nonces. */
    };
};

/* Derives the public key. One that is `stated` as well must be that one. */
enum status ed25519_load_private(struct ed25519_key *key, struct bytes seed, struct bytes stated);
enum status ed25519_load_public(struct ed25519_key *key, struct bytes encoded);
enum status ed25519_generate(struct ed25519_key *key);

/* Splits the scalar into shares, and loses the seed. A hedged key loses its prefix too. */
enum status ed25519_share(struct ed25519_key *key, bool is_hedged);

struct ed25519_places {
    struct ed25519_key *key;
    const struct bytes *message;
    struct writer *reply;
};

/* Adds the signature to the reply, which the caller erases after an error. A hedged nonce comes from random bytes, a
 * secret and the message's SHA-512. Any other is RFC 8032's. `ahead` may be NULL.
 * `again` has the same places from another source, for the check alone. */
struct lookahead;
enum status ed25519_sign(const struct ed25519_places *places, const struct ed25519_places *again, bool is_hedged,
                         struct lookahead *ahead);

/* What a nonce comes from, with its message. */
struct ed25519_origin {
    ed25519_string secret; /* The key's prefix, or its seed of hedged nonces. */
    struct hedge hedge;
    uint32_t first_digest[2]; /* Enough to tell a changed message from a fault. S is what checks all of it. */
    bool is_hedged;
};

/* A signature under way. Two signatures with one nonce and different challenges give the key away, also when random
 * bytes repeat. So the last pass hashes the nonce again, and all that leads to the challenge and to S exists twice.
 * The caller erases it. */
struct ed25519_signing {
    struct pieces message; /* After the prefix, unless the nonce is hedged. */
    struct pieces challenges[2];
    ed25519_string encoded; /* The key's. */
    struct ed25519_origin origin;
    ed25519_string commitment;
    uint32_t commitment_sum; /* Of its words, as they went into the first challenge. */
    uint32_t blinded_nonce[WORDS_FOR(CURVE_BLINDED_BITS(EDWARDS_ORDER_BITS))];
    bool is_last_pass;
};

/* In this order, with any pieces of the message added before the `last` of each pass. */
enum status ed25519_start_signing(struct ed25519_signing *signing, const struct ed25519_key *key, bool is_hedged);
void ed25519_add_to_signing(struct ed25519_signing *signing, struct bytes piece);
enum status ed25519_end_first_pass(struct ed25519_signing *signing, struct bytes last);
/* STATUS_MESSAGE_CHANGED unless both passes saw the same bytes. Otherwise as ed25519_sign(). */
enum status ed25519_end_last_pass(const struct ed25519_signing *signing, struct ed25519_key *key,
                                  const struct bytes *last, struct writer *reply);

/* In place of a hedged signature's first pass: takes what is said to be the message's SHA-512. */
enum status ed25519_take_digest(struct ed25519_signing *signing, const uint32_t digest[HASH_MAX_SIZE / 4]);

/* Pieces of the message go to pieces_add() with `challenge`. */
struct ed25519_verifying {
    struct pieces challenge;
    struct edwards_point point; /* The key's. */
    ed25519_string commitment, s;
};

/* OpenSSL's rules: S is below the order, and S B - k A encodes to R exactly, with no cofactor. */
enum status ed25519_start_verifying(struct ed25519_verifying *verifying, const struct ed25519_key *key,
                                    struct bytes signature);
enum status ed25519_verify(const struct ed25519_verifying *verifying, struct bytes last);
