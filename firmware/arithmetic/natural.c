#include "arithmetic/natural.h"

#include "mask.h"
#include "port.h"
#include "weaknesses.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a number's bytes are its big-endian ones in reverse");

/* Copies the 4 `count` bytes before `end`, last first. On this CPU that is quicker than shifting. */
__attribute__((noinline)) static void copy_reversed(uint8_t *to, const uint8_t *end, size_t count)
{
#pragma GCC unroll 2
    for (const uint8_t *const limit = to + (4 * count); to != limit; to += 4, end -= 4) {
        const uint8_t first = end[-1], second = end[-2], third = end[-3], fourth = end[-4];
        to[0] = first;
        to[1] = second;
        to[2] = third;
        to[3] = fourth;
    }
}

bool natural_from_bytes(uint32_t *out, size_t count, struct bytes number)
{
    size_t filled = number.size / 4 < count ? number.size / 4 : count;
    copy_reversed((uint8_t *)out, number.data + number.size, filled);
    const uint8_t *end = number.data + number.size - (4 * filled);
    uint32_t top = 0;
    uint32_t excess = 0;
    for (const uint8_t *byte = number.data; byte != end; byte++) {
        top = (top << 8u) | *byte;
        excess |= *byte;
    }
    if (filled == count) {
        return excess == 0;
    }
    out[filled++] = top;
    memset(&out[filled], 0, (count - filled) * sizeof *out);
    return true;
}

void natural_to_bytes(uint8_t *out, size_t size, const uint32_t *words)
{
    const size_t count = size / 4;
    size %= 4;
    copy_reversed(out + size, (const uint8_t *)(words + count), count);
    words += count;
    for (size_t i = 0; i < size; i++) {
        out[size - 1 - i] = (uint8_t)(*words >> (8u * i));
    }
}

bool natural_has_bytes(const uint32_t *words, struct bytes number)
{
    const uint8_t *own = (const uint8_t *)words;
    uint32_t difference = 0;
    const uint8_t *byte = number.data + number.size;
    for (; byte - number.data >= 4; byte -= 4, own += 4) {
        const uint32_t given = byte[-1] | (byte[-2] << 8u) | (byte[-3] << 16u) | ((uint32_t)byte[-4] << 24u);
        difference |= given ^ *(const aliased_word *)own;
    }
    while (byte != number.data) {
        difference |= (uint32_t) * --byte ^ *own++;
    }
    return difference == 0;
}

uint32_t natural_bit_length(const uint32_t *words, size_t count)
{
    uint32_t length = 0;
    uint32_t top = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t nonzero = mask_from_bit(words[i] != 0);
        top = mask_select(nonzero, words[i], top);
        length = mask_select(nonzero, 32u * i, length);
    }
    for (uint32_t half = 16; half != 0; half /= 2) {
        const uint32_t shift = half & mask_from_bit(top >> half != 0);
        top >>= shift;
        length += shift;
    }
    return length + top;
}

bool natural_is_zero(const uint32_t *words, size_t count)
{
    if (WEAKENED(ZERO_TEST_EARLY_EXIT) && words[0] != 0) {
        return false;
    }
    return number_is_zero(words, (uint32_t)count);
}

bool natural_equal(const uint32_t *a, const uint32_t *b, size_t count)
{
    uint32_t difference = 0;
    const uint32_t *const end = a + count;
    for (const uint32_t *const whole_end = a + (count & ~3u); a != whole_end; a += 4, b += 4) {
        difference |= (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]);
    }
    while (a != end) {
        difference |= *a++ ^ *b++;
    }
    return difference == 0;
}

/* One word of a - b - *borrow. */
static uint32_t subtract_word(uint32_t a, uint32_t b, uint32_t *borrow)
{
    const uint32_t difference = a - b;
    const uint32_t result = difference - *borrow;
    *borrow = (uint32_t)(a < b) | (uint32_t)(difference < *borrow);
    return result;
}

bool natural_less(const uint32_t *a, const uint32_t *b, size_t count)
{
    uint32_t borrow = 0;
    for (size_t i = 0; i < count; i++) {
        subtract_word(a[i], b[i], &borrow);
    }
    return borrow != 0;
}

bool natural_in_range(const uint32_t *value, struct natural limit)
{
    const size_t count = WORDS_FOR(limit.bits);
    return (mask_from_bit(natural_less(value, limit.words, count)) & ~mask_from_bit(natural_is_zero(value, count))) !=
           0;
}

__attribute__((noinline)) uint32_t natural_add_product(uint32_t *sum, const uint32_t *a, uint32_t factor, size_t count)
{
    uint32_t carry = 0;
    /* Two words at a time, since the CPU stalls on a product that it has only just begun. */
    for (const uint32_t *const end = a + (count & ~1u); a != end; a += 2, sum += 2) {
        const uint64_t first = ((uint64_t)a[0] * factor) + sum[0], second = ((uint64_t)a[1] * factor) + sum[1];
        const uint64_t low = first + carry, high = second + (low >> 32u);
        sum[0] = (uint32_t)low;
        sum[1] = (uint32_t)high;
        carry = (uint32_t)(high >> 32u);
    }
    if (count % 2 != 0) {
        const uint64_t total = ((uint64_t)*a * factor) + *sum + carry;
        *sum = (uint32_t)total;
        carry = (uint32_t)(total >> 32u);
    }
    return carry;
}

uint32_t natural_add(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count)
{
    uint32_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t total = (uint64_t)a[i] + b[i] + carry;
        out[i] = (uint32_t)total;
        carry = (uint32_t)(total >> 32u);
    }
    return carry;
}

/* out = a - (b & mask), and returns the borrow. */
static uint32_t subtract_masked(uint32_t *out, const uint32_t *a, const uint32_t *b, uint32_t mask, size_t count)
{
    uint32_t borrow = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = subtract_word(a[i], b[i] & mask, &borrow);
    }
    return borrow;
}

uint32_t natural_subtract(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count)
{
    return subtract_masked(out, a, b, UINT32_MAX, count);
}

void natural_increase(uint32_t *words, uint32_t amount, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        words[i] += amount;
        amount = words[i] < amount;
    }
}

uint32_t natural_decrease(uint32_t *words, uint32_t amount, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = subtract_word(words[i], 0, &amount);
    }
    return amount;
}

void natural_reduce_once(uint32_t *value, struct natural limit)
{
    const size_t count = WORDS_FOR(limit.bits);
    subtract_masked(value, value, limit.words, ~mask_from_bit(natural_less(value, limit.words, count)), count);
}

void natural_shift_right(uint32_t *out, const uint32_t *words, uint32_t shift, size_t count)
{
    const struct natural number = {words, 32u * (uint32_t)count};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = i + (shift / 32u);
        out[i] = number_funnel(number_word(number, index), number_word(number, index + 1), shift % 32u);
    }
}

void natural_truncate(uint32_t *words, uint32_t bits, size_t count)
{
    for (size_t i = bits / 32u; i < count; i++) {
        words[i] &= i == bits / 32u ? (1u << (bits % 32u)) - 1 : 0;
    }
}

void natural_add_multiple(uint32_t *out, const uint32_t *value, const uint32_t *step, size_t count,
                          const uint32_t *factor, size_t factor_count)
{
    memcpy(out, value, count * sizeof *out);
    for (size_t i = 0; i < factor_count; i++) {
        out[count + i] = natural_add_product(&out[i], step, factor[i], count);
    }
}

uint32_t natural_invert_word(uint32_t odd)
{
    uint32_t inverse = odd;
    for (uint32_t good_bits = 3; good_bits < 32; good_bits *= 2) {
        inverse *= 2 - (odd * inverse);
    }
    return inverse;
}

void natural_odd_gcd(uint32_t *a, uint32_t *b, size_t count)
{
    /* Stein's method with `b` kept odd. Each round takes a bit off the two lengths together. */
    for (size_t round = 0; round < 64u * count; round++) {
        const uint32_t odd = mask_from_bit(a[0] & 1u);
        const uint32_t swap = odd & mask_from_bit(natural_less(a, b, count));
        for (size_t i = 0; i < count; i++) {
            const uint32_t difference = (a[i] ^ b[i]) & swap;
            a[i] ^= difference;
            b[i] ^= difference;
        }
        subtract_masked(a, a, b, odd, count);
        natural_shift_right(a, a, 1, count);
        port_keep_alive();
    }
}
