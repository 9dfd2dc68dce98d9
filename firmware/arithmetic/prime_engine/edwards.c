#include "arithmetic/edwards.h"

#include "arithmetic/prime_engine/session.h"
#include "domains.h"
#include "prime/points.h"

#include <string.h>

#ifdef PRIME_RUN_EDWARDS_COMB

enum { T = PRIME_AXES, AXES };
enum { SUM = PRIME_REGISTER_EDWARDS_SUM, ADDEND = PRIME_REGISTER_EDWARDS_ADDEND, ONE = PRIME_REGISTER_ONE };
enum { A = PRIME_REGISTER_RESIDUES + RESIDUE_A, B, C, D };
enum { TWO_D = PRIME_REGISTER_EDWARDS_TWO_D, R_SQUARED = PRIME_REGISTER_R_SQUARED, SPARE = PRIME_REGISTER_SPARE };
enum { SIGN_SHIFT = EDWARDS_BITS % 32, ROOT_EXPONENT_BITS = 252 };

static const struct prime *const prime = &prime_session;

static const struct edwards *constants(void)
{
    return edwards25519.field;
}

static void enter_curve(void)
{
    modular_enter(&x25519_prime);
    prime_write_packed(prime, TWO_D, 1, constants()->two_d, EDWARDS_BITS);
}

static bool squares_to(uint32_t root, uint32_t square)
{
    prime_multiply(prime, D, root, root);
    prime_subtract(prime, D, D, square);
    return prime_is_zero(prime, D);
}

/* x^2 = (y^2 - 1) / (d y^2 + 1), as in RFC 8032, 5.1.3. */
enum status edwards_decode(struct edwards_point *point, const uint32_t encoded[EDWARDS_WORDS])
{
    memcpy(point->y, encoded, sizeof point->y);
    natural_truncate(point->y, EDWARDS_BITS, EDWARDS_WORDS);
    enter_curve();
    prime_load_element(prime, D, constants()->d);
    prime_load_element(prime, A, point->y);
    prime_store(prime, point->y, A);
    prime_multiply(prime, A, A, A);
    prime_multiply(prime, B, A, D);
    prime_add(prime, B, B, ONE);
    modular_invert(RESIDUE_C, RESIDUE_B);
    prime_subtract(prime, A, A, ONE);
    prime_multiply(prime, A, A, C);
    prime_power_public(prime, B, A, (struct natural){constants()->root_exponent, ROOT_EXPONENT_BITS});
    if (!squares_to(B, A)) {
        prime_load_element(prime, C, constants()->root_of_minus_one);
        prime_multiply(prime, B, B, C);
    }
    prime_store(prime, point->x, B);
    if ((point->x[0] & 1u) != encoded[EDWARDS_WORDS - 1] >> SIGN_SHIFT) {
        prime_zero(prime, C);
        prime_subtract(prime, C, C, B);
        prime_store(prime, point->x, C);
    }
    return modular_verdict(squares_to(B, A), STATUS_BAD_POINT);
}

/* Not inlined, so that two calls are two computations. */
__attribute__((noinline)) void edwards_encode(uint32_t encoded[EDWARDS_WORDS], const struct edwards_point *point)
{
    memcpy(encoded, point->y, sizeof point->y);
    encoded[EDWARDS_WORDS - 1] |= point->x[0] << SIGN_SHIFT;
}

/* SUM = odd_scalar * B, with its coordinates scaled by A. Leaves ADDEND as it was. */
static void multiply_base(struct natural odd_scalar)
{
    PRIME_EXECUTE(prime, PRIME_ZERO(SUM + PRIME_X), PRIME_COPY(SUM + PRIME_Y, A), PRIME_COPY(SUM + PRIME_Z, A));
    prime_run_comb(prime, constants()->comb, odd_scalar);
}

static void store_sum(struct edwards_point *result)
{
    PRIME_EXECUTE(prime, PRIME_COPY(A, SUM + PRIME_X), PRIME_COPY(B, SUM + PRIME_Y), PRIME_COPY(C, SUM + PRIME_Z));
    session_store_x(result->x);
    prime_copy(prime, PRIME_REGISTER_RESULT, B);
    prime_read_result(prime, result->y);
}

void edwards_multiply(struct edwards_point *result, const struct curve_blinding *blinding,
                      const struct background_task *task)
{
    enter_curve();
    prime_write(prime, A, (struct natural){blinding->z, EDWARDS_BITS}, 0);
    modular_set_background_task(task);
    multiply_base((struct natural){blinding->scalar, CURVE_BLINDED_BITS(EDWARDS_ORDER_BITS)});
    modular_set_background_task(NULL);
    store_sum(result);
}

bool edwards_has_taken(const uint32_t *blinded_scalar)
{
    const struct natural scalar = {blinded_scalar, CURVE_BLINDED_BITS(EDWARDS_ORDER_BITS)};
    return prime_has_taken(prime, scalar, constants()->comb);
}

/* 2 (y^2 - x^2 - 1) = 2 d x^2 y^2. An inverse of the wrong sign passes that, so z (z (1 / z) - 1) is added, which is
 * zero for the right inverse and otherwise as random as z. */
enum status edwards_check(const struct edwards_point *point)
{
    prime_write(prime, A, (struct natural){point->x, 32u * EDWARDS_WORDS}, 0);
    prime_write(prime, B, (struct natural){point->y, 32u * EDWARDS_WORDS}, 0);
    PRIME_EXECUTE(prime, PRIME_MULTIPLY(A, A, R_SQUARED), PRIME_MULTIPLY(B, B, R_SQUARED),
                  PRIME_MULTIPLY(D, D, R_SQUARED), PRIME_MULTIPLY(A, A, A), PRIME_MULTIPLY(B, B, B),
                  PRIME_MULTIPLY(D, C, D), PRIME_MULTIPLY(SPARE, A, TWO_D), PRIME_MULTIPLY(D, C, D),
                  PRIME_MULTIPLY(SPARE, SPARE, B), PRIME_SUBTRACT(B, B, A), PRIME_SUBTRACT(B, B, ONE),
                  PRIME_ADD(B, B, B), PRIME_SUBTRACT(D, D, C), PRIME_ADD(B, B, D), PRIME_SUBTRACT(B, B, SPARE));
    return modular_verdict(WEAKENED(NO_POINT_CHECK) || prime_is_zero(prime, B), STATUS_FAULT);
}

/* From x and y. */
static void set_point(uint32_t target, uint32_t x, uint32_t y)
{
    prime_multiply(prime, target + PRIME_X, x, ONE);
    prime_copy(prime, target + PRIME_Y, y);
    prime_copy(prime, target + PRIME_Z, ONE);
    prime_multiply(prime, target + T, x, y);
}

void edwards_combine(struct edwards_point *result, const uint32_t *base_scalar, const uint32_t *scalar,
                     const struct edwards_point *point)
{
    enter_curve();
    prime_load_element(prime, A, point->x);
    prime_load_element(prime, B, point->y);
    prime_zero(prime, C);
    prime_subtract(prime, C, C, A);
    set_point(SUM, C, B);
    /* That takes the scalar as odd. Adding the order would not do, since the point may have a part of small order. */
    prime_run_windows(prime, PRIME_RUN_EDWARDS_MULTIPLY, (struct natural){scalar, EDWARDS_ORDER_BITS});
    if ((scalar[0] & 1u) == 0) {
        set_point(ADDEND, A, B);
        engine_run(prime->engine, PRIME_RUN_EDWARDS_ADD, 1);
    }
    for (uint32_t axis = 0; axis < AXES; axis++) {
        prime_copy(prime, ADDEND + axis, SUM + axis);
    }

    const uint32_t is_even = ~base_scalar[0] & 1u;
    uint32_t odd[EDWARDS_WORDS + 1];
    natural_add_multiple(odd, base_scalar, edwards25519.order.value.words, EDWARDS_WORDS, &is_even, 1);
    prime_copy(prime, A, ONE);
    multiply_base((struct natural){odd, EDWARDS_ORDER_BITS + 1});
    engine_run(prime->engine, PRIME_RUN_EDWARDS_ADD, 1);
    store_sum(result);
}

#endif
