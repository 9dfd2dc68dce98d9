#include "lattice/ml_dsa.h"

#include "lattice/ml_dsa_signing.h"

#ifdef LATTICE_REGISTERS

/* An expanded key (algorithm 24) is rho, K, tr, s1, s2 and t0. These are in words. */
enum { EXPANDED_K = 8, EXPANDED_HASH = 16, EXPANDED_VECTORS = 32, LOW_WORDS = LATTICE_WORDS(DSA_DROPPED_BITS) };

static uint32_t vector_words(const struct ml_dsa_set *set)
{
    return dsa_secret_words(set) - 8;
}

struct ml_dsa_sizes ml_dsa_sizes_of(uint32_t set)
{
    const struct ml_dsa_set *found = ml_dsa_find_set(set);
    if (found == NULL) {
        return (struct ml_dsa_sizes){0};
    }
    const uint32_t abridged = 4 * (EXPANDED_VECTORS + vector_words(found));
    return (struct ml_dsa_sizes){
        .public_key = (size_t)dsa_public_words(found) * 4,
        .expanded = abridged + ((size_t)found->rows * LOW_WORDS * 4),
        .signature = dsa_signature_bytes(found),
        .abridged = abridged,
        .secret = (size_t)dsa_secret_words(found) * 4,
    };
}

/* Algorithm 6, lines 1 and 4, with algorithms 31 and 33. The packed form of a coefficient is its sample modulo
 * 2 eta + 1. */
static void expand_seed(const struct lattice *engine, const struct ml_dsa_set *set, const void *seed, uint32_t *words)
{
    lattice_write(engine, DSA_SEEDS, seed, 8);
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, DSA_SEEDS, 8);
    lattice_hash_end(engine, set->rows | (uint32_t)set->columns << 8u | (uint32_t)LATTICE_SHAKE_SUFFIX << 16u);
    lattice_squeeze(engine, DSA_RHO, 8);
    lattice_squeeze(engine, DSA_SEEDS, 16);
    lattice_squeeze(engine, DSA_K, 8);
    lattice_set_modulus(engine, (2u * set->eta) + 1);
    lattice_set(engine, LATTICE_SETTING_BOUND, set->eta == 2 ? 15 : 9);
    for (uint32_t index = 0; index < (uint32_t)set->rows + set->columns; index++) {
        dsa_expand(engine, DSA_SEEDS, index);
        lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_FROM(SECRET_UNIFORM, 4), 1, 0);
        lattice_scale(engine, LATTICE_OF(DSA_WORK) | LATTICE_PACKED(set->secret_bits), 1, 0);
    }
    lattice_read(engine, words, DSA_RHO, 8);
    lattice_read(engine, words + dsa_public_words(set), DSA_K, dsa_secret_words(set));
}

/* Puts t = A s1 + s2 into the rows (line 5), and tells whether s1 and s2 are in range. */
static bool compute_t(const struct lattice *engine, const struct ml_dsa_set *set, const uint32_t *words)
{
    const uint32_t source = LATTICE_FROM(BUFFER, set->secret_bits), polynomials = set->rows + set->columns;
    lattice_write(engine, DSA_RHO, words, 8);
    lattice_write(engine, DSA_K, words + dsa_public_words(set), dsa_secret_words(set));
    lattice_set_modulus(engine, DSA_Q);
    lattice_start_count(engine);
    for (uint32_t index = 0; index < polynomials; index++) {
        const uint32_t place = DSA_VECTORS + (index * LATTICE_WORDS(set->secret_bits));
        lattice_set(engine, LATTICE_SETTING_BOUND, (2u * set->eta) + 1);
        lattice_read_at(engine, place);
        lattice_scale(engine, source | LATTICE_CHECKED, 1, 0);
        if (index < set->columns) {
            dsa_take_secret(engine, set, DSA_WORK, index);
            dsa_add_column(engine, set, 0, index);
        } else {
            const uint32_t slot = dsa_row(index - set->columns);
            lattice_inverse(engine, slot);
            lattice_read_at(engine, place);
            lattice_scale(engine, LATTICE_INTO(slot) | source | LATTICE_PLUS(slot), DSA_Q - 1, set->eta);
        }
    }
    return lattice_count(engine) == polynomials * LATTICE_COEFFICIENTS;
}

/* Power2Round (algorithm 35) of a row: t1 goes to DSA_SMALL, and t0 to DSA_CHALLENGE. */
static void round_row(const struct lattice *engine, uint32_t row)
{
    enum { UNIT = 1u << DSA_DROPPED_BITS };
    lattice_set_modulus(engine, UNIT);
    lattice_write_at(engine, DSA_SMALL);
    lattice_scale(engine, LATTICE_OF(dsa_row(row)) | LATTICE_QUOTIENT | LATTICE_PACKED(DSA_T1_BITS), 1, (UNIT / 2) - 1);
    lattice_scale(engine, LATTICE_INTO(DSA_WORK) | LATTICE_OF(dsa_row(row)), 1, (UNIT / 2) - 1);
    lattice_set_modulus(engine, DSA_Q);
    lattice_write_at(engine, DSA_CHALLENGE);
    lattice_scale(engine, LATTICE_OF(DSA_WORK) | LATTICE_PACKED(DSA_DROPPED_BITS), DSA_Q - 1, UNIT - 1);
}

static void hash_public_key(const struct lattice *engine, const struct ml_dsa_set *set, struct monpro_ml_dsa_key *key)
{
    lattice_write(engine, 0, key->words, dsa_public_words(set));
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, 0, dsa_public_words(set));
    lattice_hash_end(engine, LATTICE_SHAKE_SUFFIX);
    lattice_squeeze(engine, 0, 16);
    lattice_read(engine, key->hash, 0, 16);
}

static enum lattice_result load_private(const struct lattice *engine, const struct ml_dsa_set *set,
                                        struct monpro_ml_dsa_key *key, const struct monpro_lattice_parts *parts)
{
    const uint32_t *expanded = parts->expanded.data, low_start = EXPANDED_VECTORS + vector_words(set);
    uint32_t *secret = key->words + dsa_public_words(set), difference = 0;
    if (parts->seed.size != 0) {
        expand_seed(engine, set, parts->seed.data, key->words);
    } else {
        lattice_copy_words(key->words, expanded, 8);
        lattice_copy_words(secret, expanded + EXPANDED_K, 8);
        lattice_copy_words(secret + 8, expanded + EXPANDED_VECTORS, vector_words(set));
    }
    if (!compute_t(engine, set, key->words)) {
        return LATTICE_REFUSED;
    }
    for (uint32_t row = 0; row < set->rows; row++) {
        round_row(engine, row);
        lattice_read(engine, key->words + 8 + (row * LATTICE_WORDS(DSA_T1_BITS)), DSA_SMALL,
                     LATTICE_WORDS(DSA_T1_BITS));
        if (parts->expanded.size / 4 > low_start) {
            difference |=
                lattice_difference(engine, DSA_CHALLENGE, expanded + low_start + (row * LOW_WORDS), LOW_WORDS);
        }
    }
    hash_public_key(engine, set, key);
    if (parts->expanded.size != 0) {
        difference |= lattice_compare_words(key->words, expanded, 8) |
                      lattice_compare_words(secret, expanded + EXPANDED_K, 8) |
                      lattice_compare_words(key->hash, expanded + EXPANDED_HASH, 16) |
                      lattice_compare_words(secret + 8, expanded + EXPANDED_VECTORS, vector_words(set));
    }
    difference |= lattice_compare_words(key->words, parts->public_key.data, (uint32_t)parts->public_key.size / 4);
    return difference == 0 ? LATTICE_DONE : LATTICE_INCONSISTENT;
}

enum lattice_result ml_dsa_load(const struct lattice *engine, struct monpro_ml_dsa_key *key,
                                const struct monpro_lattice_parts *parts)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(parts->set);
    const struct ml_dsa_sizes sizes = ml_dsa_sizes_of(parts->set);
    const size_t seed = parts->seed.size, expanded = parts->expanded.size, public_key = parts->public_key.size;
    enum lattice_result result = LATTICE_REFUSED;
    key->set = parts->set;
    key->is_private = seed != 0 || expanded != 0;
    if (set != NULL && (seed == 0 || seed == MONPRO_ML_DSA_SEED_BYTES) &&
        (expanded == 0 || expanded == sizes.expanded || expanded == sizes.abridged) &&
        (public_key == sizes.public_key || (public_key == 0 && key->is_private))) {
        if (key->is_private) {
            result = load_private(engine, set, key, parts);
        } else {
            lattice_copy_words(key->words, parts->public_key.data, dsa_public_words(set));
            hash_public_key(engine, set, key);
            result = LATTICE_DONE;
        }
    }
    return lattice_finish_into(engine, result, key, sizeof *key);
}

void ml_dsa_write_abridged(const struct monpro_ml_dsa_key *key, void *abridged)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(key->set);
    const uint32_t *secret = key->words + dsa_public_words(set);
    uint32_t *words = abridged;
    lattice_copy_words(words, key->words, 8);
    lattice_copy_words(words + EXPANDED_K, secret, 8);
    lattice_copy_words(words + EXPANDED_HASH, key->hash, 16);
    lattice_copy_words(words + EXPANDED_VECTORS, secret + 8, vector_words(set));
}

enum lattice_result ml_dsa_write_expanded(const struct lattice *engine, const struct monpro_ml_dsa_key *key,
                                          void *expanded)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(key->set);
    if (set == NULL || !key->is_private) {
        return LATTICE_REFUSED;
    }
    ml_dsa_write_abridged(key, expanded);
    const bool is_in_range = compute_t(engine, set, key->words);
    uint32_t *low = (uint32_t *)expanded + EXPANDED_VECTORS + vector_words(set);
    for (uint32_t row = 0; row < set->rows; row++, low += LOW_WORDS) {
        round_row(engine, row);
        lattice_read(engine, low, DSA_CHALLENGE, LOW_WORDS);
    }
    return lattice_finish_into(engine, is_in_range ? LATTICE_DONE : LATTICE_FAULT, expanded,
                               ml_dsa_sizes_of(key->set).expanded);
}

enum lattice_result ml_dsa_digest(const struct lattice *engine, const struct monpro_ml_dsa_key *key,
                                  struct monpro_string context, struct monpro_string message, void *mu)
{
    const uint8_t head[] = {0, (uint8_t)context.size};
    const struct monpro_string strings[] = {{head, sizeof head}, context, message};
    const bool fits = context.size <= MONPRO_ML_DSA_MAX_CONTEXT_BYTES;
    if (fits) {
        lattice_write(engine, 0, key->hash, 16);
        lattice_hash_start(engine, LATTICE_RATE_SHAKE256, 0, 16);
        lattice_hash_end_with(engine, strings, sizeof strings / sizeof *strings, 0, LATTICE_BUFFER_WORDS);
        lattice_squeeze(engine, 0, 16);
        lattice_read(engine, mu, 0, 16);
    }
    return lattice_finish_into(engine, fits ? LATTICE_DONE : LATTICE_REFUSED, mu, MONPRO_ML_DSA_MU_BYTES);
}

enum lattice_result ml_dsa_sign(const struct lattice *engine, const struct monpro_ml_dsa_key *key, const void *mu,
                                const void *random, void *signature)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(key->set);
    if (set == NULL || !key->is_private) {
        return LATTICE_REFUSED;
    }
    const bool is_valid =
        dsa_sign(engine, set, key, mu, random, signature) && dsa_is_valid(engine, set, key->words, mu, signature);
    return lattice_finish_into(engine, is_valid ? LATTICE_DONE : LATTICE_FAULT, signature, dsa_signature_bytes(set));
}

enum lattice_result ml_dsa_verify(const struct lattice *engine, const struct monpro_ml_dsa_key *key, const void *mu,
                                  struct monpro_string signature)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(key->set);
    if (set == NULL) {
        return LATTICE_REFUSED;
    }
    const bool is_valid =
        signature.size == dsa_signature_bytes(set) && dsa_is_valid(engine, set, key->words, mu, signature.data);
    return lattice_finish_into(engine, is_valid ? LATTICE_DONE : LATTICE_INVALID, NULL, 0);
}

#endif
