/* A secret as two random numbers, so that no word in RAM, on the bus or in a register depends on it alone.
 * Power follows the bits that change, so like words of the two must never follow each other: each has its own pass. */
#pragma once

#include "arithmetic/natural.h"
#include "random/random.h"
#include "registers.h"

/* Only stored keys are shared. */
#ifdef FLASH_REGISTERS
#define SHARES_ARE_BUILT true
#else
#define SHARES_ARE_BUILT false
#endif

/* The number `sum` - `mask`, where each has a word more than the secret. Without a mask, `sum` is the plain secret. */
struct shares {
    const uint32_t *sum;
    const uint32_t *mask;
};

/* The words of a `struct share_area`: two shares, a seed, one that keeps the sum of all as it was, and an end mark. */
#define SHARE_AREA_WORDS(width, seed_words) ((2u * (width)) + (seed_words) + 2u)

/* Where a key has its shares. */
struct share_area {
    uint32_t *words; /* NULL if it has none. */
    uint32_t width;  /* Of one share, in words. */
    uint32_t seed_words;
    /* Moves both shares by `width` random words, and keeps the secret. */
    void (*mix)(uint32_t *words, const uint32_t *fresh, size_t width);
};

/* Where the seed starts in an area's words. */
static inline size_t shares_seed_index(const struct share_area *area)
{
    return 2 * area->width;
}

/* An area's `mix` for a secret that is held as a `struct shares`. */
void shares_mix_sum(uint32_t *words, const uint32_t *fresh, size_t width);

/* For a secret of `count` words. */
static inline struct shares shares_at(const uint32_t *words, size_t count, bool is_shared)
{
    return (struct shares){words, SHARES_ARE_BUILT && is_shared ? &words[count + 1] : NULL};
}

/* Masks a plain secret in the first share's place, and the seed. The second share must be zero. */
enum status shares_split(struct share_area area);

/* Gives the area new shares and a new seed, and then forgets it, so that a second call does nothing. The sum of its
 * words stays, and so a record's checksum, unless a fault has struck. */
void shares_renew(struct share_area *area);

/* The step of a background task whose context is a `struct share_area`: shares_renew() and random_settle(). */
bool shares_renew_beside(void *area);

/* To a number that has the sum's lower `count` words in it, adds the top one and takes the mask away. */
void shares_unmask(uint32_t *out, struct shares secret, size_t count, size_t further_count);

/* natural_add_multiple(), which never forms the secret itself. */
static inline __attribute__((always_inline)) void shares_add_multiple(uint32_t *out, struct shares secret,
                                                                      const uint32_t *step, size_t count,
                                                                      const uint32_t *factor, size_t factor_count)
{
    natural_add_multiple(out, secret.sum, step, count, factor, factor_count);
    if (SHARES_ARE_BUILT && secret.mask != NULL) {
        shares_unmask(out, secret, count, factor_count);
    }
}
