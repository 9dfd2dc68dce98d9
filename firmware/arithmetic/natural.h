/* Natural numbers as arrays of 32-bit words, least significant first.
 * Time and addresses depend only on the lengths given, unless a function says otherwise. */
#pragma once

#include "bytes.h"
#include "number.h"

#define BYTES_FOR(bits) (((bits) + 7u) / 8u)

#define NATURAL_MAX_BITS 4096u
#define NATURAL_MAX_WORDS WORDS_FOR(NATURAL_MAX_BITS)

/* Returns false if the number does not fit in `count` words. */
bool natural_from_bytes(uint32_t *out, size_t count, struct bytes number);

/* Writes the low `size` bytes, which `words` must have. */
void natural_to_bytes(uint8_t *out, size_t size, const uint32_t *words);

/* Whether natural_to_bytes() would write those bytes. */
bool natural_has_bytes(const uint32_t *words, struct bytes number);

uint32_t natural_bit_length(const uint32_t *words, size_t count);
bool natural_is_zero(const uint32_t *words, size_t count);
bool natural_equal(const uint32_t *a, const uint32_t *b, size_t count);
bool natural_less(const uint32_t *a, const uint32_t *b, size_t count);

/* Whether 0 < value < limit. */
bool natural_in_range(const uint32_t *value, struct natural limit);

/* Adds a * factor to `sum`, and returns the word carried out. */
uint32_t natural_add_product(uint32_t *sum, const uint32_t *a, uint32_t factor, size_t count);

/* Returns the carry. `out` may be either operand. */
uint32_t natural_add(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count);

/* Returns the borrow. `out` may be either operand. */
uint32_t natural_subtract(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count);

/* Adds one word in place, and drops the carry. */
void natural_increase(uint32_t *words, uint32_t amount, size_t count);

/* Subtracts one word in place, and returns the borrow. */
uint32_t natural_decrease(uint32_t *words, uint32_t amount, size_t count);

/* Subtracts `limit` from a value below twice that, unless it is below `limit` already. */
void natural_reduce_once(uint32_t *value, struct natural limit);

/* `shift` is public. `out` may be `words`. */
void natural_shift_right(uint32_t *out, const uint32_t *words, uint32_t shift, size_t count);

/* Clears every bit from `bits` upwards. */
void natural_truncate(uint32_t *words, uint32_t bits, size_t count);

/* out = value + factor * step, in count + factor_count words. `out` overlaps no operand. */
void natural_add_multiple(uint32_t *out, const uint32_t *value, const uint32_t *step, size_t count,
                          const uint32_t *factor, size_t factor_count);

/* 1 / odd, modulo 2^32. */
uint32_t natural_invert_word(uint32_t odd);

/* Replaces `b` with the greatest common divisor of two odd numbers, and `a` with zero. */
void natural_odd_gcd(uint32_t *a, uint32_t *b, size_t count);
