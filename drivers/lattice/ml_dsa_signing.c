#include "lattice/ml_dsa_signing.h"

#ifdef LATTICE_REGISTERS

enum { MOST_ATTEMPTS = 814 }; /* Appendix C. */
/* A sound attempt has about 60 hints, and never nearly as many as this. */
enum { IMPOSSIBLE_HINTS = 256 };
/* The masks' seed is derived twice. One copy makes the commitment and the other the response, so a fault that makes a
 * mask known also makes the signature invalid. */
enum { COMMITTING_SEED = DSA_SEEDS, RESPONDING_SEED = DSA_SEEDS + 16 };

enum outcome { SIGNED, REJECTED, SPOILED };

/* Whether c t0 can be too long at all. Only ML-DSA-44's can, and its rows leave room to keep the low bits for that. */
static bool checks_low_part(const struct ml_dsa_set *set)
{
    return (uint32_t)set->tau << (DSA_DROPPED_BITS - 1u) >= set->low_limit;
}

/* The first row that z, and then the verifier's approximation, may take. */
static uint32_t first_free_row(const struct ml_dsa_set *set)
{
    return checks_low_part(set) ? set->rows : 0;
}

/* Where a polynomial of s1 or s2 stays transformed. Those that find no room pass through DSA_WORK each time. */
static uint32_t home_of(const struct ml_dsa_set *set, uint32_t index)
{
    enum { SPARE_ODD = (LATTICE_SLOTS / 2) - 1 };
    const uint32_t row = first_free_row(set) + set->rows + index - SPARE_ODD;
    if (index < SPARE_ODD) {
        return DSA_WORK + 2 + (2 * index);
    }
    return row < DSA_MAX_ROWS ? dsa_row(row) : DSA_WORK;
}

static uint32_t largest_low_bits(const struct ml_dsa_set *set)
{
    return set->gamma2 - (set->tau * set->eta) - 1;
}

/* Lines 11 to 17. The rows are left with the low bits of w. */
static void commit(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t kappa)
{
    lattice_set_modulus(engine, DSA_Q);
    for (uint32_t column = 0; column < set->columns; column++) {
        dsa_expand(engine, COMMITTING_SEED, kappa + column);
        dsa_take_transformed(engine, DSA_WORK, LATTICE_FROM(SPONGE, set->mask_bits), dsa_gamma1(set));
        dsa_add_column(engine, set, 0, column);
    }
    lattice_write_at(engine, DSA_W1);
    for (uint32_t slot = 0; slot != dsa_row(set->rows); slot += dsa_row(1)) {
        lattice_inverse(engine, slot);
        dsa_divide(engine, set, slot, 2 * set->gamma2);
        lattice_set_modulus(engine, set->high_values);
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(DSA_WORK) | LATTICE_PACKED(set->high_bits), 1, 0);
        lattice_set_modulus(engine, DSA_Q);
        lattice_scale(engine, LATTICE_INTO(slot) | LATTICE_OF(DSA_WORK) | LATTICE_PLUS(slot), DSA_Q - (2 * set->gamma2),
                      0);
    }
    dsa_hash_commitment(engine, set);
    dsa_sample_challenge(engine, set);
}

/* Puts c times a polynomial of s1 or s2 into DSA_WORK. */
static void multiply_secret(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t index)
{
    const uint32_t home = home_of(set, index);
    if (home == DSA_WORK) {
        dsa_take_secret(engine, set, DSA_WORK, index);
    }
    lattice_read_at(engine, DSA_CHALLENGE);
    lattice_map(engine, LATTICE_INTO(DSA_WORK) | LATTICE_FROM(BUFFER, DSA_Q_BITS) | LATTICE_TIMES(home));
    lattice_inverse(engine, DSA_WORK);
}

/* Lines 18 to 23, all of them whatever the outcome. |LowBits(w) - c s2| is below gamma2 - beta just if |r0| is. Each
 * result is kept with its largest magnitude added, so that one comparison checks it. */
static void respond(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t kappa)
{
    lattice_start_count(engine);
    lattice_set(engine, LATTICE_SETTING_BOUND, (2 * largest_low_bits(set)) + 1);
    for (uint32_t row = 0; row < set->rows; row++) {
        multiply_secret(engine, set, set->columns + row);
        lattice_scale(engine,
                      LATTICE_INTO(dsa_row(row)) | LATTICE_OF(DSA_WORK) | LATTICE_PLUS(dsa_row(row)) | LATTICE_CHECKED,
                      DSA_Q - 1, largest_low_bits(set));
    }
    lattice_set(engine, LATTICE_SETTING_BOUND, (2 * dsa_largest_response(set)) + 1);
    for (uint32_t column = 0; column < set->columns; column++) {
        multiply_secret(engine, set, column);
        dsa_expand(engine, RESPONDING_SEED, kappa + column);
        lattice_scale(engine,
                      LATTICE_INTO(dsa_row(first_free_row(set) + column)) | LATTICE_FROM(SPONGE, set->mask_bits) |
                          LATTICE_PLUS(DSA_WORK) | LATTICE_CHECKED,
                      DSA_Q - 1, dsa_gamma1(set) + dsa_largest_response(set));
    }
}

static bool is_short(const struct lattice *engine, const struct ml_dsa_set *set)
{
    return lattice_count(engine) == (uint32_t)(set->rows + set->columns) * LATTICE_COEFFICIENTS;
}

bool dsa_try_masks(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t kappa)
{
    commit(engine, set, kappa);
    respond(engine, set, kappa);
    return is_short(engine, set);
}

static void read_response(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t *signature)
{
    const uint32_t words = LATTICE_WORDS(set->mask_bits);
    lattice_read(engine, signature, DSA_COMMITMENT, set->challenge_words);
    for (uint32_t column = 0; column < set->columns; column++) {
        lattice_write_at(engine, DSA_CHALLENGE);
        lattice_scale(engine, LATTICE_OF(dsa_row(first_free_row(set) + column)) | LATTICE_PACKED(set->mask_bits),
                      DSA_Q - 1, dsa_gamma1(set) + dsa_largest_response(set));
        lattice_read(engine, signature + set->challenge_words + (column * words), DSA_CHALLENGE, words);
    }
}

static uint32_t from_high_bits(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t row)
{
    lattice_read_at(engine, DSA_W1 + (row * LATTICE_WORDS(set->high_bits)));
    return LATTICE_FROM(BUFFER, set->high_bits) | LATTICE_PLUS(DSA_WORK) | LATTICE_CHECKED;
}

/* Line 28's first test. c t0 is the approximation less w - c s2, which is 2 gamma2 w1 + r0. */
static bool is_low_part_short(const struct lattice *engine, const struct ml_dsa_set *set)
{
    lattice_start_count(engine);
    lattice_set(engine, LATTICE_SETTING_BOUND, (2 * set->low_limit) - 1);
    for (uint32_t row = 0; row < set->rows; row++) {
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(dsa_row(set->rows + row)), 1, set->low_limit - 1);
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(dsa_row(row)) | LATTICE_PLUS(DSA_WORK), DSA_Q - 1,
                      largest_low_bits(set));
        lattice_scale(engine, from_high_bits(engine, set, row), DSA_Q - (2 * set->gamma2), 0);
    }
    return lattice_count(engine) == set->rows * LATTICE_COEFFICIENTS;
}

/* Line 26: a hint is where the approximation's high bits are not w1. They then differ by one, which is odd by either
 * modulus. Returns how many there are. */
static uint32_t make_hints(const struct lattice *engine, const struct ml_dsa_set *set)
{
    lattice_start_count(engine);
    lattice_set(engine, LATTICE_SETTING_BOUND, 1);
    lattice_write_at(engine, DSA_SMALL);
    for (uint32_t row = 0; row < set->rows; row++) {
        dsa_divide(engine, set, dsa_row(first_free_row(set) + row), 2 * set->gamma2);
        lattice_set_modulus(engine, set->high_values);
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | from_high_bits(engine, set, row), set->high_values - 1u, 0);
        lattice_scale(engine, LATTICE_OF(DSA_WORK) | LATTICE_PACKED(1), 1, 0);
    }
    return (set->rows * LATTICE_COEFFICIENTS) - lattice_count(engine);
}

/* HintBitPack (algorithm 20). By now the hints are public. It stays a function, so that a test can tell where time may
 * begin to vary. */
__attribute__((noinline)) static void pack_hints(const struct lattice *engine, const struct ml_dsa_set *set,
                                                 uint8_t *encoded)
{
    _Alignas(4) uint8_t places[UINT8_MAX + 1]; /* So that no count can leave it. */
    uint8_t count = 0;
    lattice_erase_words(places, sizeof places / 4);
    for (uint32_t row = 0; row < set->rows; row++) {
        uint32_t bits[LATTICE_WORDS(1)];
        lattice_read(engine, bits, DSA_SMALL + (row * LATTICE_WORDS(1)), LATTICE_WORDS(1));
        for (uint32_t index = 0; index < LATTICE_COEFFICIENTS; index += 32) {
            for (uint32_t word = bits[index / 32u]; word != 0; word &= word - 1) {
                uint32_t place = index;
                for (uint32_t below = ~word & (word - 1); below != 0; below >>= 1u) {
                    place++;
                }
                places[count++] = (uint8_t)place;
            }
        }
        encoded[set->omega + row] = count;
    }
    for (uint32_t index = 0; index < set->omega; index++) {
        encoded[index] = places[index];
    }
}

/* The verifier's approximation is w - c s2 + c t0, so the hints follow from it, and t0 need not be kept. */
static enum outcome attempt(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *public_key,
                            uint32_t kappa, uint32_t *signature)
{
    if (!dsa_try_masks(engine, set, kappa)) {
        return REJECTED;
    }
    read_response(engine, set, signature);
    if (!is_short(engine, set) || !dsa_approximate(engine, set, public_key, signature, first_free_row(set))) {
        return SPOILED;
    }
    const bool is_usable = !checks_low_part(set) || is_low_part_short(engine, set);
    const uint32_t hints = make_hints(engine, set);
    if (hints > set->omega || !is_usable) {
        return hints < IMPOSSIBLE_HINTS ? REJECTED : SPOILED;
    }
    pack_hints(engine, set, (uint8_t *)(signature + dsa_response_end(set)));
    return SIGNED;
}

void dsa_start_signing(const struct lattice *engine, const struct ml_dsa_set *set, const struct monpro_ml_dsa_key *key,
                       const void *mu, const void *random)
{
    const uint32_t *secret = key->words + dsa_public_words(set);
    lattice_write(engine, DSA_RHO, key->words, 8);
    lattice_write(engine, DSA_K, secret, dsa_secret_words(set));
    for (uint32_t seed = COMMITTING_SEED; seed <= RESPONDING_SEED; seed += 16) {
        lattice_write(engine, DSA_K, secret, 8);
        lattice_write(engine, DSA_RANDOM, random, 8);
        lattice_write(engine, DSA_MU, mu, 16);
        lattice_hash_start(engine, LATTICE_RATE_SHAKE256, DSA_K, 8);
        lattice_hash_more(engine, DSA_RANDOM, 8);
        lattice_hash_more(engine, DSA_MU, 16);
        lattice_hash_end(engine, LATTICE_SHAKE_SUFFIX);
        lattice_squeeze(engine, seed, 16);
    }
    lattice_set_modulus(engine, DSA_Q);
    for (uint32_t index = 0; index < (uint32_t)set->rows + set->columns && home_of(set, index) != DSA_WORK; index++) {
        dsa_take_secret(engine, set, home_of(set, index), index);
    }
}

bool dsa_sign(const struct lattice *engine, const struct ml_dsa_set *set, const struct monpro_ml_dsa_key *key,
              const void *mu, const void *random, uint32_t *signature)
{
    dsa_start_signing(engine, set, key, mu, random);
    enum outcome outcome = REJECTED;
    for (uint32_t made = 0; made < MOST_ATTEMPTS && outcome == REJECTED && lattice_is_sound(engine); made++) {
        outcome = attempt(engine, set, key->words, made * set->columns, signature);
    }
    return outcome == SIGNED;
}

#endif
