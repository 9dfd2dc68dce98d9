/* Secrets at rest: ChaCha20-Poly1305 under a key of their own, the HMAC of a random salt.
 * No counter takes part, since a flash that is put back would repeat one. */
#pragma once

#include "sealing/aead.h"
#include "wire.h"

#define ENVELOPE_SALT_BYTES 16u
#define ENVELOPE_OVERHEAD (AEAD_TAG_BYTES + ENVELOPE_SALT_BYTES)

/* Both work in place, on whole words. The tag and then the salt follow the `size` bytes of `text`. */
enum status envelope_seal(const struct aead_key *key, struct bytes associated, uint32_t *text, size_t size);
bool envelope_open(const struct aead_key *key, struct bytes associated, uint32_t *text, size_t size);

/* HMAC-SHA-256, which may replace `key`. It leaves nothing in the hash core. */
void envelope_derive(const struct aead_key *key, struct bytes purpose, struct aead_key *derived);

/* Puts a pad on a key, or takes it off. */
struct aead_key envelope_pad(struct aead_key key, const struct aead_key *pad);

/* A key of zeros stands for none. */
bool envelope_is_key(const struct aead_key *key);
