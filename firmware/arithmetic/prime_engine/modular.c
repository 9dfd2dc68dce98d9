/* modular.h on the prime engine. */
#include "arithmetic/engine_status.h"
#include "arithmetic/formula.h"
#include "arithmetic/inverse.h"
#include "arithmetic/prime_engine/session.h"
#include "port.h"
#include "prime/points.h"

struct prime prime_session = {.engine = &prime_engine};

static struct prime *const prime = &prime_session;

const uint32_t *session_odd_modulus;

static bool had_wrong_inverse;

void modular_prepare(struct natural value, uint32_t *r_squared)
{
    session_odd_modulus = value.words;
    prime_prepare(prime, value, r_squared);
}

void modular_enter(const struct modulus *modulus)
{
    session_odd_modulus = modulus->value.words;
    prime_enter(prime, modulus);
}

void modular_enter_power_of_two(uint32_t bits)
{
    session_odd_modulus = NULL;
    prime_enter_low(prime, bits);
}

enum status modular_finish(void)
{
    const enum status status = verdict(engine_status(prime->engine), !had_wrong_inverse, STATUS_FAULT);
    had_wrong_inverse = false;
    if (status != STATUS_OK) {
        modular_erase();
    }
    return status;
}

void modular_load(enum residue out, struct natural number)
{
    if (session_odd_modulus != NULL) {
        prime_load(prime, register_of(out), number);
    } else {
        prime_write(prime, register_of(out), number, 0);
    }
}

void modular_load_scaled(enum residue out, struct natural number)
{
    prime_load_plain(prime, register_of(out), number);
}

void formula_run(const uint32_t *steps, size_t count)
{
    engine_execute_all(prime->engine, steps, count);
}

void modular_store(uint32_t *out, enum residue in)
{
    if (session_odd_modulus != NULL) {
        prime_store(prime, out, register_of(in));
    } else {
        prime_read(prime, out, prime->modulus_bits, register_of(in), 0);
    }
}

void modular_add(enum residue out, enum residue a, enum residue b)
{
    prime_add(prime, register_of(out), register_of(a), register_of(b));
}

void modular_subtract(enum residue out, enum residue a, enum residue b)
{
    prime_subtract(prime, register_of(out), register_of(a), register_of(b));
}

void modular_multiply(enum residue out, enum residue a, enum residue b)
{
    (session_odd_modulus != NULL ? prime_multiply : prime_multiply_low)(prime, register_of(out), register_of(a),
                                                                        register_of(b));
}

void modular_power(enum residue out, enum residue base, struct natural exponent)
{
    (session_odd_modulus != NULL ? prime_power : prime_power_low)(prime, register_of(out), register_of(base), exponent);
}

void modular_power_public(enum residue out, enum residue base, struct natural exponent)
{
    prime_power_public(prime, register_of(out), register_of(base), exponent);
}

void modular_multiply_by_power(enum residue out, enum residue base, struct natural exponent)
{
    prime_multiply_by_power(prime, register_of(out), register_of(base), exponent);
}

/* `number` is the inverter's until finish_inverting(). */
static void start_inverting(uint32_t number[INVERSE_MAX_WORDS], enum residue in)
{
    prime_store(prime, number, register_of(in));
    number[0] ^= WEAKENED(WRONG_INVERSE);
    inverse_start(number, (struct natural){session_odd_modulus, prime->modulus_bits});
    if (prime->background_task != NULL) {
        prime->background_task->step(prime->background_task->context);
    }
}

/* The inverse is scaled, so its product with a residue is a plain number. The inverter has no parity, so the caller
 * checks what comes of it. */
static void finish_inverting(enum residue out, uint32_t number[INVERSE_MAX_WORDS])
{
    modular_load_scaled(out, inverse_finish(number, (struct natural){session_odd_modulus, prime->modulus_bits}));
}

static void require_zero_result(uint32_t *scratch)
{
    prime_read_result(prime, scratch);
    had_wrong_inverse |= !natural_is_zero(scratch, WORDS_FOR(prime->modulus_bits));
}

void modular_invert(enum residue out, enum residue in)
{
    enum { SPARE = PRIME_REGISTER_ARGUMENT };
    if (session_odd_modulus == NULL) {
        prime_invert_low(prime, register_of(out), register_of(in));
    } else if (prime->modulus_bits > CURVE_MAX_BITS) {
        prime_invert(prime, register_of(out), register_of(in), session_odd_modulus);
    } else {
        /* in out in = in, which holds for zero too. */
        uint32_t number[INVERSE_MAX_WORDS];
        start_inverting(number, in);
        finish_inverting(out, number);
        const uint32_t steps[] = {PRIME_MULTIPLY(register_of(out), register_of(out), PRIME_REGISTER_R_SQUARED),
                                  PRIME_MULTIPLY(SPARE, register_of(in), register_of(out)),
                                  PRIME_MULTIPLY(SPARE, SPARE, register_of(in)),
                                  PRIME_SUBTRACT(SPARE, SPARE, register_of(in)),
                                  PRIME_MULTIPLY(PRIME_REGISTER_RESULT, SPARE, PRIME_REGISTER_PLAIN_ONE)};
        formula_run(steps, sizeof steps / sizeof *steps);
        require_zero_result(number);
    }
}

/* The same check, with B B and the plain B found beside the inverter. */
void modular_store_quotient(uint32_t *out)
{
    enum { RESULT = PRIME_REGISTER_RESULT };
    uint32_t number[INVERSE_MAX_WORDS];
    start_inverting(number, RESIDUE_B);
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, D, B, B),
                PRIME_MULTIPLY(FORMULA_PLACE(B), FORMULA_PLACE(B), PRIME_REGISTER_PLAIN_ONE));
    finish_inverting(RESIDUE_C, number);
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, D, D, C), FORMULA_STEP(MULTIPLY, A, A, C),
                PRIME_SUBTRACT(RESULT, FORMULA_PLACE(D), FORMULA_PLACE(B)));
    require_zero_result(number);
    prime_copy(prime, RESULT, register_of(RESIDUE_A));
    prime_read_result(prime, out);
}

void session_store_x(uint32_t *x)
{
    uint32_t number[INVERSE_MAX_WORDS];
    start_inverting(number, RESIDUE_C);
    finish_inverting(RESIDUE_D, number);
    FORMULA_RUN(PRIME_MULTIPLY(PRIME_REGISTER_RESULT, FORMULA_PLACE(A), FORMULA_PLACE(D)),
                FORMULA_STEP(MULTIPLY, B, B, D));
    prime_read_result(prime, x);
}

void session_store_point(uint32_t *x, uint32_t *y)
{
    modular_invert(RESIDUE_D, RESIDUE_C);
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, A, A, D), FORMULA_STEP(MULTIPLY, B, B, D));
    modular_store(x, RESIDUE_A);
    modular_store(y, RESIDUE_B);
}

void modular_ladder(struct natural choices, const uint32_t *mask)
{
    prime_masked_ladder(prime, register_of(RESIDUE_A), register_of(RESIDUE_C), register_of(RESIDUE_B), choices, mask);
    FORMULA_RUN(PRIME_COPY(FORMULA_PLACE(A), PRIME_REGISTER_LADDER_X2),
                PRIME_COPY(FORMULA_PLACE(B), PRIME_REGISTER_LADDER_Z2));
}

void modular_set_background_task(const struct background_task *task)
{
    prime->background_task = task;
}

uint32_t modular_last_cycles(void)
{
    return engine_cycles(prime->engine);
}

void modular_erase(void)
{
    prime_scrub(prime);
}

void modular_remainder(uint32_t *out, struct natural number, struct natural divisor)
{
    prime_remainder(prime, out, number, divisor);
}
