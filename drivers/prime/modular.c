#include "prime/modular.h"

enum {
    DIVISOR = PRIME_REGISTER_DIVISOR,
    PLAIN_ONE = PRIME_REGISTER_PLAIN_ONE,
    R_SQUARED = PRIME_REGISTER_R_SQUARED,
    ONE = PRIME_REGISTER_ONE,
    ARGUMENT = PRIME_REGISTER_ARGUMENT,
    RESULT = PRIME_REGISTER_RESULT,
    SPARE = PRIME_REGISTER_SPARE,
    /* The wide table's extra products pay off from about this length of exponent. */
    WIDE_EXPONENT_BITS = 384,
};

_Static_assert(DIVISOR == 0 && PLAIN_ONE == 1 && R_SQUARED == 2 && ONE == 3 && ARGUMENT == 4,
               "as a prepared modulus has them");

/* -1/value mod 2^34. An odd number is its own inverse modulo 8, and each of Newton's steps doubles the good bits. */
static uint64_t find_scale(struct natural value)
{
    const uint64_t low = value.words[0] | ((uint64_t)number_word(value, 1) << 32u);
    uint32_t half = value.words[0];
    for (uint32_t good_bits = 3; 2 * good_bits < PRIME_SCALE_BITS; good_bits *= 2) {
        half *= 2 - (value.words[0] * half);
    }
    const uint64_t inverse = half * (2 - (low * half));
    return -inverse & ((UINT64_C(1) << PRIME_SCALE_BITS) - 1);
}

static void lay_out_modulus(struct prime *prime, uint32_t bits, uint32_t scale_bits)
{
    prime_lay_out(prime, bits + scale_bits);
    prime->modulus_bits = bits;
    prime->divisor_shift = (scale_bits + 4) & ~3u; /* Above the scaled modulus, by whole nibbles. */
}

void prime_set_modulus(struct prime *prime, struct natural value, uint32_t scale_bits)
{
    const uint64_t scale = find_scale(value);
    const uint32_t scale_words[] = {(uint32_t)scale, (uint32_t)(scale >> 32u)};
    lay_out_modulus(prime, value.bits, scale_bits);
    prime_write(prime, DIVISOR, value, prime->divisor_shift);
    prime_write(prime, ARGUMENT, (struct natural){scale_words, PRIME_SCALE_BITS},
                prime_r_bits(prime) - PRIME_SCALE_BITS - prime->divisor_shift);
    prime_write_power_of_two(prime, PLAIN_ONE, 0);
    engine_run_beside(prime->engine, PRIME_RUN_SCALE_MODULUS, 1, prime->background_task);
}

/* Doubling RESULT `divisor_shift` times modulo DIVISOR leaves its remainder, shifted likewise. */
void prime_read_result(const struct prime *prime, uint32_t *out)
{
    engine_run_briefly(prime->engine, PRIME_RUN_DOUBLE_MODULO, prime->divisor_shift);
    prime_read(prime, out, prime->modulus_bits, RESULT, prime->divisor_shift);
}

void prime_set_r_squared(const struct prime *prime, const uint32_t *r_squared)
{
    prime_write(prime, R_SQUARED, (struct natural){r_squared, prime->modulus_bits}, 0);
    prime_multiply(prime, ONE, R_SQUARED, PLAIN_ONE);
}

void prime_prepare(struct prime *prime, struct natural value, uint32_t *r_squared)
{
    prime_set_modulus(prime, value, PRIME_SCALE_BITS);

    /* Doubling reaches R and 2^17 R, which are 1 and 2^17 in Montgomery form. R^2 is the form of (2^17)^digits. */
    const uint32_t below_divisor = value.bits + prime->divisor_shift - 1;
    prime_write_power_of_two(prime, RESULT, below_divisor);
    engine_run(prime->engine, PRIME_RUN_DOUBLE_MODULO, prime_r_bits(prime) - below_divisor);
    prime_copy(prime, ONE, RESULT);
    engine_run(prime->engine, PRIME_RUN_DOUBLE_MODULO, PRIME_LIMB_BITS);
    struct natural digits = {&prime->digits, 0};
    while (prime->digits >> digits.bits != 0) {
        digits.bits++;
    }
    prime_power_public(prime, RESULT, RESULT, digits);
    prime_read_result(prime, r_squared);
    prime_set_r_squared(prime, r_squared);
}

__attribute__((noinline)) void prime_enter_plain(struct prime *prime, const struct modulus *modulus)
{
    const uint32_t scale_bits = modulus->scale_bits % MODULUS_IS_PREPARED;
    prime_set_modulus(prime, modulus->value, scale_bits != 0 ? scale_bits : PRIME_SCALE_BITS);
    prime_write(prime, R_SQUARED, (struct natural){modulus->r_squared, prime->modulus_bits}, 0);
}

void prime_enter(struct prime *prime, const struct modulus *modulus)
{
    if (modulus->scale_bits < MODULUS_IS_PREPARED) {
        prime_enter_plain(prime, modulus);
        prime_multiply(prime, ONE, R_SQUARED, PLAIN_ONE);
        return;
    }
    const uint32_t bits = modulus->value.bits;
    lay_out_modulus(prime, bits, modulus->scale_bits - MODULUS_IS_PREPARED);
    prime_write_packed(prime, DIVISOR, ARGUMENT + 1, &modulus->r_squared[WORDS_FOR(bits)], bits + prime->divisor_shift);
    prime_set_lane_modulus(prime, ARGUMENT);
}

/* Horner's rule, over pieces below R / 4. */
__attribute__((noinline)) static void fold(const struct prime *prime, uint32_t target, struct natural number)
{
    const uint32_t piece_words = (prime_r_bits(prime) - 2) / 32u;
    const uint32_t piece_bits = 32u * piece_words;
    uint32_t lower_pieces = 1;
    while (number.bits > (lower_pieces + 1) * piece_bits) {
        lower_pieces++;
    }
    const uint32_t *piece = &number.words[lower_pieces * piece_words];
    prime_write_power_of_two(prime, SPARE, piece_bits);
    prime_write(prime, RESULT, (struct natural){piece, number.bits - (lower_pieces * piece_bits)}, 0);
    const uint32_t steps[] = {PRIME_MULTIPLY(SPARE, SPARE, R_SQUARED), PRIME_MULTIPLY(RESULT, RESULT, SPARE),
                              PRIME_ADD(target, target, RESULT), PRIME_COPY(RESULT, target)};
    for (uint32_t first = 0; lower_pieces != 0; first = 1) {
        piece -= piece_words;
        prime_write(prime, target, (struct natural){piece, piece_bits}, 0);
        engine_execute_all(prime->engine, &steps[first], (--lower_pieces != 0 ? 4 : 3) - first);
    }
}

void prime_load_plain(const struct prime *prime, uint32_t target, struct natural number)
{
    if (number.bits <= prime_r_bits(prime) - 2) {
        prime_write(prime, target, number, 0);
    } else {
        fold(prime, target, number);
    }
}

void prime_load(const struct prime *prime, uint32_t target, struct natural number)
{
    prime_load_plain(prime, ARGUMENT, number);
    prime_multiply(prime, target, ARGUMENT, R_SQUARED);
}

void prime_store(const struct prime *prime, uint32_t *out, uint32_t source)
{
    prime_multiply(prime, RESULT, source, PLAIN_ONE);
    prime_read_result(prime, out);
}

static void run_on_argument(const struct prime *prime, uint32_t target, uint32_t base, uint32_t routine,
                            uint32_t rounds)
{
    prime_copy(prime, ARGUMENT, base);
    engine_run_beside(prime->engine, routine, rounds, prime->background_task);
    prime_copy(prime, target, RESULT);
}

/* Returns the number of windows. */
static uint32_t write_windows(const struct prime *prime, struct natural exponent, uint32_t window)
{
    const uint32_t windows = exponent.bits == 0 ? 1 : (exponent.bits + window - 1) / window;
    engine_write_scalar(prime->engine, PRIME_SCALAR_START, exponent, windows * window);
    engine_set_scan(prime->engine, (struct engine_scan){.first = (windows * window) - 1, .stride = -1});
    return windows;
}

void prime_power(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent)
{
    if (exponent.bits >= WIDE_EXPONENT_BITS && PRIME_WIDE_REGISTERS << prime->register_shift <= PRIME_DEPTH) {
        run_on_argument(prime, target, base, PRIME_RUN_POWER_WIDE, write_windows(prime, exponent, PRIME_WIDE_WINDOW));
    } else {
        run_on_argument(prime, target, base, PRIME_RUN_POWER_NARROW,
                        write_windows(prime, exponent, PRIME_NARROW_WINDOW));
    }
}

static void scan_from_bottom(const struct prime *prime, struct natural exponent)
{
    engine_write_scalar(prime->engine, PRIME_SCALAR_START, exponent, exponent.bits);
    engine_set_scan(prime->engine, (struct engine_scan){.first = 0, .stride = 1});
}

void prime_power_public(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent)
{
    scan_from_bottom(prime, exponent);
    run_on_argument(prime, target, base, PRIME_RUN_POWER_PUBLIC, exponent.bits);
}

void prime_multiply_by_power(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent)
{
    scan_from_bottom(prime, exponent);
    prime_copy(prime, RESULT, target);
    run_on_argument(prime, target, base, PRIME_RUN_TIMES_POWER_PUBLIC, exponent.bits);
}

/* A plain number times one in Montgomery form is plain, so the first factor saves converting the result. */
void prime_raise_plain(const struct prime *prime, uint32_t *out, const uint32_t *in, struct natural odd_exponent)
{
    prime_write(prime, RESULT, (struct natural){in, prime->modulus_bits}, 0);
    prime_multiply(prime, ARGUMENT, RESULT, R_SQUARED);
    scan_from_bottom(prime, odd_exponent);
    mmio_write(prime->engine->memory + PRIME_SCALAR_START, odd_exponent.words[0] - 1);
    engine_run_beside(prime->engine, PRIME_RUN_TIMES_POWER_PUBLIC, odd_exponent.bits, prime->background_task);
    prime_read_result(prime, out);
}

void prime_blend_plain(const struct prime *prime, uint32_t *out, struct natural a, struct natural b, struct natural c)
{
    prime_write(prime, ARGUMENT, a, 0);
    prime_write(prime, SPARE, b, 0);
    prime_write(prime, RESULT, c, 0);
    prime_subtract(prime, ARGUMENT, ARGUMENT, SPARE);
    prime_multiply(prime, RESULT, RESULT, ARGUMENT);
    prime_multiply(prime, RESULT, RESULT, R_SQUARED);
    prime_add(prime, RESULT, RESULT, SPARE);
    prime_read_result(prime, out);
}

void prime_invert(const struct prime *prime, uint32_t target, uint32_t source, const uint32_t *modulus)
{
    uint32_t exponent[WORDS_FOR(PRIME_MAX_WORDS * PRIME_WORD_BITS)];
    const uint32_t top = prime->modulus_bits - 1;
    for (uint32_t i = 0, borrow = 2; i <= top / 32u; i++) {
        exponent[i] = modulus[i] - borrow;
        borrow = modulus[i] < borrow;
    }
    const uint32_t bits = top + ((exponent[top / 32u] >> (top % 32u)) & 1u);
    prime_power_public(prime, target, source, (struct natural){exponent, bits});
}

void prime_remainder(struct prime *prime, uint32_t *out, struct natural number, struct natural divisor)
{
    prime->modulus_bits = divisor.bits;
    prime->divisor_shift = 1 + (number.bits > divisor.bits ? number.bits - divisor.bits : 0);
    prime_lay_out(prime, divisor.bits + prime->divisor_shift);
    prime_write(prime, DIVISOR, divisor, prime->divisor_shift);
    prime_write(prime, RESULT, number, 0);
    engine_run(prime->engine, PRIME_RUN_DOUBLE_MODULO, prime->divisor_shift);
    prime_read(prime, out, divisor.bits, RESULT, prime->divisor_shift);
}

void prime_enter_low(struct prime *prime, uint32_t bits)
{
    prime_lay_out(prime, bits);
    prime->modulus_bits = bits;
    prime_write_power_of_two(prime, RESULT, prime_r_bits(prime) - PRIME_SCALE_BITS);
    prime_set_lane_modulus(prime, RESULT);
    prime_write_power_of_two(prime, ONE, 0);
}

void prime_multiply_low(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right)
{
    prime_copy(prime, RESULT, right);
    run_on_argument(prime, target, left, PRIME_RUN_MULTIPLY_LOW, 1);
}

void prime_power_low(const struct prime *prime, uint32_t target, uint32_t base, struct natural exponent)
{
    run_on_argument(prime, target, base, PRIME_RUN_POWER_LOW, write_windows(prime, exponent, PRIME_NARROW_WINDOW));
}

void prime_invert_low(const struct prime *prime, uint32_t target, uint32_t source)
{
    /* Newton's step x (2 - a x), as in find_scale(). */
    prime_copy(prime, target, source);
    for (uint32_t good_bits = 3; good_bits < prime->modulus_bits; good_bits *= 2) {
        prime_multiply_low(prime, RESULT, source, target);
        prime_subtract(prime, RESULT, ONE, RESULT);
        prime_add(prime, RESULT, RESULT, ONE);
        prime_multiply_low(prime, target, target, RESULT);
    }
}
