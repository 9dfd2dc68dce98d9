/* binary_field.h, and the operations of binary.h on its registers, for a SoC without the binary engine. */
#include "arithmetic/binary_field.h"
#include "arithmetic/software/binary/polynomial.h"
#include "arithmetic/software/select.h"
#include "port.h"

#include <string.h>

_Static_assert(BINARY_MAX_DEGREE < 32 * POLYNOMIAL_MAX_WORDS, "every polynomial fits");

typedef uint32_t number[POLYNOMIAL_MAX_WORDS];

static struct {
    struct polynomial_modulus modulus;
    size_t count;
    uint32_t ladder_cycles;
    number registers[BINARY_FIRST_FREE + BINARY_FREE_REGISTERS];
} state;

static void copy(uint32_t *out, const uint32_t *in)
{
    memmove(out, in, state.count * sizeof *out);
}

static void add(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
    for (size_t i = 0, count = state.count; i < count; i++) {
        out[i] = a[i] ^ b[i];
    }
}

static void multiply(uint32_t *out, const uint32_t *a, const uint32_t *b)
{
    polynomial_multiply(out, a, b, &state.modulus);
}

static void square(uint32_t *out, const uint32_t *a)
{
    polynomial_square(out, a, &state.modulus);
}

/* in^(2^m - 2), after Itoh and Tsujii. Throughout, `power` is in^(2^run - 1), and `run` is the top bits of m - 1. */
static void invert(uint32_t *out, const uint32_t *in)
{
    const uint32_t last_run = state.modulus.degree - 1;
    number power, shifted;
    copy(power, in);
    for (uint32_t bit = natural_bit_length(&last_run, 1) - 1; bit != 0; bit--) {
        copy(shifted, power);
        for (uint32_t run = last_run >> bit; run != 0; run--) {
            square(shifted, shifted);
        }
        multiply(power, power, shifted);
        if ((last_run >> (bit - 1) & 1u) != 0) {
            square(power, power);
            multiply(power, power, in);
        }
    }
    square(out, power);
}

struct binary binary_field_enter(struct natural polynomial)
{
    polynomial_set_modulus(&state.modulus, polynomial);
    state.count = WORDS_FOR(state.modulus.degree);
    return (struct binary){.degree = state.modulus.degree};
}

enum status binary_field_finish(void)
{
    return STATUS_OK;
}

/* Software keeps no tally. */
bool binary_has_multiplied_by(const struct binary *field, struct natural scalar)
{
    (void)field, (void)scalar;
    return true;
}

uint32_t binary_field_last_cycles(void)
{
    return state.ladder_cycles;
}

void binary_field_erase(void)
{
    bytes_erase(&state, sizeof state);
}

void binary_load(const struct binary *field, uint32_t target, const uint32_t *element)
{
    (void)field;
    copy(state.registers[target], element);
}

void binary_store(const struct binary *field, uint32_t *element, uint32_t source)
{
    (void)field;
    copy(element, state.registers[source]);
}

void binary_add(const struct binary *field, uint32_t target, uint32_t left, uint32_t right)
{
    (void)field;
    add(state.registers[target], state.registers[left], state.registers[right]);
}

void binary_multiply(const struct binary *field, uint32_t target, uint32_t left, uint32_t right)
{
    (void)field;
    multiply(state.registers[target], state.registers[left], state.registers[right]);
}

void binary_square(const struct binary *field, uint32_t target, uint32_t source)
{
    (void)field;
    square(state.registers[target], state.registers[source]);
}

void binary_invert(const struct binary *field, uint32_t target, uint32_t source)
{
    (void)field;
    invert(state.registers[target], state.registers[source]);
}

void binary_half_trace(const struct binary *field, uint32_t target, uint32_t source)
{
    number sum;
    copy(sum, state.registers[source]);
    for (uint32_t i = 0; i < field->degree / 2u; i++) {
        square(sum, sum);
        square(sum, sum);
        add(sum, sum, state.registers[source]);
    }
    copy(state.registers[target], sum);
}

/* k P and (k + 1) P, each as x / z, after López and Dahab. */
struct ladder {
    number x1, z1, x2, z2;
};

static void swap_if(struct ladder *ladder, uint32_t bit)
{
    select_swap(mask_from_bit(bit), ladder->x1, ladder->x2, state.count);
    select_swap(mask_from_bit(bit), ladder->z1, ladder->z2, state.count);
}

/* Doubles the first point, and makes the second their sum. */
static void step(struct ladder *ladder, bool b_is_one)
{
    number cross;
    multiply(cross, ladder->x1, ladder->z2);
    multiply(ladder->x2, ladder->x2, ladder->z1);
    add(ladder->z2, cross, ladder->x2);
    square(ladder->z2, ladder->z2);
    multiply(cross, cross, ladder->x2);
    multiply(ladder->x2, state.registers[BINARY_REGISTER_X], ladder->z2);
    add(ladder->x2, ladder->x2, cross);

    number zz;
    square(ladder->x1, ladder->x1);
    square(zz, ladder->z1);
    multiply(ladder->z1, ladder->x1, zz);
    if (!b_is_one) {
        multiply(zz, zz, state.registers[BINARY_REGISTER_ROOT_B]);
    }
    add(ladder->x1, ladder->x1, zz);
    square(ladder->x1, ladder->x1);
}

/* Replaces (x, y) with the affine k P: y1 = (x1 + x) ((x1 + x) (x2 + x) + x^2 + y) / x + y. */
static void recover(struct ladder *ladder, uint32_t *x, uint32_t *y)
{
    number zz, slope, inverse;
    multiply(zz, ladder->z1, ladder->z2);
    multiply(inverse, zz, x);
    invert(inverse, inverse);
    multiply(ladder->z1, ladder->z1, x);
    multiply(ladder->z2, ladder->z2, x);
    add(ladder->z1, ladder->z1, ladder->x1);
    add(ladder->x2, ladder->x2, ladder->z2);
    multiply(ladder->x2, ladder->x2, ladder->z1);
    square(slope, x);
    add(slope, slope, y);
    multiply(slope, slope, zz);
    add(slope, slope, ladder->x2);
    multiply(slope, slope, inverse);

    multiply(ladder->x1, ladder->x1, ladder->z2);
    multiply(ladder->x1, ladder->x1, inverse);
    add(x, x, ladder->x1);
    multiply(slope, slope, x);
    add(y, y, slope);
    copy(x, ladder->x1);
}

void binary_point_multiply(const struct binary *field, struct natural scalar, bool b_is_one)
{
    (void)field;
    const uint32_t start = (uint32_t)port_cycles();
    const uint32_t *factor = state.registers[BINARY_REGISTER_FACTOR];
    struct ladder ladder = {.z1 = {0}};
    copy(ladder.x1, factor);
    multiply(ladder.x2, state.registers[BINARY_REGISTER_X], factor);
    copy(ladder.z2, factor);
    uint32_t previous = 0;
    for (uint32_t power = scalar.bits; power-- != 0;) {
        const uint32_t bit = scalar.words[power / 32u] >> (power % 32u) & 1u;
        swap_if(&ladder, bit ^ previous);
        step(&ladder, b_is_one);
        previous = bit;
    }
    swap_if(&ladder, previous);
    recover(&ladder, state.registers[BINARY_REGISTER_X], state.registers[BINARY_REGISTER_Y]);
    state.ladder_cycles = (uint32_t)port_cycles() - start;
}
