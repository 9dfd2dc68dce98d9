#include "lattice/ml_dsa_steps.h"

#ifdef LATTICE_REGISTERS

_Static_assert(DSA_VECTORS + (15 * LATTICE_WORDS(3)) <= LATTICE_BUFFER_WORDS, "the buffer is too small");

const struct ml_dsa_set *ml_dsa_find_set(uint32_t name)
{
    enum { NARROW = (DSA_Q - 1) / 88, WIDE = (DSA_Q - 1) / 32 };
    static const struct ml_dsa_set sets[] = {
        {44, 4, 4, 2, 39, 80, 3, 18, 6, 44, 8, NARROW, NARROW},
        {65, 6, 5, 4, 49, 55, 4, 20, 4, 16, 12, WIDE, WIDE},
        {87, 8, 7, 2, 60, 75, 3, 20, 4, 16, 16, WIDE, WIDE},
    };
    for (const struct ml_dsa_set *set = sets; set != sets + (sizeof sets / sizeof *sets); set++) {
        if (set->name == name) {
            return set;
        }
    }
    return NULL;
}

void dsa_expand(const struct lattice *engine, uint32_t seed, uint32_t number)
{
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, seed, 16);
    lattice_hash_end(engine, number | (uint32_t)LATTICE_SHAKE_SUFFIX << 16u);
}

void dsa_take_transformed(const struct lattice *engine, uint32_t slot, uint32_t source, uint32_t top)
{
    /* 1 / 256 is -(q - 1) / 256, so top / 256 is top >> 8 and its low bits times that. */
    const uint32_t negated = DSA_Q - DSA_SCALE;
    const uint32_t scaled_top = (DSA_Q + (top >> 8u) - ((top % 256u) * negated)) % DSA_Q;
    lattice_scale(engine, LATTICE_INTO(slot) | source, negated, scaled_top);
    lattice_forward(engine, slot);
}

void dsa_take_secret(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t slot, uint32_t index)
{
    lattice_read_at(engine, DSA_VECTORS + (index * LATTICE_WORDS(set->secret_bits)));
    dsa_take_transformed(engine, slot, LATTICE_FROM(BUFFER, set->secret_bits), set->eta);
}

/* Algorithms 30 and 32. */
void dsa_add_column(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t first_row, uint32_t column)
{
    lattice_set(engine, LATTICE_SETTING_BOUND, DSA_Q);
    for (uint32_t row = 0; row < set->rows; row++) {
        const uint32_t slot = dsa_row(first_row + row);
        lattice_hash_start(engine, LATTICE_RATE_SHAKE128, DSA_RHO, 8);
        lattice_hash_end(engine, column | row << 8u | (uint32_t)LATTICE_SHAKE_SUFFIX << 16u);
        lattice_map(engine, LATTICE_INTO(slot) | LATTICE_FROM(UNIFORM, 24) | LATTICE_TIMES(DSA_WORK) |
                                (column != 0 ? LATTICE_PLUS(slot) : 0));
    }
}

/* The signs start in the last tau places, so that each of the standard's steps is a swap. */
void dsa_sample_challenge(const struct lattice *engine, const struct ml_dsa_set *set)
{
    const uint32_t first = LATTICE_COEFFICIENTS - set->tau;
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, DSA_COMMITMENT, set->challenge_words);
    lattice_hash_end(engine, LATTICE_SHAKE_SUFFIX);
    lattice_squeeze(engine, DSA_SIGNS, 2);
    lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(DSA_WORK), 0, 0);
    lattice_read_at(engine, DSA_SIGNS);
    lattice_set(engine, LATTICE_SETTING_INDEX, first);
    lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_FROM(BUFFER, 1), DSA_Q - 2, 1);
    lattice_shuffle(engine, DSA_WORK, first);
    lattice_forward(engine, DSA_WORK);
    lattice_write_at(engine, DSA_CHALLENGE);
    lattice_scale(engine, LATTICE_OF(DSA_WORK) | LATTICE_PACKED(DSA_Q_BITS), 1, 0);
}

void dsa_hash_commitment(const struct lattice *engine, const struct ml_dsa_set *set)
{
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, DSA_MU, 16 + (set->rows * LATTICE_WORDS(set->high_bits)));
    lattice_hash_end(engine, LATTICE_SHAKE_SUFFIX);
    lattice_squeeze(engine, DSA_COMMITMENT, set->challenge_words);
}

void dsa_divide(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t slot, uint32_t divisor)
{
    lattice_set_modulus(engine, divisor);
    lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(slot) | LATTICE_QUOTIENT, 1, set->gamma2 - 1);
}

bool dsa_approximate(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *public_key,
                     const uint32_t *signature, uint32_t first_row)
{
    const uint32_t words = LATTICE_WORDS(set->mask_bits), source = LATTICE_FROM(BUFFER, set->mask_bits);
    const uint32_t largest = dsa_largest_response(set);
    lattice_write(engine, DSA_RHO, public_key, 8);
    lattice_write(engine, DSA_COMMITMENT, signature, set->challenge_words);
    lattice_set_modulus(engine, DSA_Q);
    lattice_start_count(engine);
    for (uint32_t column = 0; column < set->columns; column++) {
        lattice_write(engine, DSA_CHALLENGE, signature + set->challenge_words + (column * words), words);
        lattice_set(engine, LATTICE_SETTING_BOUND, (2 * largest) + 1);
        lattice_read_at(engine, DSA_CHALLENGE);
        lattice_scale(engine, source | LATTICE_CHECKED, DSA_Q - 1, dsa_gamma1(set) + largest);
        lattice_read_at(engine, DSA_CHALLENGE);
        dsa_take_transformed(engine, DSA_WORK, source, dsa_gamma1(set));
        dsa_add_column(engine, set, first_row, column);
    }
    dsa_sample_challenge(engine, set);
    for (uint32_t row = 0; row < set->rows; row++) {
        const uint32_t slot = dsa_row(first_row + row);
        lattice_write(engine, DSA_SMALL, public_key + 8 + (row * LATTICE_WORDS(DSA_T1_BITS)),
                      LATTICE_WORDS(DSA_T1_BITS));
        lattice_read_at(engine, DSA_SMALL);
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_FROM(BUFFER, DSA_T1_BITS),
                      DSA_Q - ((1u << DSA_DROPPED_BITS) / LATTICE_COEFFICIENTS), 0);
        lattice_forward(engine, DSA_WORK);
        lattice_read_at(engine, DSA_CHALLENGE);
        lattice_map(engine, LATTICE_INTO(slot) | LATTICE_FROM(BUFFER, DSA_Q_BITS) | LATTICE_TIMES(DSA_WORK) |
                                LATTICE_PLUS(slot));
        lattice_inverse(engine, slot);
    }
    return lattice_count(engine) == set->columns * LATTICE_COEFFICIENTS;
}

/* HintBitUnpack (algorithm 21), to a bit for each coefficient. False unless the encoding is the only one. */
static bool unpack_hints(const struct ml_dsa_set *set, const uint8_t *encoded, uint32_t *bits)
{
    uint32_t index = 0;
    for (uint32_t row = 0; row < set->rows; row++, bits += LATTICE_WORDS(1)) {
        const uint32_t first = index, end = encoded[set->omega + row];
        if (end < first || end > set->omega) {
            return false;
        }
        for (; index < end; index++) {
            if (index > first && encoded[index - 1] >= encoded[index]) {
                return false;
            }
            bits[encoded[index] / 32u] |= 1u << (encoded[index] % 32u);
        }
    }
    while (index < set->omega && encoded[index] == 0) {
        index++;
    }
    return index == set->omega;
}

/* UseHint (algorithm 40). With u as the quotient by gamma2, the high bits are u / 2, and the low bits are positive just
 * if u is odd. */
static void use_hints(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t row)
{
    enum { DIRECTION = 3, HALF = 64 }; /* A quotient must be below its divisor. */
    const uint32_t slot = dsa_row(row);
    dsa_divide(engine, set, slot, set->gamma2);
    lattice_set_modulus(engine, 2 * HALF);
    lattice_scale(engine, LATTICE_INTO(slot) | LATTICE_OF(DSA_WORK) | LATTICE_QUOTIENT, HALF, 0);
    lattice_set_modulus(engine, 4);
    lattice_scale(engine, LATTICE_INTO(DIRECTION) | LATTICE_OF(DSA_WORK), 2, 0);
    lattice_set_modulus(engine, set->high_values);
    lattice_scale(engine, LATTICE_INTO(DIRECTION) | LATTICE_OF(DIRECTION), 1, set->high_values - 1u);
    lattice_read_at(engine, DSA_SMALL + (row * LATTICE_WORDS(1)));
    lattice_map(engine, LATTICE_INTO(slot) | LATTICE_FROM(BUFFER, 1) | LATTICE_TIMES(DIRECTION) | LATTICE_PLUS(slot));
    lattice_scale(engine, LATTICE_OF(slot) | LATTICE_PACKED(set->high_bits), 1, 0);
}

bool dsa_is_valid(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *public_key,
                  const void *mu, const uint32_t *signature)
{
    uint32_t hints[DSA_MAX_ROWS * LATTICE_WORDS(1)];
    lattice_erase_words(hints, sizeof hints / 4);
    if (!unpack_hints(set, (const uint8_t *)(signature + dsa_response_end(set)), hints) ||
        !dsa_approximate(engine, set, public_key, signature, 0)) {
        return false;
    }
    lattice_write(engine, DSA_SMALL, hints, set->rows * LATTICE_WORDS(1));
    lattice_write(engine, DSA_MU, mu, 16);
    /* So that a hash that is never made cannot pass for the signature's own. */
    const uint32_t spoiled = ~signature[0];
    lattice_write(engine, DSA_COMMITMENT, &spoiled, 1);
    lattice_write_at(engine, DSA_W1);
    for (uint32_t row = 0; row < set->rows; row++) {
        use_hints(engine, set, row);
    }
    dsa_hash_commitment(engine, set);
    return lattice_difference(engine, DSA_COMMITMENT, signature, set->challenge_words) == 0;
}

#endif
