#include "prime/points.h"

enum { COMB_REGISTERS = PRIME_COMBS << PRIME_COMB_TEETH };
enum { FIRST = PRIME_REGISTER_RESIDUES, SECOND, THIRD, FOURTH };
enum { A = PRIME_REGISTER_CURVE_CONSTANTS, THREE_B = A + 2 };

void prime_set_curve(const struct prime *prime, const struct prime_curve *curve)
{
    prime_write_packed(prime, PRIME_REGISTER_CURVE_CONSTANTS, 3, curve->constants, prime->modulus_bits);
    engine_set_option(prime->engine, !curve->a_is_minus_three);
}

void prime_point_load(const struct prime *prime, uint32_t target, const uint32_t *x, const uint32_t *y, uint32_t factor)
{
    for (uint32_t axis = PRIME_X; axis <= PRIME_Y; axis++) {
        prime_load_element(prime, target + axis, axis == PRIME_X ? x : y);
        prime_multiply(prime, target + axis, target + axis, factor);
    }
    prime_copy(prime, target + PRIME_Z, factor);
}

void prime_point_store(const struct prime *prime, uint32_t *x, uint32_t *y, const uint32_t *modulus)
{
    prime_invert(prime, FOURTH, THIRD, modulus);
    prime_multiply(prime, FIRST, FIRST, FOURTH);
    prime_multiply(prime, SECOND, SECOND, FOURTH);
    prime_store(prime, x, FIRST);
    prime_store(prime, y, SECOND);
}

bool prime_is_on_curve(const struct prime *prime, const uint32_t *x, const uint32_t *y, const uint32_t *a,
                       const uint32_t *b)
{
    prime_load_element(prime, FIRST, x);
    prime_multiply(prime, SECOND, FIRST, FIRST);
    prime_load_element(prime, THIRD, a);
    prime_add(prime, SECOND, SECOND, THIRD);
    prime_multiply(prime, SECOND, SECOND, FIRST);
    prime_load_element(prime, THIRD, b);
    prime_add(prime, SECOND, SECOND, THIRD);
    prime_load_element(prime, FIRST, y);
    prime_multiply(prime, FIRST, FIRST, FIRST);
    prime_subtract(prime, FIRST, FIRST, SECOND);
    return prime_is_zero(prime, FIRST);
}

bool prime_completes_point(const struct prime *prime, const uint32_t *x)
{
    prime_write(prime, PRIME_REGISTER_ARGUMENT, (struct natural){x, 32u * WORDS_FOR(prime->modulus_bits)}, 0);
    /* 3 (x^3 + ax - y^2) + 3b */
    PRIME_EXECUTE(prime, PRIME_MULTIPLY(FIRST, PRIME_REGISTER_ARGUMENT, PRIME_REGISTER_R_SQUARED),
                  PRIME_MULTIPLY(SECOND, SECOND, PRIME_REGISTER_R_SQUARED), PRIME_MULTIPLY(THIRD, FIRST, FIRST),
                  PRIME_MULTIPLY(SECOND, SECOND, SECOND), PRIME_ADD(THIRD, THIRD, A),
                  PRIME_MULTIPLY(THIRD, THIRD, FIRST), PRIME_SUBTRACT(THIRD, THIRD, SECOND),
                  PRIME_ADD(FIRST, THIRD, THREE_B), PRIME_ADD(FIRST, FIRST, THIRD), PRIME_ADD(FIRST, FIRST, THIRD));
    return prime_is_zero(prime, FIRST);
}

/* By way of one, since a fault in a constant can make every result zero. */
bool prime_is_zero(const struct prime *prime, uint32_t source)
{
    uint32_t value[WORDS_FOR(PRIME_CURVE_BITS)];
    prime_add(prime, PRIME_REGISTER_RESULT, source, PRIME_REGISTER_ONE);
    prime_store(prime, value, PRIME_REGISTER_RESULT);
    value[0] ^= 1u;
    return number_is_zero(value, WORDS_FOR(prime->modulus_bits));
}

/* An odd k below 2^bits is the sum of +-2^i for i < bits, with plus where (k >> 1) + 2^(bits - 1) has a one. */
static void write_signs(const struct prime *prime, struct natural odd_scalar, uint32_t bits)
{
    uintptr_t address = prime->engine->memory + PRIME_SCALAR_START;
    const uintptr_t last = address + (4u * (WORDS_FOR(bits) - 1));
    const uint32_t *word = odd_scalar.words, *const end = word + WORDS_FOR(odd_scalar.bits);
    uint32_t low = *word++;
    for (; address != last; address += 4) {
        const uint32_t high = word != end ? *word++ : 0;
        mmio_write(address, number_funnel(low, high, 1));
        low = high;
    }
    mmio_write(address, (low >> 1u) | (1u << ((bits - 1) % 32u)));
}

static uint32_t windows_for(struct natural scalar)
{
    return (scalar.bits + PRIME_POINT_WINDOW - 1) / PRIME_POINT_WINDOW;
}

void prime_run_windows(const struct prime *prime, uint32_t routine, struct natural odd_scalar)
{
    const uint32_t windows = windows_for(odd_scalar);
    const uint32_t bits = windows * PRIME_POINT_WINDOW;
    write_signs(prime, odd_scalar, bits);
    engine_set_scan(prime->engine, (struct engine_scan){.first = bits - 1, .stride = -1});
    engine_run_beside(prime->engine, routine, windows, prime->background_task);
}

void prime_point_multiply(const struct prime *prime, struct natural odd_scalar)
{
    prime_run_windows(prime, PRIME_RUN_POINT_MULTIPLY, odd_scalar);
}

void prime_run_comb(const struct prime *prime, const struct prime_comb *comb, struct natural odd_scalar)
{
    const uint32_t columns = comb->columns, bits = columns * comb->rows;
    if (comb->tables != NULL) {
        prime_write_packed(prime, PRIME_REGISTER_COMB_TABLES, COMB_REGISTERS, comb->tables, prime->modulus_bits);
    }
    write_signs(prime, odd_scalar, bits);
    /* Down a column, and from its foot to the head of the next. */
    engine_set_scan(prime->engine, (struct engine_scan){bits - 1, -(int32_t)columns, bits - 1});
    engine_run_beside(prime->engine, comb->routine, columns, prime->background_task);
}

void prime_comb_multiply(const struct prime *prime, const struct prime_curve *curve, struct natural odd_scalar,
                         uint32_t factor)
{
    prime_copy(prime, PRIME_REGISTER_SUM + PRIME_Y, factor);
    PRIME_EXECUTE(prime, PRIME_ZERO(PRIME_REGISTER_SUM + PRIME_X), PRIME_ZERO(PRIME_REGISTER_SUM + PRIME_Z));
    prime_run_comb(prime, &curve->comb, odd_scalar);
}

bool prime_has_taken(const struct prime *prime, struct natural odd_scalar, const struct prime_comb *comb)
{
    const uint32_t columns = comb->columns;
    const uint32_t bits = columns != 0 ? columns * comb->rows : windows_for(odd_scalar) * PRIME_POINT_WINDOW;
    const uint32_t fold = number_fold(odd_scalar) ^ 1u;
    const uint32_t signs = number_funnel(fold, fold, 1) ^ (1u << ((bits - 1) % 32u));
    return engine_has_taken(prime->engine, signs, columns != 0 ? bits - 1 - columns : UINT32_MAX);
}

void prime_point_copy(const struct prime *prime, uint32_t target, uint32_t source)
{
    for (uint32_t axis = 0; axis < PRIME_AXES; axis++) {
        prime_copy(prime, target + axis, source + axis);
    }
}

void prime_point_add(const struct prime *prime, uint32_t addend)
{
    prime_point_copy(prime, PRIME_REGISTER_ADDEND, addend);
    engine_run(prime->engine, PRIME_RUN_POINT_ADD, 1);
}

void prime_masked_ladder(const struct prime *prime, uint32_t u, uint32_t a24, uint32_t factor, struct natural choices,
                         const uint32_t *mask)
{
    const uint32_t steps[] = {PRIME_MULTIPLY(PRIME_REGISTER_LADDER_X3, u, factor),
                              PRIME_COPY(PRIME_REGISTER_LADDER_U, u),
                              PRIME_COPY(PRIME_REGISTER_LADDER_A24, a24),
                              PRIME_COPY(PRIME_REGISTER_LADDER_X2, factor),
                              PRIME_ZERO(PRIME_REGISTER_LADDER_Z2),
                              PRIME_COPY(PRIME_REGISTER_LADDER_Z3, factor)};
    engine_execute_all(prime->engine, steps, sizeof steps / sizeof *steps);

    /* Three rows, taken by columns: the choices, the mask and zeros. */
    const uint32_t row_bytes = 4u * WORDS_FOR(choices.bits), row_bits = 8u * row_bytes;
    const struct natural rows[] = {{NULL, 0}, {mask, mask != NULL ? choices.bits : 0}, choices};
    for (uint32_t row = 0; row != 3; row++) {
        engine_write_scalar(prime->engine, PRIME_SCALAR_START + (row * row_bytes), rows[row], choices.bits);
    }
    const uint32_t first = (2 * row_bits) + choices.bits - 1;
    engine_set_scan(prime->engine, (struct engine_scan){first, -(int32_t)row_bits, (3 * row_bits) - 1});
    engine_run_beside(prime->engine, PRIME_RUN_LADDER, choices.bits, prime->background_task);
}

void prime_ladder(const struct prime *prime, uint32_t u, uint32_t a24, uint32_t factor, struct natural swaps)
{
    prime_masked_ladder(prime, u, a24, factor, swaps, NULL);
}
