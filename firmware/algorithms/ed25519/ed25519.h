/* Ed25519 (RFC 8032), in steps, so that a message can come in pieces. Strings are little-endian.
 * Time and addresses depend only on a message's length, and when verifying on what is public. */
#pragma once

#include "arithmetic/edwards.h"
#include "domains.h"
#include "hash/pieces.h"
#include "message.h"

enum { ED25519_IS_BUILT = HAS_ED25519 };
enum { ED25519_BYTES = 32, ED25519_SIGNATURE_BYTES = 64 };

typedef uint32_t ed25519_string[EDWARDS_WORDS];

struct ed25519_key {
    ed25519_string encoded;
    struct edwards_point point;
    uint32_t decodes; /* If not, no signature is valid. */
    ed25519_string seed;
    ed25519_string scalar;
    ed25519_string prefix;
};

/* Derives the public key. One that is `stated` as well must be that one. */
enum status ed25519_load_private(struct ed25519_key *key, struct bytes seed, struct bytes stated);
enum status ed25519_load_public(struct ed25519_key *key, struct bytes encoded);
enum status ed25519_generate(struct ed25519_key *key);

/* A signature under way. Two signatures with one nonce and different challenges give the key away. So the second pass
 * hashes the nonce again, and all that leads to the challenge and to S exists twice. The caller erases it. */
struct ed25519_signing {
    struct pieces nonce;
    struct pieces challenges[2];
    ed25519_string encoded, prefix; /* The key's. */
    uint32_t first_digest[2];       /* Enough to tell a changed message from a fault. S is what checks all of it. */
    ed25519_string commitment;
    uint32_t commitment_sum; /* Of its words, as they went into the first challenge. */
    uint32_t blinded_nonce[WORDS_FOR(CURVE_BLINDED_BITS(EDWARDS_ORDER_BITS))];
    bool is_second_pass;
};

/* In this order, with any pieces of the message added before the `last` of each pass. */
void ed25519_start_signing(struct ed25519_signing *signing, const struct ed25519_key *key);
void ed25519_add_to_signing(struct ed25519_signing *signing, struct bytes piece);
enum status ed25519_end_first_pass(struct ed25519_signing *signing, struct bytes last);
/* STATUS_MESSAGE_CHANGED unless both passes saw the same bytes. It adds the signature to the reply, which the
 * caller erases after an error. */
enum status ed25519_sign(const struct ed25519_signing *signing, const struct ed25519_key *key, struct bytes last,
                         struct writer *reply);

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
