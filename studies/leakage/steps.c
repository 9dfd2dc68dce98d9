/* The engines' inner routines, each on a scalar that was blinded before the trace, or on one byte of it.
 * The reply has what the host needs to check the result. */
#include "arithmetic/binary_curve.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/weierstrass.h"
#include "binary/curve.h"
#include "random/random.h"
#include "routine.h"

#include <string.h>

/* The byte comes from the middle of the secret, and is made odd. */
enum { SLICE_WORD = 3, SLICE_BITS = 8 };

static uint32_t slice;
static const struct natural short_scalar = {&slice, SLICE_BITS};

static void cut_slice(const uint32_t *blinded)
{
    slice = (blinded[SLICE_WORD] % (1u << SLICE_BITS)) | 1u;
}

static void write_natural(struct writer *reply, const uint32_t *words, uint32_t bits)
{
    natural_to_bytes(write_space(reply, BYTES_FOR(bits)), BYTES_FOR(bits), words);
}

static const struct curve *curve;
static struct curve_blinding blinding;
static struct point point;

static enum status blind_scalar(struct reader *given, struct reader *secret)
{
    curve = curve_find(read_number(given));
    uint32_t scalar[CURVE_MAX_WORDS];
    natural_from_bytes(scalar, CURVE_MAX_WORDS, read_string(secret, CURVE_MAX_BYTES));
    const enum status status = curve_blind(curve, (struct shares){scalar, NULL}, &blinding);
    cut_slice(blinding.scalar);
    return status;
}

static enum status prepare_prime_point(struct reader *given, struct reader *secret)
{
    const enum status status = blind_scalar(given, secret);
    const struct weierstrass *field = curve->field;
    memcpy(point.x, field->base_x, WORDS_FOR(curve->field_bits) * sizeof *point.x);
    memcpy(point.y, field->base_y, WORDS_FOR(curve->field_bits) * sizeof *point.y);
    modular_enter(&field->prime);
    return status;
}

static enum status multiply_prime_point(struct writer *reply)
{
    (void)reply;
    projective_multiply(curve->field, short_scalar, &point, (struct natural){blinding.z, curve->field_bits});
    return STATUS_OK;
}

static enum status store_prime_point(struct writer *reply)
{
    projective_store(curve->field, &point);
    write_natural(reply, &slice, SLICE_BITS);
    write_natural(reply, point.x, curve->field_bits);
    return modular_finish();
}

const struct routine routine_prime_point = {prepare_prime_point, multiply_prime_point, store_prime_point};

static enum status multiply_base_point(struct writer *reply)
{
    (void)reply;
    projective_multiply(curve->field, curve_blinded_scalar(curve, &blinding), NULL,
                        (struct natural){blinding.z, curve->field_bits});
    return STATUS_OK;
}

static enum status store_x(struct writer *reply)
{
    projective_store(curve->field, &point);
    write_natural(reply, point.x, curve->field_bits);
    return modular_finish();
}

const struct routine routine_comb = {prepare_prime_point, multiply_base_point, store_x};

static struct binary binary_field;

static enum status prepare_binary_point(struct reader *given, struct reader *secret)
{
    const enum status status = blind_scalar(given, secret);
    const struct binary_curve *constants = curve->field;
    binary_field = binary_field_enter((struct natural){constants->polynomial, curve->field_bits + 1});
    binary_load(&binary_field, BINARY_REGISTER_ROOT_B, constants->root_b);
    binary_point_load(&binary_field, constants->base_x, constants->base_y);
    binary_load(&binary_field, BINARY_REGISTER_FACTOR, blinding.z);
    return status;
}

static enum status multiply_binary_point(struct writer *reply)
{
    (void)reply;
    const struct binary_curve *constants = curve->field;
    binary_point_multiply(&binary_field, short_scalar, constants->b_is_one);
    return STATUS_OK;
}

static enum status store_binary_point(struct writer *reply)
{
    binary_point_store(&binary_field, point.x, point.y, 0);
    write_natural(reply, &slice, SLICE_BITS);
    write_natural(reply, point.x, curve->field_bits);
    return binary_field_finish();
}

const struct routine routine_binary_point = {prepare_binary_point, multiply_binary_point, store_binary_point};

/* Half of RSA-1024, with rsa.c's sizes of blinding. */
enum { PRIME_BITS = 512, PRIME_WORDS = WORDS_FOR(PRIME_BITS), EXPONENT_MASK_WORDS = 2, BASE_MASK_BITS = 256 };

static uint32_t prime[PRIME_WORDS];
static uint32_t blinded[PRIME_WORDS + EXPONENT_MASK_WORDS];

static enum status prepare_power(struct reader *given, struct reader *secret)
{
    (void)given;
    struct {
        uint32_t exponent[EXPONENT_MASK_WORDS];
        uint32_t base[WORDS_FOR(BASE_MASK_BITS)];
    } masks;
    const enum status status = random_fill(&masks, sizeof masks);
    uint32_t number[PRIME_WORDS];
    natural_from_bytes(prime, PRIME_WORDS, read_string(secret, sizeof prime));
    modular_prepare((struct natural){prime, PRIME_BITS}, number);

    natural_from_bytes(number, PRIME_WORDS, read_string(secret, sizeof number));
    prime[0]--;
    natural_add_multiple(blinded, number, prime, PRIME_WORDS, masks.exponent,
                         WEAKENED(NO_EXPONENT_BLINDING) ? 0 : EXPONENT_MASK_WORDS);
    prime[0]++;
    cut_slice(blinded);

    natural_from_bytes(number, PRIME_WORDS, read_string(secret, sizeof number));
    modular_load(RESIDUE_A, (struct natural){number, PRIME_BITS});
    if (!WEAKENED(NO_BASE_BLINDING)) {
        modular_load(RESIDUE_B, (struct natural){masks.base, BASE_MASK_BITS});
        modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    }
    /* The multiplier still holds the plain base. */
    modular_multiply(RESIDUE_B, RESIDUE_A, RESIDUE_A);
    return status;
}

static enum status raise(struct writer *reply)
{
    (void)reply;
    modular_power(RESIDUE_B, RESIDUE_A, short_scalar);
    return STATUS_OK;
}

/* The blinded base comes before the power. */
static enum status store_power(struct writer *reply)
{
    uint32_t number[PRIME_WORDS];
    write_natural(reply, &slice, SLICE_BITS);
    for (enum residue residue = RESIDUE_A; residue <= RESIDUE_B; residue++) {
        modular_store(number, residue);
        write_natural(reply, number, PRIME_BITS);
    }
    return modular_finish();
}

const struct routine routine_power = {prepare_power, raise, store_power};

/* Each byte has a base, and so a table, of its own. Traces that shared one would not be independent. */
static enum status raise_to_each_byte(struct writer *reply)
{
    (void)reply;
    for (size_t i = sizeof *blinded; i < sizeof prime - sizeof *blinded; i++) {
        slice = ((const uint8_t *)blinded)[i];
        modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_A);
        modular_power(RESIDUE_B, RESIDUE_A, short_scalar);
    }
    return STATUS_OK;
}

const struct routine routine_windows = {prepare_power, raise_to_each_byte, store_power};
