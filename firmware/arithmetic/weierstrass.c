#include "arithmetic/weierstrass.h"

#include "random/random.h"
#include "weaknesses.h"

#include <string.h>

static enum status check(const struct curve *curve, const struct point *point)
{
    const struct weierstrass *field = curve->field;
    const uint32_t *prime = field->prime.value.words;
    const size_t count = WORDS_FOR(curve->field_bits);
    if (!natural_less(point->x, prime, count) || !natural_less(point->y, prime, count)) {
        return STATUS_BAD_POINT;
    }
    modular_enter(&field->prime);
    return modular_verdict(weierstrass_contains(field, point), STATUS_BAD_POINT);
}

/* Leaves the product in the residues. */
static void multiply_blinded(const struct curve *curve, const struct curve_blinding *blinding,
                             const struct point *point, const struct background_task *task)
{
    const struct weierstrass *field = curve->field;
    modular_enter(&field->prime);
    modular_set_background_task(task);
    projective_multiply(field, curve_blinded_scalar(curve, blinding), point,
                        (struct natural){blinding->z, curve->field_bits});
    modular_set_background_task(NULL);
    random_settle();
}

static enum status multiply(const struct curve *curve, const uint32_t *scalar, const struct point *point,
                            struct point *result)
{
    struct curve_blinding blinding;
    const enum status status = curve_blind(curve, (struct shares){scalar, NULL}, &blinding);
    if (status != STATUS_OK) {
        return status;
    }
    multiply_blinded(curve, &blinding, point, &random_settling);
    memset(result, 0, sizeof *result);
    projective_store(curve->field, result);
    return modular_verdict(WEAKENED(NO_POINT_CHECK) || weierstrass_contains(curve->field, result), STATUS_FAULT);
}

static enum status store_x(const struct curve *curve, uint32_t *x, uint32_t *copy)
{
    return modular_verdict(projective_store_x(curve->field, x, copy) || WEAKENED(NO_POINT_CHECK), STATUS_FAULT);
}

static enum status agree(const struct curve *curve, struct shares scalar, const struct point *point, uint32_t *x,
                         const struct background_task *task)
{
    struct curve_blinding blinding;
    const enum status status = curve_blind(curve, scalar, &blinding);
    if (status != STATUS_OK) {
        return status;
    }
    multiply_blinded(curve, &blinding, point, task);
    uint32_t copy[CURVE_MAX_WORDS];
    return store_x(curve, x, copy);
}

static bool take_one_step(void *context)
{
    const struct background_task *task = context;
    task->step(task->context);
    return false;
}

/* The task's first step, which alone may use the inverter, runs beside the product, and its second beside inverting. */
static enum status commit(const struct curve *curve, const struct curve_blinding *blinding, uint32_t *x, uint32_t *copy,
                          const struct background_task *task)
{
    multiply_blinded(curve, blinding, NULL, &(const struct background_task){take_one_step, (void *)task});
    modular_set_background_task(task);
    const enum status status = store_x(curve, x, copy);
    modular_set_background_task(NULL);
    return status;
}

static bool has_committed(const struct curve *curve, const struct curve_blinding *blinding)
{
    return projective_has_taken(curve->field, curve_blinded_scalar(curve, blinding));
}

/* Adds the order to an even scalar. */
static struct natural make_odd(uint32_t *out, const uint32_t *scalar, struct natural order)
{
    const uint32_t even = ~scalar[0] & 1u;
    natural_add_multiple(out, scalar, order.words, WORDS_FOR(order.bits), &even, 1);
    return (struct natural){out, order.bits + 1};
}

/* Whether x is the affine coordinate, which is RESIDUE_A / RESIDUE_C. Comparing A with x C needs no inversion. */
static bool is_affine_x(const struct weierstrass *curve, const uint32_t *x)
{
    weierstrass_load(RESIDUE_B, curve, x);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    modular_subtract(RESIDUE_B, RESIDUE_B, RESIDUE_A);
    return weierstrass_is_zero(curve, RESIDUE_B);
}

static void widen(uint32_t out[CURVE_MAX_WORDS], struct natural number)
{
    for (uint32_t i = 0; i < CURVE_MAX_WORDS; i++) {
        out[i] = number_word(number, i);
    }
}

static enum status verify(const struct curve *curve, const uint32_t *base_scalar, const uint32_t *scalar,
                          const struct point *point, const uint32_t *r)
{
    const struct weierstrass *field = curve->field;
    const struct natural order = curve->order.value;
    uint32_t odd[2][CURVE_MAX_WORDS + 1];
    modular_enter(&field->prime);
    projective_combine(field, make_odd(odd[0], base_scalar, order), make_odd(odd[1], scalar, order), point);

    /* x may be r, or r plus the order. */
    uint32_t prime[CURVE_MAX_WORDS];
    uint32_t step[CURVE_MAX_WORDS];
    uint32_t x[CURVE_MAX_WORDS];
    widen(prime, field->prime.value);
    widen(step, order);
    widen(x, (struct natural){r, order.bits});
    bool matches = false;
    for (; !matches && natural_less(x, prime, CURVE_MAX_WORDS); natural_add(x, x, step, CURVE_MAX_WORDS)) {
        matches = is_affine_x(field, x);
    }
    return modular_verdict(matches && !weierstrass_is_zero(field, RESIDUE_C), STATUS_INVALID_SIGNATURE);
}

const struct curve_arithmetic weierstrass_arithmetic = {.check = check,
                                                        .multiply = multiply,
                                                        .agree = agree,
                                                        .commit = commit,
                                                        .has_committed = has_committed,
                                                        .verify = verify};
