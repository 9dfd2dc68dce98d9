/* The responder's side of the Noise handshake NNpsk0. */
#pragma once

#include "sealing/aead.h"

/* -> psk, e */
struct noise_initiation {
    uint32_t ephemeral[8];
    uint32_t tag[AEAD_TAG_BYTES / 4];
};

/* <- e, ee */
struct noise_response {
    uint32_t ephemeral[8];
    uint32_t sealed[1 + (AEAD_TAG_BYTES / 4)];
};

struct noise_keys {
    struct aead_key receiving;
    struct aead_key sending;
};

/* Answers with `payload` if the initiation was made under `link_key`, and there is randomness to answer with.
 * It uses the hash core and an engine, so no request may be running. The caller erases the stack. */
bool noise_respond(const uint8_t *link_key, const struct noise_initiation *initiation, uint32_t payload,
                   struct noise_response *response, struct noise_keys *keys);

/* Its first step alone: whether the initiation was made under `link_key`. */
bool noise_is_authentic(const uint8_t *link_key, const struct noise_initiation *initiation);
