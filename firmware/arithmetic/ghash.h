/* GCM's hash (SP 800-38D, 6.4), on the binary engine or in software. Time and addresses depend only on counts.
 * A block is 16 bytes as they lie in a message. */
#pragma once

#include "number.h"
#include "wire.h"

#include <stddef.h>

enum { GHASH_WORDS = 4 };

/* Both are secret, and in the back end's own form. */
struct ghash {
    uint32_t key[GHASH_WORDS];
    uint32_t sum[GHASH_WORDS];
};

/* For a zeroed `ghash`. */
void ghash_start(struct ghash *ghash, const uint32_t key[GHASH_WORDS]);

/* It leaves nothing in the engine. */
enum status ghash_add(struct ghash *ghash, const aliased_word *blocks, size_t count);

/* Gives the hash as a block, and starts another under the same key. */
void ghash_take(struct ghash *ghash, uint32_t block[GHASH_WORDS]);
