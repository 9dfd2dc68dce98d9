#include "binary/operations.h"

#include "binary/curve.h"

enum { LEFT = BINARY_FIRST_FREE, RIGHT };
enum { MAX_WORDS = WORDS_FOR(BINARY_MAX_DEGREE) };

_Static_assert(MONPRO_BINARY_MAX_DEGREE == BINARY_MAX_DEGREE, "the public limit is the engine's");

static const uint32_t one[MAX_WORDS] = {1};

static bool is_polynomial(struct monpro_number polynomial)
{
    return polynomial.bits > 2 && number_is_modulus(polynomial, BINARY_MAX_DEGREE + 1);
}

static bool is_element(const uint32_t *words, struct monpro_number polynomial)
{
    return number_fits((struct monpro_number){words, polynomial.bits - 1}, BINARY_MAX_DEGREE);
}

static bool is_curve(const struct monpro_binary_curve *curve)
{
    return is_polynomial(curve->polynomial) && number_is_modulus(curve->order, BINARY_MAX_DEGREE) &&
           is_element(curve->a, curve->polynomial) && is_element(curve->b, curve->polynomial) && curve->root_b != NULL;
}

/* Only a scrub clears a fault. */
static enum operation_result finish_with(const struct binary *field, uint32_t *out, uint32_t source)
{
    binary_store(field, out, source);
    const enum operation_result result = operation_judge(field->engine, OPERATION_DONE, out, WORDS_FOR(field->degree));
    if (result != OPERATION_DONE) {
        binary_scrub(field->engine);
    }
    return result;
}

enum operation_result operate_binary_multiply(const struct engine *engine, uint32_t *out, const uint32_t *left,
                                              const uint32_t *right, struct monpro_number polynomial)
{
    if (!is_polynomial(polynomial) || !is_element(left, polynomial) || !is_element(right, polynomial)) {
        return OPERATION_REFUSED;
    }
    const struct binary field = binary_enter(engine, natural_of(polynomial));
    binary_load(&field, LEFT, left);
    binary_load(&field, RIGHT, right);
    binary_multiply(&field, LEFT, LEFT, RIGHT);
    return finish_with(&field, out, LEFT);
}

enum operation_result operate_binary_prepare(const struct engine *engine, const struct monpro_binary_curve *curve)
{
    if (!is_curve(curve)) {
        return OPERATION_REFUSED;
    }
    /* Squaring m times is the identity. */
    const struct binary field = binary_enter(engine, natural_of(curve->polynomial));
    binary_load(&field, LEFT, curve->b);
    for (uint32_t i = 1; i < field.degree; i++) {
        binary_square(&field, LEFT, LEFT);
    }
    return finish_with(&field, curve->root_b, LEFT);
}

static bool is_scalar(const uint32_t *scalar, struct monpro_number order)
{
    uint32_t borrow = 0;
    for (uint32_t i = 0; i < WORDS_FOR(order.bits); i++) {
        borrow = (uint32_t)(((uint64_t)scalar[i] - order.words[i] - borrow) >> 63u);
    }
    return borrow != 0 && !number_is_zero(scalar, WORDS_FOR(order.bits));
}

/* Whether root_b^2 = b. */
static bool is_prepared(const struct binary *field, const struct monpro_binary_curve *curve)
{
    uint32_t difference[MAX_WORDS];
    binary_load(field, LEFT, curve->root_b);
    binary_square(field, LEFT, LEFT);
    binary_load(field, RIGHT, curve->b);
    binary_add(field, LEFT, LEFT, RIGHT);
    binary_store(field, difference, LEFT);
    return number_is_zero(difference, WORDS_FOR(field->degree));
}

static enum operation_result multiply_on_curve(const struct binary *field, uint32_t *out, const uint32_t *scalar,
                                               const uint32_t *point, const struct monpro_binary_curve *curve)
{
    const uint32_t count = WORDS_FOR(field->degree);
    binary_set_curve(field, curve->a, curve->root_b);
    binary_point_load(field, point, point + count);
    if (!binary_is_on_curve(field)) {
        return OPERATION_REFUSED;
    }
    uint32_t usable[MAX_WORDS];
    const uint32_t negate = binary_avoid_last_scalar(usable, scalar, natural_of(curve->order));
    const bool b_is_one = curve->b[0] == 1 && number_is_zero(curve->b + 1, count - 1);
    binary_load(field, BINARY_REGISTER_FACTOR, one);
    binary_point_multiply(field, (struct natural){usable, curve->order.bits}, b_is_one);
    operation_erase(usable, sizeof usable);

    binary_point_store(field, out, out + count, negate);
    return binary_is_on_curve(field) ? OPERATION_DONE : OPERATION_FAULT;
}

enum operation_result operate_binary_point_multiply(const struct engine *engine, uint32_t *out, const uint32_t *scalar,
                                                    const uint32_t *point, const struct monpro_binary_curve *curve)
{
    if (!is_curve(curve) || !is_element(curve->root_b, curve->polynomial) || !is_scalar(scalar, curve->order)) {
        return OPERATION_REFUSED;
    }
    const uint32_t count = WORDS_FOR(curve->polynomial.bits - 1);
    if (!is_element(point, curve->polynomial) || !is_element(point + count, curve->polynomial) ||
        number_is_zero(point, count)) {
        return OPERATION_REFUSED;
    }
    const struct binary field = binary_enter(engine, natural_of(curve->polynomial));
    if (!is_prepared(&field, curve) && engine_fault(engine) == ENGINE_SOUND) {
        return OPERATION_REFUSED;
    }
    enum operation_result result = multiply_on_curve(&field, out, scalar, point, curve);
    result = operation_judge(engine, result, out, 2 * count);
    binary_scrub(engine);
    return result;
}
