#include "binary/binary.h"

#ifdef BINARY_REGISTERS

enum {
    PARTS = BINARY_WORD_BITS / 32,
    MAX_PARTS = BINARY_MAX_WORDS * PARTS,
    R_SQUARED = BINARY_REGISTER_R_SQUARED,
    ARGUMENT = BINARY_REGISTER_ARGUMENT,
    RESULT = BINARY_REGISTER_RESULT,
};

/* `terms` has a byte for each exponent between the degree and zero. */
static const struct wired_field {
    uint32_t degree;
    uint32_t terms;
} wired_fields[] = {
    {BINARY_FIELD0_DEGREE, BINARY_FIELD0_TERMS}, {BINARY_FIELD1_DEGREE, BINARY_FIELD1_TERMS},
    {BINARY_FIELD2_DEGREE, BINARY_FIELD2_TERMS}, {BINARY_FIELD3_DEGREE, BINARY_FIELD3_TERMS},
    {BINARY_FIELD4_DEGREE, BINARY_FIELD4_TERMS},
};

_Static_assert(sizeof wired_fields == BINARY_FIELDS * sizeof *wired_fields, "the engine has other fields");
_Static_assert(BINARY_MAX_DEGREE < 32 * MAX_PARTS, "a polynomial fits in a register");

static uintptr_t address_of(const struct binary *field, uint32_t number)
{
    return field->engine->memory + ((number << BINARY_REGISTER_SHIFT) * BINARY_WORD_BYTES);
}

static void write_register(const struct binary *field, uint32_t target, struct natural number)
{
    uintptr_t address = address_of(field, target);
    const uintptr_t end = address + (field->words * BINARY_WORD_BYTES);
    const uint32_t *part = number.words;
    uint32_t left = WORDS_FOR(number.bits);
    for (; left >= PARTS && address != end; left -= PARTS, part += PARTS, address += BINARY_WORD_BYTES) {
#pragma GCC unroll PARTS
        for (uint32_t i = 0; i < PARTS; i++) {
            mmio_write(address + (4u * i), part[i]);
        }
    }
    /* Parts that are not written are stored as zero. */
    for (; address != end; left = 0, address += BINARY_WORD_BYTES) {
        for (uint32_t i = 0; i < left; i++) {
            mmio_write(address + (4u * i), part[i]);
        }
        mmio_write(address + (4u * (PARTS - 1)), 0);
    }
}

static void read_register(const struct binary *field, uint32_t *element, uint32_t source)
{
    const uint32_t *end = element + WORDS_FOR(field->degree);
    uintptr_t address = address_of(field, source);
    for (; end - element >= PARTS; address += BINARY_WORD_BYTES) {
#pragma GCC unroll PARTS
        for (uint32_t part = 0; part < PARTS; part++) {
            *element++ = mmio_read(address + (4u * part));
        }
    }
    for (; element != end; address += 4u) {
        *element++ = mmio_read(address);
    }
}

static bool is_polynomial_of(const struct wired_field *wired, struct natural polynomial)
{
    if (polynomial.bits != wired->degree + 1) {
        return false;
    }
    uint32_t others[MAX_PARTS];
    const uint32_t last = wired->degree / 32u;
    for (uint32_t i = 0; i <= last; i++) {
        others[i] = polynomial.words[i];
    }
    others[0] ^= 1u;
    others[last] ^= 1u << (wired->degree % 32u);
    for (uint32_t terms = wired->terms; terms != 0; terms >>= 8u) {
        others[(terms & 0xFFu) / 32u] ^= 1u << (terms % 32u);
    }
    return number_is_zero(others, last + 1);
}

static void set_modulus(const struct engine *engine, uint32_t index)
{
    mmio_write(engine->registers + BINARY_MODULUS_OFFSET, index);
    engine_set_option(engine, index < BINARY_FIRST_FIELD);
}

/* Shifted up until its first term is R, the polynomial's other terms are congruent to R. */
static void prepare(const struct binary *field, struct natural polynomial)
{
    const uint32_t count = field->words * PARTS;
    const uint32_t r_bits = 32u * count;
    uint32_t power[MAX_PARTS] = {0};
    for (uint32_t i = 0, from = field->degree; i < count; i++, from += 32u) {
        const uint32_t index = (from / 32u) - count; /* Too large, and so zero, where it would be negative. */
        power[i] = number_funnel(number_word(polynomial, index), number_word(polynomial, index + 1), from % 32u);
    }
    write_register(field, BINARY_REGISTER_POLYNOMIAL, polynomial);
    write_register(field, R_SQUARED, (struct natural){power, r_bits});

    const bool overflows = power[count - 1] >> 31u != 0;
    for (uint32_t i = 0, below = 0; i < count; i++) {
        const uint32_t word = power[i];
        power[i] = number_funnel(below, word, 31) ^ (overflows ? word : 0);
        below = word;
    }
    write_register(field, ARGUMENT, (struct natural){power, r_bits});
    engine_run(field->engine, BINARY_RUN_PREPARE, r_bits >> BINARY_SEED_SQUARINGS);
}

struct binary binary_enter(const struct engine *engine, struct natural polynomial)
{
    const uint32_t degree = polynomial.bits - 1;
    struct binary field = {engine, degree, (degree / BINARY_WORD_BITS) + 1, true, NULL};
    engine_await_idle(engine);
    for (uint32_t i = 0; i < BINARY_FIELDS; i++) {
        if (is_polynomial_of(&wired_fields[i], polynomial)) {
            set_modulus(engine, BINARY_FIRST_FIELD + i);
            return field;
        }
    }
    field.is_wired = false;
    set_modulus(engine, field.words - 1);
    prepare(&field, polynomial);
    return field;
}

void binary_load(const struct binary *field, uint32_t target, const uint32_t *element)
{
    write_register(field, target, (struct natural){element, field->degree});
    if (!field->is_wired) {
        binary_multiply(field, target, target, R_SQUARED);
    }
}

void binary_store(const struct binary *field, uint32_t *element, uint32_t source)
{
    if (!field->is_wired) {
        const uint32_t one = 1;
        write_register(field, ARGUMENT, (struct natural){&one, 1});
        binary_multiply(field, RESULT, source, ARGUMENT);
    }
    read_register(field, element, field->is_wired ? source : RESULT);
}

static void linear(const struct binary *field, uint32_t form, uint32_t target, uint32_t left, uint32_t right)
{
    engine_execute(field->engine, engine_instruction(BINARY_OPCODE_LINEAR, target, left, right, form));
}

void binary_copy(const struct binary *field, uint32_t target, uint32_t source)
{
    linear(field, BINARY_LINEAR_COPY, target, source, source);
}

void binary_add(const struct binary *field, uint32_t target, uint32_t left, uint32_t right)
{
    linear(field, BINARY_LINEAR_ADD, target, left, right);
}

static void run_on_argument(const struct binary *field, uint32_t target, uint32_t source, uint32_t routine,
                            uint32_t rounds)
{
    binary_copy(field, ARGUMENT, source);
    engine_run(field->engine, routine, rounds);
    binary_copy(field, target, RESULT);
}

void binary_multiply(const struct binary *field, uint32_t target, uint32_t left, uint32_t right)
{
    if (field->is_wired) {
        engine_execute(field->engine, engine_instruction(BINARY_OPCODE_MULTIPLY, target, left, right, 0));
    } else {
        binary_copy(field, RESULT, left);
        run_on_argument(field, target, right, BINARY_RUN_MULTIPLY, 1);
    }
}

void binary_square(const struct binary *field, uint32_t target, uint32_t source)
{
    if (field->is_wired) {
        linear(field, BINARY_LINEAR_SQUARE, target, source, source);
    } else {
        binary_multiply(field, target, source, source);
    }
}

/* The scalar's lowest word spells out m - 1 for the inversion: a one and the bit, for each bit after the first. */
static inline __attribute__((always_inline)) uint32_t spell_degree(const struct binary *field, uint32_t *length)
{
    uint32_t spelled = 0;
    *length = 1; /* The zero at the end. */
    for (uint32_t rest = field->degree - 1; rest != 1; rest >>= 1u, *length += 2) {
        spelled = (spelled >> 2u) | ((2u | (rest & 1u)) << 30u);
    }
    return spelled;
}

/* The routine first takes `bits_before` bits from above that word. */
static void scan_for_inversion(const struct binary *field, uint32_t bits_before)
{
    uint32_t length;
    mmio_write(field->engine->memory + BINARY_SCALAR_START, spell_degree(field, &length));
    engine_set_scan(field->engine, (struct engine_scan){.first = 31u + bits_before, .stride = -1});
}

void binary_invert(const struct binary *field, uint32_t target, uint32_t source)
{
    scan_for_inversion(field, 0);
    run_on_argument(field, target, source, BINARY_RUN_INVERT, 1);
}

void binary_half_trace(const struct binary *field, uint32_t target, uint32_t source)
{
    run_on_argument(field, target, source, BINARY_RUN_HALF_TRACE, field->degree / 2u);
}

void binary_point_multiply(const struct binary *field, struct natural scalar, bool b_is_one)
{
    /* The ladder swaps where a bit differs from the one before, and swaps back after the last. */
    uintptr_t address = field->engine->memory + BINARY_SCALAR_START + 4u;
    for (uint32_t i = 0, below = 0; i < WORDS_FOR(scalar.bits + 1); i++, address += 4u) {
        const uint32_t word = number_word(scalar, i);
        mmio_write(address, word ^ number_funnel(below, word, 31));
        below = word;
    }
    scan_for_inversion(field, scalar.bits + 1);
    engine_run_beside(field->engine, b_is_one ? BINARY_RUN_KOBLITZ_LADDER : BINARY_RUN_LADDER, scalar.bits,
                      field->background_task);
}

bool binary_has_multiplied_by(const struct binary *field, struct natural scalar)
{
    uint32_t length;
    const uint32_t spelled = spell_degree(field, &length), fold = number_fold(scalar);
    return engine_has_taken(field->engine, fold ^ number_funnel(fold, fold, 31) ^ spelled, 31u - length);
}

void binary_scrub(const struct engine *engine)
{
    engine_scrub(engine);
    /* A product of zeros at the greatest length passes through every stage. */
    set_modulus(engine, BINARY_MAX_WORDS - 1);
    engine_execute(engine, engine_instruction(BINARY_OPCODE_MULTIPLY, 0, 0, 0, 0));
}

#endif
