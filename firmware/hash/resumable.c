#include "hash/resumable.h"

#include "sha/sha.h"

enum { STATE_WORDS = 8 };

/* The core's eight words have 64 bits. A hash of 32-bit words reads, and uses, only their first halves. */
static bool is_wide(const struct hash *hash)
{
    return hash->block_size == SHA_BLOCK_SIZE_SHA512;
}

__attribute__((noinline)) static void restore(const struct hash *hash, const struct resumable *state)
{
    uint32_t halves[2 * STATE_WORDS] = {0};
    for (size_t i = 0; i < STATE_WORDS && !is_wide(hash); i++) {
        halves[2 * i] = state->chaining_value[i];
    }
    sha_restore(hash->core, is_wide(hash) ? state->chaining_value : halves);
}

void resumable_resume(const struct hash *hash, const struct resumable *state)
{
    hash_start(hash);
    if (state->size != 0) {
        restore(hash, state);
    }
}

void resumable_suspend(const struct hash *hash, struct resumable *state, size_t added)
{
    sha_read(hash->core, (uint8_t *)state->chaining_value, sizeof state->chaining_value / (is_wide(hash) ? 1 : 2));
    state->size += added;
}

/* The core counts only the bytes since it was resumed, and at most 2^29, so this pads (FIPS 180-4, 5.1). */
__attribute__((noinline)) static void pad(const struct hash *hash, uint64_t size)
{
    uint8_t padding[SHA_BLOCK_SIZE_SHA512 + 16] = {0x80};
    const size_t length_size = hash->block_size / 8;
    const size_t end = 1 + ((0 - (size_t)size - 1 - length_size) & (hash->block_size - 1)) + length_size;
    uint64_t bits = size << 3u;
    for (size_t i = 1; i <= sizeof bits; i++, bits >>= 8u) {
        padding[end - i] = (uint8_t)bits;
    }
    hash_update(hash, padding, end);
}

void resumable_close(const struct hash *hash, const struct resumable *state, size_t added)
{
    if (state->size != 0) {
        pad(hash, state->size + added);
    } else {
        sha_command(hash->core, SHA_COMMAND_FINISH, 0);
    }
}

void resumable_read(const struct hash *hash, uint8_t *digest)
{
    sha_read(hash->core, digest, hash->digest_size);
}
