/* Any hash of a message that comes in pieces, with other work for the hash core in between. It may have any length. */
#pragma once

#include "hash/hash.h"

/* It starts as zeros, and is as secret as what it has been given. */
struct resumable {
    uint64_t size;
    uint32_t chaining_value[HASH_MAX_SIZE / 4];
};

/* Opens the hash where it was left. hash_update() feeds it, and one of the next two ends that. */
void resumable_resume(const struct hash *hash, const struct resumable *state);

/* `added` is the bytes since it was resumed, which here are one or more whole blocks. */
void resumable_suspend(const struct hash *hash, struct resumable *state, size_t added);

void resumable_close(const struct hash *hash, const struct resumable *state, size_t added);

/* Waits for the digest of a closed hash. Nothing else may use the core in between. */
void resumable_read(const struct hash *hash, uint8_t *digest);
