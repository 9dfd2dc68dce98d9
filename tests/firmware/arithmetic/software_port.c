/* What the software back ends need around them when they are built as a library for the tests' own machine. */
#include "arithmetic/curve.h"
#include "arithmetic/inverse.h"
#include "random/random.h"

#include <string.h>

/* Blinding must not change a result, so any values will do, as long as they vary. */
enum status random_fill(void *out, size_t size)
{
    static uint32_t state = 1;
    for (size_t i = 0; i < size; i++) {
        state = (state * 1664525u) + 1013904223u;
        ((uint8_t *)out)[i] = (uint8_t)(state >> 24u);
    }
    return STATUS_OK;
}

enum status random_fill_early(void *out, size_t size)
{
    return random_fill(out, size);
}

void random_settle(void)
{
}

const struct background_task random_settling; /* Software never waits. */

void invert(uint32_t *out, const uint32_t *value, const uint32_t *modulus, uint32_t bits)
{
    uint32_t number[INVERSE_MAX_WORDS];
    memcpy(number, value, sizeof *value * WORDS_FOR(bits));
    const struct natural inverse = inverse_of(number, (struct natural){modulus, bits});
    for (uint32_t i = 0; i < WORDS_FOR(inverse.bits); i++) {
        out[i] = inverse.words[i];
    }
}

enum status check_point(uint32_t code, const struct point *point)
{
    return curve_find(code)->arithmetic->check(curve_find(code), point);
}

enum status multiply_point(uint32_t code, const uint32_t *scalar, const struct point *point, struct point *result)
{
    return curve_find(code)->arithmetic->multiply(curve_find(code), scalar, point, result);
}

bool combination_has_x(uint32_t code, const uint32_t *base_scalar, const uint32_t *scalar, const struct point *point,
                       const uint32_t *r)
{
    return curve_find(code)->arithmetic->verify(curve_find(code), base_scalar, scalar, point, r) == STATUS_OK;
}
