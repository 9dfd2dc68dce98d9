#include "prime/operations.h"

#include "prime/points.h"

enum { X = PRIME_REGISTER_RESIDUES, Y, LEFT, RIGHT };
enum { CURVE_A = PRIME_REGISTER_CURVE_CONSTANTS, CURVE_A_SQUARED, CURVE_THREE_B };
enum { UNIT = PRIME_REGISTER_ONE, SUM = PRIME_REGISTER_SUM, ADDEND = PRIME_REGISTER_ADDEND };

static uint32_t element_words(const struct prime *prime)
{
    return WORDS_FOR(prime->modulus_bits);
}

static bool is_modulus(const struct monpro_modulus *modulus, uint32_t max_bits)
{
    return number_is_modulus(modulus->value, max_bits) && modulus->r_squared != NULL;
}

/* False unless r_squared is R^2: UNIT is r_squared / R, so only then is its plain value 1.
 * Not inlined, so that its buffer adds neither to the stack of the operation nor to that of entering. */
__attribute__((noinline)) static bool is_prepared(const struct prime *prime, const struct monpro_modulus *modulus)
{
    uint32_t unit[WORDS_FOR(MONPRO_PRIME_MAX_BITS)];
    prime_store(prime, unit, UNIT);
    unit[0] ^= 1u;
    return number_fits((struct monpro_number){modulus->r_squared, modulus->value.bits}, MONPRO_PRIME_MAX_BITS) &&
           number_is_zero(unit, element_words(prime));
}

static bool enter(struct prime *prime, const struct monpro_modulus *modulus)
{
    prime_enter(prime, &(struct modulus){.value = natural_of(modulus->value), .r_squared = modulus->r_squared});
    return is_prepared(prime, modulus);
}

/* After enter() has failed, which a fault can cause too. A refusal leaves `out` alone, as it may be an operand. */
static enum operation_result refuse_modulus(struct prime *prime, uint32_t *out, uint32_t elements)
{
    const enum operation_result result =
        engine_fault(prime->engine) == ENGINE_SOUND
            ? OPERATION_REFUSED
            : operation_judge(prime->engine, OPERATION_FAULT, out, elements * element_words(prime));
    prime_scrub(prime);
    return result;
}

/* Only a scrub clears a fault. */
static enum operation_result finish_product(struct prime *prime, uint32_t *out)
{
    const enum operation_result result = operation_judge(prime->engine, OPERATION_DONE, out, element_words(prime));
    if (result != OPERATION_DONE) {
        prime_scrub(prime);
    }
    return result;
}

enum operation_result operate_prime_prepare(const struct engine *engine, const struct monpro_modulus *modulus)
{
    if (!is_modulus(modulus, MONPRO_PRIME_MAX_BITS)) {
        return OPERATION_REFUSED;
    }
    struct prime prime = {.engine = engine};
    prime_prepare(&prime, natural_of(modulus->value), modulus->r_squared);
    return finish_product(&prime, modulus->r_squared);
}

enum operation_result operate_prime_multiply(const struct engine *engine, uint32_t *out, const uint32_t *left,
                                             const uint32_t *right, const struct monpro_modulus *modulus)
{
    if (!is_modulus(modulus, MONPRO_PRIME_MAX_BITS)) {
        return OPERATION_REFUSED;
    }
    struct prime prime = {.engine = engine};
    if (!enter(&prime, modulus)) {
        return refuse_modulus(&prime, out, 1);
    }
    prime_load_element(&prime, X, left);
    prime_load_element(&prime, Y, right);
    prime_multiply(&prime, X, X, Y);
    prime_store(&prime, out, X);
    return finish_product(&prime, out);
}

enum operation_result operate_prime_power(const struct engine *engine, uint32_t *out, const uint32_t *base,
                                          struct monpro_number exponent, const struct monpro_modulus *modulus)
{
    if (!is_modulus(modulus, MONPRO_PRIME_MAX_BITS) || !number_fits(exponent, MONPRO_PRIME_MAX_BITS)) {
        return OPERATION_REFUSED;
    }
    struct prime prime = {.engine = engine};
    if (!enter(&prime, modulus)) {
        return refuse_modulus(&prime, out, 1);
    }
    prime_load_element(&prime, X, base);
    prime_power(&prime, X, X, natural_of(exponent));
    prime_store(&prime, out, X);
    const enum operation_result result = operation_judge(engine, OPERATION_DONE, out, element_words(&prime));
    prime_scrub(&prime);
    return result;
}

static void set_curve(const struct prime *prime, const struct monpro_prime_curve *curve)
{
    prime_load_element(prime, CURVE_A, curve->a);
    prime_multiply(prime, CURVE_A_SQUARED, CURVE_A, CURVE_A);
    prime_load_element(prime, LEFT, curve->b);
    prime_add(prime, RIGHT, LEFT, LEFT);
    prime_add(prime, RIGHT, RIGHT, LEFT);
    prime_multiply(prime, CURVE_THREE_B, RIGHT, UNIT);

    prime_add(prime, LEFT, UNIT, UNIT);
    prime_add(prime, LEFT, LEFT, UNIT);
    prime_add(prime, LEFT, LEFT, CURVE_A);
    engine_set_option(prime->engine, !prime_is_zero(prime, LEFT));
}

static bool is_on_curve(const struct prime *prime, const uint32_t *point, const struct monpro_prime_curve *curve)
{
    return prime_is_on_curve(prime, point, point + element_words(prime), curve->a, curve->b);
}

/* SUM = scalar * (X, Y). The engine multiplies by scalar | 1, which is one too many if the scalar is even. With that
 * excess e, the point (e X : 1 - e - e Y : e) is -(X, Y) or infinity, and adding it needs no branch. */
static void multiply_point(const struct prime *prime, struct monpro_number scalar)
{
    prime_point_copy(prime, SUM, X);
    prime_point_multiply(prime, natural_of(scalar)); /* It never reads the lowest bit. */

    const uint32_t excess = ~scalar.words[0] & 1u;
    prime_load(prime, ADDEND + PRIME_Z, (struct natural){&excess, 1});
    prime_multiply(prime, ADDEND + PRIME_X, X, ADDEND + PRIME_Z);
    prime_multiply(prime, LEFT, Y, ADDEND + PRIME_Z);
    prime_add(prime, LEFT, LEFT, ADDEND + PRIME_Z);
    prime_subtract(prime, LEFT, UNIT, LEFT);
    prime_multiply(prime, ADDEND + PRIME_Y, LEFT, UNIT);
    prime_point_add(prime, ADDEND);
}

static enum operation_result multiply_on_curve(const struct prime *prime, uint32_t *out, struct monpro_number scalar,
                                               const uint32_t *point, const struct monpro_prime_curve *curve)
{
    if (!is_on_curve(prime, point, curve)) {
        return OPERATION_REFUSED;
    }
    set_curve(prime, curve);
    prime_point_load(prime, X, point, point + element_words(prime), UNIT);
    multiply_point(prime, scalar);
    if (prime_is_zero(prime, SUM + PRIME_Z)) {
        return OPERATION_AT_INFINITY;
    }
    prime_point_copy(prime, X, SUM);
    prime_point_store(prime, out, out + element_words(prime), curve->field.value.words);
    return is_on_curve(prime, out, curve) ? OPERATION_DONE : OPERATION_FAULT;
}

enum operation_result operate_prime_point_multiply(const struct engine *engine, uint32_t *out,
                                                   struct monpro_number scalar, const uint32_t *point,
                                                   const struct monpro_prime_curve *curve)
{
    if (!is_modulus(&curve->field, MONPRO_PRIME_CURVE_MAX_BITS) || !number_fits(scalar, MONPRO_PRIME_MAX_BITS)) {
        return OPERATION_REFUSED;
    }
    struct prime prime = {.engine = engine};
    if (!enter(&prime, &curve->field)) {
        return refuse_modulus(&prime, out, 2);
    }
    enum operation_result result = multiply_on_curve(&prime, out, scalar, point, curve);
    result = operation_judge(engine, result, out, 2 * element_words(&prime));
    prime_scrub(&prime);
    return result;
}

void operate_prime_erase(const struct engine *engine)
{
    prime_scrub(&(struct prime){.engine = engine});
}
