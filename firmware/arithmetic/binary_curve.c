#include "arithmetic/binary_curve.h"

#include "arithmetic/binary_field.h"
#include "binary/curve.h"
#include "random/random.h"
#include "weaknesses.h"

#include <string.h>

enum {
    X = BINARY_REGISTER_X,
    Y = BINARY_REGISTER_Y,
    ROOT_B = BINARY_REGISTER_ROOT_B,
    CURVE_A = BINARY_CURVE_A,
    FIRST,
    SECOND,
};

_Static_assert(CURVE_MAX_BITS == BINARY_MAX_DEGREE, "a coordinate is as long as the longest element");

typedef uint32_t element[CURVE_MAX_WORDS];

static const element zero = {0};
static const element one = {1};

/* As check() or commit() has left it, with its point in X and Y. */
static struct binary checked_field;

static struct binary enter(const struct curve *curve)
{
    const struct binary_curve *constants = curve->field;
    const struct binary field = binary_field_enter((struct natural){constants->polynomial, curve->field_bits + 1});
    binary_set_curve(&field, constants->a_is_one ? one : zero, constants->root_b);
    return field;
}

static void store_point(const struct binary *field, struct point *point, uint32_t negate)
{
    memset(point, 0, sizeof *point);
    binary_point_store(field, point->x, point->y, negate);
}

static bool trace(const struct curve *curve, const element value)
{
    const struct binary_curve *constants = curve->field;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < WORDS_FOR(curve->field_bits); i++) {
        sum ^= value[i] & constants->trace_mask[i];
    }
    for (uint32_t half = 16; half != 0; half /= 2) {
        sum ^= sum >> half;
    }
    return (sum & 1u) != 0;
}

/* The subgroup is the doubles for cofactor 2, and their doubles for 4. A point is a double when its x has a's trace. */
static bool is_in_subgroup(const struct curve *curve, const struct binary *field, const struct point *point)
{
    const struct binary_curve *constants = curve->field;
    if (trace(curve, point->x) != constants->a_is_one) {
        return false;
    }
    if (constants->a_is_one) {
        return true;
    }
    /* With l^2 + l = x, the halves have the square root of y + l x, or of y + l x + x, as their x: one trace for all.
     */
    element half_x_squared;
    binary_half_trace(field, FIRST, X);
    binary_multiply(field, FIRST, FIRST, X);
    binary_add(field, FIRST, FIRST, Y);
    binary_store(field, half_x_squared, FIRST);
    return !trace(curve, half_x_squared);
}

static enum status check(const struct curve *curve, const struct point *point)
{
    if (!binary_field_contains(curve->field_bits, point->x) || !binary_field_contains(curve->field_bits, point->y)) {
        return STATUS_BAD_POINT;
    }
    checked_field = enter(curve);
    binary_point_load(&checked_field, point->x, point->y);
    if (!binary_is_on_curve(&checked_field)) {
        return binary_field_verdict(false, STATUS_BAD_POINT);
    }
    return binary_field_verdict(is_in_subgroup(curve, &checked_field, point), STATUS_WRONG_SUBGROUP);
}

/* y = x z, where z^2 + z = x + a + b / x^2 and z ends in `y_bit`. Without such a z, check() refuses the point. */
static enum status decompress(const struct curve *curve, struct point *point, bool y_bit)
{
    if (!binary_field_contains(curve->field_bits, point->x)) {
        return STATUS_BAD_POINT;
    }
    if (natural_is_zero(point->x, CURVE_MAX_WORDS)) {
        return STATUS_WRONG_SUBGROUP; /* The point of order 2. */
    }
    const struct binary field = enter(curve);
    binary_load(&field, X, point->x);
    binary_invert(&field, FIRST, X);
    binary_multiply(&field, FIRST, FIRST, ROOT_B);
    binary_square(&field, FIRST, FIRST);
    binary_add(&field, FIRST, FIRST, X);
    binary_add(&field, FIRST, FIRST, CURVE_A);
    binary_half_trace(&field, FIRST, FIRST);

    element z;
    binary_store(&field, z, FIRST);
    z[0] = (z[0] & ~1u) | y_bit;
    binary_load(&field, FIRST, z);
    binary_multiply(&field, Y, X, FIRST);
    store_point(&field, point, 0);
    return binary_field_finish();
}

/* Puts the point, or the base point if NULL, in X and Y. */
static void load_point(const struct curve *curve, const struct binary *field, const struct point *point)
{
    const struct binary_curve *constants = curve->field;
    binary_point_load(field, point != NULL ? point->x : constants->base_x,
                      point != NULL ? point->y : constants->base_y);
}

/* Multiplies the point in X and Y. */
static void run_ladder(const struct curve *curve, const struct binary *field, struct natural scalar,
                       const element factor)
{
    const struct binary_curve *constants = curve->field;
    binary_load(field, BINARY_REGISTER_FACTOR, factor);
    binary_point_multiply(field, scalar, constants->b_is_one);
}

static void multiply_blinded(const struct curve *curve, struct binary field, const struct curve_blinding *blinding,
                             const struct background_task *task)
{
    field.background_task = task;
    run_ladder(curve, &field, curve_blinded_scalar(curve, blinding), blinding->z);
    random_settle();
}

/* Multiplies the point in X and Y by a secret. Its y is still to be negated where `negate` says so. */
static enum status multiply_loaded(const struct curve *curve, const struct binary *field, struct shares scalar,
                                   uint32_t *negate, const struct background_task *task)
{
    element usable;
    if (scalar.mask == NULL) {
        *negate = binary_avoid_last_scalar(usable, scalar.sum, curve->order.value);
        scalar.sum = usable;
    }
    struct curve_blinding blinding;
    const enum status status = curve_blind(curve, scalar, &blinding);
    if (status == STATUS_OK) {
        multiply_blinded(curve, *field, &blinding, task);
    }
    return status;
}

static enum status check_product(const struct binary *field)
{
    return binary_field_verdict(WEAKENED(NO_POINT_CHECK) || binary_is_on_curve(field), STATUS_FAULT);
}

static enum status multiply(const struct curve *curve, const uint32_t *scalar, const struct point *point,
                            struct point *result)
{
    const struct binary field = enter(curve);
    load_point(curve, &field, point);
    uint32_t negate = 0;
    const enum status status = multiply_loaded(curve, &field, (struct shares){scalar, NULL}, &negate, &random_settling);
    if (status != STATUS_OK) {
        return status;
    }
    store_point(&field, result, negate);
    return check_product(&field);
}

static enum status agree(const struct curve *curve, struct shares scalar, const struct point *point, uint32_t *x,
                         const struct background_task *task)
{
    (void)point;
    uint32_t negate = 0;
    const enum status status = multiply_loaded(curve, &checked_field, scalar, &negate, task);
    if (status != STATUS_OK) {
        return status;
    }
    binary_store(&checked_field, x, X);
    return check_product(&checked_field);
}

/* The one nonce that the ladder cannot take, order - 1, ends in a fault. */
static enum status commit(const struct curve *curve, const struct curve_blinding *blinding, uint32_t *x, uint32_t *copy,
                          const struct background_task *task)
{
    const struct binary field = enter(curve);
    load_point(curve, &field, NULL);
    multiply_blinded(curve, field, blinding, task);
    binary_store(&field, x, X);
    binary_store(&field, copy, X);
    checked_field = field;
    return check_product(&field);
}

static bool has_committed(const struct curve *curve, const struct curve_blinding *blinding)
{
    return binary_has_multiplied_by(&checked_field, curve_blinded_scalar(curve, blinding));
}

static void multiply_public(const struct curve *curve, const struct binary *field, const uint32_t *scalar,
                            const struct point *point, struct point *result)
{
    element usable;
    const uint32_t negate = binary_avoid_last_scalar(usable, scalar, curve->order.value);
    load_point(curve, field, point);
    run_ladder(curve, field, (struct natural){usable, curve->order.value.bits}, one);
    store_point(field, result, negate);
}

/* The x of a sum is l^2 + l + x1 + x2 + a, where l is the slope of the chord or the tangent. Returns false at infinity.
 */
static bool add_for_x(const struct binary *field, struct point *sum, const struct point *other)
{
    const bool same_x = natural_equal(sum->x, other->x, CURVE_MAX_WORDS);
    if (same_x && !natural_equal(sum->y, other->y, CURVE_MAX_WORDS)) {
        return false;
    }
    binary_point_load(field, sum->x, sum->y);
    binary_load(field, SECOND, other->x);
    binary_add(field, SECOND, SECOND, X);
    if (same_x) {
        binary_square(field, FIRST, X);
    } else {
        binary_load(field, FIRST, other->y);
    }
    binary_add(field, Y, Y, FIRST);
    binary_invert(field, FIRST, same_x ? X : SECOND);
    binary_multiply(field, FIRST, FIRST, Y);
    binary_square(field, X, FIRST);
    binary_add(field, X, X, FIRST);
    binary_add(field, X, X, SECOND);
    binary_add(field, X, X, CURVE_A);
    binary_store(field, sum->x, X);
    return true;
}

static enum status verify(const struct curve *curve, const uint32_t *base_scalar, const uint32_t *scalar,
                          const struct point *point, const uint32_t *r)
{
    const size_t count = WORDS_FOR(curve->order.value.bits);
    const struct binary field = enter(curve);
    struct point sum;
    multiply_public(curve, &field, scalar, point, &sum);
    bool finite = true;
    if (!natural_is_zero(base_scalar, count)) {
        struct point from_base;
        multiply_public(curve, &field, base_scalar, NULL, &from_base);
        finite = add_for_x(&field, &sum, &from_base);
    }
    const enum status status = binary_field_verdict(finite, STATUS_INVALID_SIGNATURE);
    if (status != STATUS_OK) {
        return status;
    }
    curve_reduce_x(curve, sum.x);
    return natural_equal(sum.x, r, count) ? STATUS_OK : STATUS_INVALID_SIGNATURE;
}

const struct curve_arithmetic binary_arithmetic = {check, decompress, multiply, agree, commit, has_committed, verify};

enum status binary_curve_time_ladder(const struct curve *curve, const uint32_t *scalar, struct point *point,
                                     uint32_t *cycles)
{
    const struct binary field = enter(curve);
    multiply_public(curve, &field, scalar, point, point);
    *cycles = binary_field_last_cycles();
    return binary_field_finish();
}
