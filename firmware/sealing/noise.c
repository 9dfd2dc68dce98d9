#include "sealing/noise.h"

#include <string.h>

#include "algorithms/x25519/x25519.h"
#include "hash/hmac.h"
#include "port.h"
#include "random/random.h"

#define DIGEST_BYTES 32u

/* With SHA-256, digests and keys have one size. */
struct handshake {
    struct hash hash;
    struct aead_key transcript;
    struct aead_key chain;
    struct aead_key key;
};

static struct bytes bytes_of(const struct aead_key *digest)
{
    return (struct bytes){(const uint8_t *)digest->words, DIGEST_BYTES};
}

static void mix_hash(struct handshake *state, const void *data, size_t size)
{
    hash_start(&state->hash);
    hash_update(&state->hash, state->transcript.words, DIGEST_BYTES);
    hash_update(&state->hash, data, size);
    hash_finish(&state->hash, (uint8_t *)state->transcript.words);
}

/* HKDF under the chaining key: its first two outputs replace `chain` and `key`. */
static void mix_key(struct handshake *state, const void *material, size_t size)
{
    static const uint8_t first = 1;
    static const uint8_t second = 2;
    hmac_set_key(&state->hash, bytes_of(&state->chain));
    hmac_digest(&state->hash, (struct bytes){material, size}, (uint8_t *)state->key.words);
    hmac_set_key(&state->hash, bytes_of(&state->key));
    hmac_digest(&state->hash, (struct bytes){&first, 1}, (uint8_t *)state->chain.words);
    hmac_start(&state->hash);
    hash_update(&state->hash, state->chain.words, DIGEST_BYTES);
    hash_update(&state->hash, &second, 1);
    hmac_finish(&state->hash, (uint8_t *)state->key.words);
}

static void mix_ephemeral(struct handshake *state, const void *ephemeral)
{
    mix_hash(state, ephemeral, X25519_BYTES);
    mix_key(state, ephemeral, X25519_BYTES);
}

static bool read_initiation(struct handshake *state, const uint8_t *link_key, struct noise_initiation initiation)
{
    static const char name[] = WIRE_NOISE_PROTOCOL;
    static const char prologue[] = WIRE_NOISE_PROLOGUE;
    hash_choose(&state->hash, HASH_SHA256);
    hash_digest(&state->hash, (struct bytes){(const uint8_t *)name, sizeof name - 1}, (uint8_t *)state->chain.words);
    state->transcript = state->chain;
    mix_hash(state, prologue, sizeof prologue - 1);

    /* MixKeyAndHash. Its third output is a key that the next token replaces unused. */
    mix_key(state, link_key, WIRE_LINK_KEY_BYTES);
    mix_hash(state, state->key.words, DIGEST_BYTES);

    mix_ephemeral(state, initiation.ephemeral);
    bool is_authentic = aead_open(&state->key, 0, bytes_of(&state->transcript), initiation.tag, 0);
    mix_hash(state, initiation.tag, AEAD_TAG_BYTES);
    return is_authentic;
}

static bool write_response(struct handshake *state, const struct noise_initiation *initiation, uint32_t payload,
                           struct noise_response *response)
{
    struct x25519_key ephemeral;
    uint8_t scalar[X25519_BYTES];
    uint8_t shared[X25519_BYTES];
    struct bytes peer = {(const uint8_t *)initiation->ephemeral, X25519_BYTES};
    random_maintain();
    /* Without x25519_generate()'s pairwise test, which the handshake is itself. */
    bool agreed = random_fill(scalar, sizeof scalar) == STATUS_OK &&
                  x25519_load(&ephemeral, (struct bytes){scalar, sizeof scalar}) == STATUS_OK &&
                  x25519_derive(&ephemeral, peer, shared) == STATUS_OK;
    port_scrub_engines();
    if (!agreed) {
        return false;
    }
    memcpy(response->ephemeral, ephemeral.point, X25519_BYTES);
    mix_ephemeral(state, response->ephemeral);
    mix_key(state, shared, sizeof shared);
    response->sealed[0] = payload;
    aead_seal(&state->key, 0, bytes_of(&state->transcript), response->sealed, sizeof payload);
    return true;
}

bool noise_respond(const uint8_t *link_key, const struct noise_initiation *initiation, uint32_t payload,
                   struct noise_response *response, struct noise_keys *keys)
{
    struct handshake state;
    bool agreed =
        read_initiation(&state, link_key, *initiation) && write_response(&state, initiation, payload, response);
    if (agreed) {
        mix_key(&state, "", 0);
        *keys = (struct noise_keys){state.chain, state.key};
    }
    hash_erase();
    return agreed;
}

bool noise_is_authentic(const uint8_t *link_key, const struct noise_initiation *initiation)
{
    struct handshake state;
    const bool is_authentic = read_initiation(&state, link_key, *initiation);
    hash_erase();
    return is_authentic;
}
