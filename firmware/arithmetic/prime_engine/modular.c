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

/* The inverter has no parity, so the caller checks what comes of this. The background task takes a step meanwhile. */
static void invert_unchecked(enum residue out, enum residue in)
{
    uint32_t number[INVERSE_MAX_WORDS];
    prime_store(prime, number, register_of(in));
    number[0] ^= WEAKENED(WRONG_INVERSE);
    const struct natural modulus = {session_odd_modulus, prime->modulus_bits};
    inverse_start(number, modulus);
    if (prime->background_task != NULL) {
        prime->background_task->step(prime->background_task->context);
    }
    prime_load(prime, register_of(out), inverse_finish(number, modulus));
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
        invert_unchecked(out, in);
        prime_multiply(prime, SPARE, register_of(in), register_of(out));
        prime_multiply(prime, SPARE, SPARE, register_of(in));
        prime_subtract(prime, SPARE, SPARE, register_of(in));
        uint32_t difference[CURVE_MAX_WORDS];
        prime_store(prime, difference, SPARE);
        had_wrong_inverse |= !natural_is_zero(difference, WORDS_FOR(prime->modulus_bits));
    }
}

/* With 1 / z in RESIDUE_D. */
static void store_x(uint32_t *x)
{
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, A, A, D), FORMULA_STEP(MULTIPLY, B, B, D),
                PRIME_MULTIPLY(PRIME_REGISTER_RESULT, FORMULA_PLACE(A), PRIME_REGISTER_PLAIN_ONE));
    prime_read_result(prime, x);
}

void session_store_x(uint32_t *x)
{
    invert_unchecked(RESIDUE_D, RESIDUE_C);
    store_x(x);
}

void session_store_point(uint32_t *x, uint32_t *y)
{
    modular_invert(RESIDUE_D, RESIDUE_C);
    store_x(x);
    modular_store(y, RESIDUE_B);
}

void modular_ladder(struct natural choices, const uint32_t *mask)
{
    prime_masked_ladder(prime, register_of(RESIDUE_A), register_of(RESIDUE_C), register_of(RESIDUE_B), choices, mask);
    prime_copy(prime, register_of(RESIDUE_A), PRIME_REGISTER_LADDER_X2);
    prime_copy(prime, register_of(RESIDUE_B), PRIME_REGISTER_LADDER_Z2);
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
