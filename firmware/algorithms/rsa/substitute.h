/* Implicit rejection: what PKCS #1 v1.5 decrypts to when the padding is wrong.
 *
 * The method is OpenSSL 3.2's, with p + q in the place of d. The device does not keep d, and a key has more than one,
 * whereas p + q is the same in every form of the key. Two boards that answered one ciphertext differently would show
 * that its padding is wrong, and so would two releases: the method must never change. */
#pragma once

#include "algorithms/rsa/rsa.h"

/* `ciphertext` and `block` have rsa_size() bytes, and the message is the block's last `size`. Replaces the block and
 * the size unless the mask `valid` is set. Time and addresses depend only on the key's lengths. */
void rsa_substitute_unless(uint32_t valid, const struct rsa_key *key, const uint8_t *ciphertext, uint8_t *block,
                           uint32_t *size);
