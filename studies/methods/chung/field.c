#include "field.h"

#include "word_inverse.h"

#include <string.h>

static inline uint32_t below_prime(uint32_t value)
{
    return value - (value >= PRIME ? PRIME : 0);
}

/* For a value below 2^40. The paper's coprocessor divides; here 2^16 is replaced by 165, three times. */
static inline uint32_t reduce(uint64_t value)
{
    COUNT(REDUCTIONS, 1);
    const uint32_t excess = 0x10000u - PRIME;
    uint32_t folded = ((uint32_t)(value >> 16u) * excess) + ((uint32_t)value & 0xFFFFu);
    folded = ((folded >> 16u) * excess) + (folded & 0xFFFFu);
    return below_prime(((folded >> 16u) * excess) + (folded & 0xFFFFu));
}

static inline uint64_t times(uint32_t a, uint32_t b)
{
    COUNT(WORD_PRODUCTS, 1);
    const uint32_t product = a * b;
    return product;
}

NEAR void chung_add(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)domain;
    for (size_t j = 0; j < DEGREE; j++) {
        out[j] = below_prime(a[j] + b[j]);
    }
}

NEAR void chung_subtract(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)domain;
    for (size_t j = 0; j < DEGREE; j++) {
        out[j] = below_prime(a[j] + PRIME - b[j]);
    }
}

/* The first `count` coefficients, by columns, with one reduction each. */
static void multiply_columns(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count)
{
    element own;
    uint32_t wrapped[2 * DEGREE]; /* The coefficients of b / x^10, and then of b. */
    UNROLLED
    for (size_t j = 0; j < DEGREE; j++) {
        own[j] = a[j];
        wrapped[j] = below_prime(2 * b[j]);
        wrapped[DEGREE + j] = b[j];
    }
    for (size_t column = 0; column < count; column++) {
        uint64_t sum = 0;
        UNROLLED
        for (size_t j = 0; j < DEGREE; j++) {
            sum += times(own[j], wrapped[DEGREE + column - j]);
        }
        out[column] = reduce(sum);
    }
}

void chung_multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)domain;
    COUNT(PRODUCTS, 1);
    multiply_columns(out, a, b, DEGREE);
}

/* The terms of x^power in the unreduced square. */
INLINE uint64_t square_column(const uint32_t *a, size_t power)
{
    uint64_t sum = 0;
    UNROLLED
    for (size_t j = 0; j < DEGREE; j++) {
        if (2 * j < power && power - j < DEGREE) {
            sum += times(a[j], a[power - j]);
        }
    }
    return (2 * sum) + (power % 2 == 0 ? times(a[power / 2], a[power / 2]) : 0);
}

void chung_square(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b, (void)domain;
    COUNT(SQUARES, 1);
    uint64_t columns[DEGREE];
    UNROLLED
    for (size_t column = 0; column < DEGREE; column++) {
        columns[column] = square_column(a, column) + (2 * square_column(a, DEGREE + column));
    }
    for (size_t column = 0; column < DEGREE; column++) {
        out[column] = reduce(columns[column]);
    }
}

/* out = a^(p^steps), which only scales the coefficients. */
static void frobenius(uint32_t *out, const uint32_t *a, size_t steps, const struct domain *domain)
{
    const uint32_t *roots = ((const struct chung_constants *)domain->constants)->roots;
    for (size_t j = 0; j < DEGREE; j++) {
        out[j] = reduce(times(a[j], roots[j * steps % DEGREE]));
    }
}

/* Of the constant term alone. */
NEAR void chung_subfield_invert(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b, (void)domain;
    const uint32_t inverse = word_inverse(a[0], PRIME);
    memset(out, 0, sizeof(element));
    out[0] = inverse;
}

/* a^(r-1) / a^r, where r = 1 + p + ... + p^9 and a^r lies in GF(p): four products and four maps. */
void chung_invert(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b;
    COUNT(INVERSES, 1);
    element first, power, mapped;
    frobenius(first, a, 1, domain);
    multiply_columns(power, first, a, DEGREE);
    for (size_t steps = 2; steps <= 4; steps *= 2) {
        frobenius(mapped, power, steps, domain);
        multiply_columns(power, power, mapped, DEGREE);
    }
    frobenius(mapped, power, 2, domain);
    multiply_columns(power, first, mapped, DEGREE);
    uint32_t norm = 0;
    multiply_columns(&norm, power, a, 1);
    const uint32_t inverse = word_inverse(norm, PRIME);
    for (size_t j = 0; j < DEGREE; j++) {
        out[j] = reduce(times(power[j], inverse));
    }
}
