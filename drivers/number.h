/* How the drivers take long numbers: as 32-bit words, least significant first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WORDS_FOR(bits) (((bits) + 31u) / 32u)

/* A word that may be read or written where bytes lie. */
typedef uint32_t __attribute__((may_alias)) aliased_word;

/* A number below 2^bits, in WORDS_FOR(bits) words. `bits` is never secret. */
struct natural {
    const uint32_t *words;
    uint32_t bits;
};

/* An odd modulus above 1, exactly value.bits long. */
struct modulus {
    struct natural value;
    const uint32_t *r_squared; /* R^2 mod value, as long as the value. */
    uint32_t scale_bits;       /* Zero, or for a public modulus the length of -1/value mod 2^34. */
};

/* Added to `scale_bits` if the build has put the prime engine's first five registers after `r_squared`, packed. */
#define MODULUS_IS_PREPARED 0x100u

/* The 32 bits of high:low that start at bit `shift`, for shift < 32. */
static inline uint32_t number_funnel(uint32_t low, uint32_t high, uint32_t shift)
{
    return (low >> shift) | ((high << 1u) << (31u - shift));
}

/* What a left shift by less than 32 pushes out of a word. */
static inline uint32_t number_spill(uint32_t word, uint32_t shift)
{
    return (word >> 1u) >> (31u - shift);
}

/* Zero outside the number, on either side. `index` is public. */
static inline uint32_t number_word(struct natural number, uint32_t index)
{
    return index < WORDS_FOR(number.bits) ? number.words[index] : 0;
}

/* Time depends only on `count`. */
static inline bool number_is_zero(const uint32_t *words, uint32_t count)
{
    uint32_t any = 0;
    for (uint32_t i = 0; i < count; i++) {
        any |= words[i];
    }
    return any == 0;
}

/* The XOR of its words. */
static inline uint32_t number_fold(struct natural number)
{
    uint32_t fold = 0;
    const uint32_t *word = number.words, *const end = word + WORDS_FOR(number.bits);
    for (; end - word >= 4; word += 4) {
        fold ^= word[0] ^ word[1] ^ word[2] ^ word[3];
    }
    for (; word != end; word++) {
        fold ^= *word;
    }
    return fold;
}
