/* ghash.h on the CPU. */
#include "arithmetic/ghash.h"

#include "arithmetic/software/binary/polynomial.h"

static const struct polynomial_modulus modulus = {128, {0x87, 0, 0, 0, 1}, 4, {0, 1, 2, 7}};

/* GCM has the lowest power in each byte's top bit. */
static uint32_t mirror_bytes(uint32_t word)
{
    word = ((word & 0x0F0F0F0Fu) << 4u) | ((word >> 4u) & 0x0F0F0F0Fu);
    word = ((word & 0x33333333u) << 2u) | ((word >> 2u) & 0x33333333u);
    return ((word & 0x55555555u) << 1u) | ((word >> 1u) & 0x55555555u);
}

void ghash_start(struct ghash *ghash, const uint32_t key[GHASH_WORDS])
{
    for (size_t i = 0; i < GHASH_WORDS; i++) {
        ghash->key[i] = mirror_bytes(key[i]);
    }
}

enum status ghash_add(struct ghash *ghash, const aliased_word *blocks, size_t count)
{
    for (; count != 0; count--) {
        for (size_t i = 0; i < GHASH_WORDS; i++) {
            ghash->sum[i] ^= mirror_bytes(*blocks++);
        }
        polynomial_multiply(ghash->sum, ghash->sum, ghash->key, &modulus);
    }
    return STATUS_OK;
}

void ghash_take(struct ghash *ghash, uint32_t block[GHASH_WORDS])
{
    for (size_t i = 0; i < GHASH_WORDS; i++) {
        block[i] = mirror_bytes(ghash->sum[i]);
        ghash->sum[i] = 0;
    }
}
