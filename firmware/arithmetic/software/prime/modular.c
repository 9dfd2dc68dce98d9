/* modular.h on the CPU, for a SoC without the prime engine. Its powers are in power.c and its ladder in ladder.c. */
#include "arithmetic/formula.h"
#include "arithmetic/inverse.h"
#include "arithmetic/software/prime/session.h"
#include "port.h"

#include <string.h>

struct session session;

static uint32_t *place_of(enum residue residue)
{
    return residue <= RESIDUE_D ? session.residues[residue] : session.short_residues[residue - RESIDUE_E];
}

static bool is_odd(void)
{
    return session.ring.modulus != NULL;
}

/* The words of `number` from `first` on, as many as a residue has. */
static void read_piece(uint32_t *out, struct natural number, size_t first)
{
    for (size_t i = 0; i < session.ring.count; i++) {
        out[i] = number_word(number, (uint32_t)(first + i));
    }
}

static void set_word(uint32_t *out, uint32_t value)
{
    read_piece(out, (struct natural){&value, 32}, 0);
}

void session_set_one(uint32_t *out)
{
    set_word(out, 1);
    if (is_odd()) {
        montgomery_multiply(out, out, session.r_squared, &session.ring);
    }
}

static void multiply_low(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
    const size_t count = session.ring.count;
    uint32_t product[NATURAL_MAX_WORDS];
    set_word(product, 0);
    for (size_t i = 0; i < count; i++) {
        natural_add_product(&product[i], a, b[i], count - i);
    }
    session_copy(out, product);
    port_keep_alive();
}

void session_multiply(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
    if (!is_odd()) {
        multiply_low(out, a, b);
    } else if (a == b) {
        montgomery_square(out, a, &session.ring);
    } else {
        montgomery_multiply(out, a, b, &session.ring);
    }
}

/* An odd number is its own inverse modulo 8, and each of Newton's steps doubles the good bits. */
static void set_modulus(struct natural value)
{
    session.ring =
        (struct montgomery){session.modulus, WORDS_FOR(value.bits), 0u - natural_invert_word(value.words[0])};
    session.bits = value.bits;
    session_copy(session.modulus, value.words);
}

/* value = 2 value + bit, under a modulus of either parity. */
static void shift_in(uint32_t *value, uint32_t bit)
{
    const uint32_t top = natural_add(value, value, value, session.ring.count);
    value[0] |= bit;
    montgomery_reduce_once(value, value, top, &session.ring);
    port_keep_alive();
}

void modular_prepare(struct natural value, uint32_t *r_squared)
{
    set_modulus(value);

    /* Doubling reaches 2^32 R, which is 2^32 in Montgomery form. R^2 is the form of (2^32)^count. */
    const uint32_t count = (uint32_t)session.ring.count;
    uint32_t *power = session.residues[RESIDUE_A];
    set_word(power, 0);
    power[count - 1] = 1u << ((value.bits - 1) % 32u);
    for (uint32_t exponent = value.bits - 1; exponent < 32u * (count + 1); exponent++) {
        shift_in(power, 0);
    }
    modular_power_public(RESIDUE_A, RESIDUE_A, (struct natural){&count, natural_bit_length(&count, 1)});
    session_copy(session.r_squared, power);
    session_copy(r_squared, power);
}

void modular_enter(const struct modulus *modulus)
{
    set_modulus(modulus->value);
    session_copy(session.r_squared, modulus->r_squared);
}

void modular_enter_power_of_two(uint32_t bits)
{
    session.ring = (struct montgomery){.count = WORDS_FOR(bits)};
    session.bits = bits;
}

enum status modular_finish(void)
{
    return STATUS_OK;
}

void modular_load(enum residue out, struct natural number)
{
    uint32_t *sum = place_of(out);
    if (!is_odd()) {
        read_piece(sum, number, 0);
        return;
    }
    /* Horner's rule in R. */
    const size_t count = session.ring.count;
    size_t first = 0;
    while (first + count < WORDS_FOR(number.bits)) {
        first += count;
    }
    read_piece(sum, number, first);
    session_multiply(sum, sum, session.r_squared);
    while (first != 0) {
        uint32_t piece[NATURAL_MAX_WORDS];
        first -= count;
        read_piece(piece, number, first);
        session_multiply(piece, piece, session.r_squared);
        session_multiply(sum, sum, session.r_squared);
        montgomery_add(sum, sum, piece, &session.ring);
    }
}

void modular_load_scaled(enum residue out, struct natural number)
{
    modular_load(out, number);
}

void modular_store(uint32_t *out, enum residue in)
{
    if (is_odd()) {
        set_word(out, 1);
        session_multiply(out, out, place_of(in));
    } else {
        session_copy(out, place_of(in));
        natural_truncate(out, session.bits, session.ring.count);
    }
}

void modular_add(enum residue out, enum residue a, enum residue b)
{
    if (is_odd()) {
        montgomery_add(place_of(out), place_of(a), place_of(b), &session.ring);
    } else {
        natural_add(place_of(out), place_of(a), place_of(b), session.ring.count);
    }
}

void modular_subtract(enum residue out, enum residue a, enum residue b)
{
    if (is_odd()) {
        montgomery_subtract(place_of(out), place_of(a), place_of(b), &session.ring);
    } else {
        natural_subtract(place_of(out), place_of(a), place_of(b), session.ring.count);
    }
}

void modular_multiply(enum residue out, enum residue a, enum residue b)
{
    const uint32_t start = (uint32_t)port_cycles();
    session_multiply(place_of(out), place_of(a), place_of(b));
    session.product_cycles = (uint32_t)port_cycles() - start;
}

void modular_invert(enum residue out, enum residue in)
{
    const size_t count = session.ring.count;
    uint32_t number[NATURAL_MAX_WORDS];
    if (is_odd() && session.bits <= CURVE_MAX_BITS) {
        modular_store(number, in);
        modular_load(out, inverse_of(number, (struct natural){session.modulus, session.bits}));
        return;
    }
    if (is_odd()) {
        session_copy(number, session.modulus);
        natural_decrease(number, 2, count);
        modular_power_public(out, in, (struct natural){number, natural_bit_length(number, count)});
        return;
    }
    /* Newton's step, as 2 x - a x^2. */
    uint32_t *inverse = place_of(out);
    set_word(inverse, natural_invert_word(place_of(in)[0]));
    for (size_t good_words = 1; good_words < count; good_words *= 2) {
        multiply_low(number, inverse, inverse);
        multiply_low(number, number, place_of(in));
        natural_add(inverse, inverse, inverse, count);
        natural_subtract(inverse, inverse, number, count);
    }
}

void modular_set_background_task(const struct background_task *task)
{
    (void)task; /* The CPU never waits. */
}

uint32_t modular_last_cycles(void)
{
    return session.product_cycles;
}

void modular_erase(void)
{
    bytes_erase(&session, sizeof session);
}

void modular_remainder(uint32_t *out, struct natural number, struct natural divisor)
{
    uint32_t *remainder = session.residues[RESIDUE_A];
    set_modulus(divisor);
    set_word(remainder, 0);
    for (uint32_t bit = number.bits; bit-- != 0;) {
        shift_in(remainder, number.words[bit / 32u] >> (bit % 32u) & 1u);
    }
    session_copy(out, remainder);
}

void formula_run(const uint32_t *steps, size_t count)
{
    static void (*const operations[])(enum residue, enum residue, enum residue) = {
        [FORMULA_MULTIPLY] = modular_multiply, [FORMULA_ADD] = modular_add, [FORMULA_SUBTRACT] = modular_subtract};
    for (const uint32_t *step = steps; step != steps + count; step++) {
        if (*step != FORMULA_NOTHING) {
            operations[*step >> 24u]((uint8_t)(*step >> 16u), (uint8_t)(*step >> 8u), (uint8_t)*step);
        }
    }
}
