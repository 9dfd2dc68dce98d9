#include "hash/resumable.h"

#include "sha/sha.h"

enum { STATE_WORDS = 8 };

/* The core's eight words have 64 bits. A hash of 32-bit words reads, and uses, only their first halves. */
static size_t halves_in_word(const struct hash *hash)
{
    return hash->block_size / SHA_BLOCK_SIZE_SHA256;
}

static void resume(const struct hash *hash, const struct resumable *state, struct bytes more)
{
    hash_start(hash);
    if (state->size != 0) {
        uint32_t halves[2 * STATE_WORDS] = {0};
        for (size_t i = 0; i < STATE_WORDS * halves_in_word(hash); i++) {
            halves[halves_in_word(hash) == 1 ? 2 * i : i] = state->chaining_value[i];
        }
        sha_restore(hash->core, halves);
    }
    hash_update(hash, more.data, more.size);
}

void resumable_add(const struct hash *hash, struct resumable *state, struct bytes blocks)
{
    if (blocks.size != 0) {
        resume(hash, state, blocks);
        sha_read(hash->core, (uint8_t *)state->chaining_value, 4 * STATE_WORDS * halves_in_word(hash));
        state->size += blocks.size;
    }
}

/* The core counts only the bytes since it was resumed, so this pads (FIPS 180-4, 5.1). */
void resumable_finish(const struct hash *hash, const struct resumable *state, struct bytes last, uint8_t *digest)
{
    resume(hash, state, last);
    uint8_t padding[SHA_BLOCK_SIZE_SHA512 + 16] = {0x80};
    const size_t length_size = hash->block_size / 8;
    const size_t end = 1 + ((0 - last.size - 1 - length_size) & (hash->block_size - 1)) + length_size;
    uint64_t bits = (state->size + last.size) << 3u;
    for (size_t i = 1; i <= sizeof bits; i++, bits >>= 8u) {
        padding[end - i] = (uint8_t)bits;
    }
    hash_update(hash, padding, end);
    sha_read(hash->core, digest, hash->digest_size);
}
