/* Any hash of a message that comes in pieces, with other work for the hash core in between. It may have any length. */
#pragma once

#include "hash/hash.h"

/* It starts as zeros, and is as secret as what it has been given. */
struct resumable {
    uint64_t size;
    uint32_t chaining_value[HASH_MAX_SIZE / 4];
};

/* `blocks` is a whole number of the hash's. */
void resumable_add(const struct hash *hash, struct resumable *state, struct bytes blocks);

/* `last` may have any size, and `digest` may overlap it. */
void resumable_finish(const struct hash *hash, const struct resumable *state, struct bytes last, uint8_t *digest);
