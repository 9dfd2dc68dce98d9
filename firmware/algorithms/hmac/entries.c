/* HMAC under a secret key, of data of any size. */
#include "entries.h"

#include "algorithms/mac.h"
#include "hash/resumable.h"

#include <string.h>

enum { INNER, OUTER, MOST_BLOCK_BYTES = 128 };

/* The hash core keeps its own pad states only until its next key, so these are kept here. */
static struct hmac_state {
    struct resumable hashes[2];
    struct mac mac;
    uint8_t hash;
} states[HMAC_PLACES];

static void add(const struct hash *hash, struct resumable *state, struct bytes blocks)
{
    if (blocks.size != 0) {
        resumable_resume(hash, state);
        hash_update(hash, blocks.data, blocks.size);
        resumable_suspend(hash, state, blocks.size);
    }
}

/* `digest` may overlap `last`. */
static void finish(const struct hash *hash, const struct resumable *state, struct bytes last, uint8_t *digest)
{
    resumable_resume(hash, state);
    hash_update(hash, last.data, last.size);
    resumable_close(hash, state, last.size);
    resumable_read(hash, digest);
}

bool hmac_on_vet(struct key *key, bool is_new)
{
    (void)is_new;
    const uint32_t hash = key->domain >> SECRET_SIZE_BITS;
    return hash >= HASH_SHA256 && hash <= HASH_SHA512 && secret_size(key->domain) >= HMAC_LEAST_KEY_BYTES;
}

/* FIPS 198-1, section 4. */
enum status hmac_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    const struct hmac_parameters *given = &call->parameters.hmac;
    if (hash_size((enum hash_id)given->hash) == 0) {
        return STATUS_UNSUPPORTED_HASH;
    }
    struct hmac_state *state = &states[place];
    struct hash hash;
    state->hash = (uint8_t)given->hash;
    hash_choose(&hash, (enum hash_id)given->hash);

    uint32_t block[MOST_BLOCK_BYTES / 4] = {0};
    const struct bytes secret = key_secret(key);
    if (secret.size > hash.block_size) {
        hash_digest(&hash, secret, (uint8_t *)block);
    } else {
        memcpy(block, secret.data, secret.size);
    }
    for (size_t side = INNER; side <= OUTER; side++) {
        for (size_t i = 0; i < hash.block_size / 4; i++) {
            block[i] ^= side == INNER ? 0x36363636u : 0x36363636u ^ 0x5C5C5C5Cu;
        }
        add(&hash, &state->hashes[side], (struct bytes){(const uint8_t *)block, hash.block_size});
    }
    hash_erase();
    return mac_start(&state->mac, uses, given->tag_size, hash.digest_size);
}

enum status hmac_on_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply)
{
    struct hmac_state *state = &states[place];
    struct hash hash;
    hash_choose(&hash, (enum hash_id)state->hash);
    struct bytes text = *data;
    enum status status = mac_take_piece(&state->mac, step, hash.block_size, &text);
    if (status == STATUS_OK && step == STEP_ADD) {
        add(&hash, &state->hashes[INNER], text);
        write_space(reply, 0);
    } else if (status == STATUS_OK) {
        _Alignas(uint32_t) uint8_t digest[HASH_MAX_SIZE];
        finish(&hash, &state->hashes[INNER], text, digest);
        finish(&hash, &state->hashes[OUTER], (struct bytes){digest, hash.digest_size}, digest);
        status = mac_conclude(&state->mac, digest, text, reply);
    }
    hash_erase();
    return status;
}

void hmac_on_erase(unsigned place)
{
    bytes_erase(&states[place], sizeof states[place]);
}
