/* ECDSA. A signature is r then s, each ec_order_size() bytes. */
#pragma once

#include "algorithms/ec/ec.h"
#include "message.h"

/* For a private key and a digest of `hash`: adds the signature to the reply, which the caller erases after an error. A
 * plain key's nonce is RFC 6979's, under `hash`. Time depends only on the curve, the hash and the rejected nonces. The
 * signature is checked where it lies, against the digest as read a second time and `key_again`, which is `key` as
 * found a second time. `ahead` may be NULL. */
struct lookahead;
enum status ecdsa_sign(struct ec_key *key, const struct ec_key *key_again, enum hash_id hash,
                       const struct bytes *digest, struct lookahead *ahead, struct writer *reply);

/* Anything malformed is STATUS_INVALID_SIGNATURE. */
enum status ecdsa_verify(const struct ec_key *key, struct bytes digest, struct bytes signature);
