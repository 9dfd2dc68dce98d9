#include "lattice/ml_kem.h"

#include "mask.h"

#ifdef LATTICE_REGISTERS

enum { KEM_Q = 3329, KEM_Q_BITS = 12, KEM_POLYNOMIAL = LATTICE_WORDS(KEM_Q_BITS), KEM_MAX_RANK = 4, KEM_ETA2 = 2 };
enum { KEM_SCALE = 3303 }; /* 1 / 128, which the inverse transform leaves out. */

/* Where things lie in the buffer. What is hashed together lies together. */
enum {
    KEM_RHO = 0,
    KEM_NOISE_SEED = KEM_RHO + 8,
    KEM_MESSAGE = KEM_NOISE_SEED + 8,
    KEM_HASH = KEM_MESSAGE + 8,
    KEM_SECRET = KEM_HASH + 8,
    KEM_SUBSTITUTE = KEM_SECRET + 8,
    KEM_Z = KEM_SUBSTITUTE + 8,
    KEM_CIPHERTEXT = KEM_Z + 8,
    KEM_VECTOR = KEM_CIPHERTEXT + (MONPRO_ML_KEM_MAX_CIPHERTEXT_BYTES / 4), /* s or t, and then rho. */
};

_Static_assert(KEM_VECTOR + (KEM_MAX_RANK * KEM_POLYNOMIAL) + 8 <= LATTICE_BUFFER_WORDS, "the buffer is too small");

/* The slots. The transformed vector that is multiplied takes the odd ones below KEM_RESULT. */
enum { KEM_WORK = 0, KEM_RESULT = (2 * KEM_MAX_RANK) + 1 };

/* Table 2. */
struct ml_kem_set {
    uint8_t rank, eta1, u_bits, v_bits;
};

static const struct ml_kem_set *kem_find_set(uint32_t name)
{
    static const struct ml_kem_set sets[] = {{2, 3, 10, 4}, {3, 2, 10, 4}, {4, 2, 11, 5}};
    const uint32_t index = (name / LATTICE_COEFFICIENTS) - 2;
    return name % LATTICE_COEFFICIENTS == 0 && index < sizeof sets / sizeof *sets ? &sets[index] : NULL;
}

static uint32_t kem_vector_words(const struct ml_kem_set *set)
{
    return set->rank * KEM_POLYNOMIAL;
}

static uint32_t kem_ciphertext_words(const struct ml_kem_set *set)
{
    return LATTICE_WORDS((set->rank * set->u_bits) + set->v_bits);
}

static uint32_t kem_factor_slot(uint32_t index)
{
    return (2 * index) + 1;
}

struct ml_kem_sizes ml_kem_sizes_of(uint32_t set)
{
    const struct ml_kem_set *found = kem_find_set(set);
    if (found == NULL) {
        return (struct ml_kem_sizes){0};
    }
    const size_t half = ((size_t)kem_vector_words(found) + 8) * 4;
    return (struct ml_kem_sizes){half, (2 * half) + 32, (size_t)kem_ciphertext_words(found) * 4, half};
}

/* SamplePolyCBD (algorithm 8) of the PRF, times `factor`. `step` says where it goes. */
static void kem_sample_noise(const struct lattice *engine, uint32_t step, uint32_t eta, uint32_t number,
                             uint32_t factor)
{
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, KEM_NOISE_SEED, 8);
    lattice_hash_end(engine, number | (uint32_t)LATTICE_SHAKE_SUFFIX << 8u);
    lattice_scale(engine, step | LATTICE_FROM(BINOMIAL, 2 * eta), factor, KEM_Q - (eta * factor % KEM_Q));
}

static void kem_sample_factors(const struct lattice *engine, const struct ml_kem_set *set, uint32_t factor)
{
    lattice_set_modulus(engine, KEM_Q);
    for (uint32_t index = 0; index < set->rank; index++) {
        kem_sample_noise(engine, LATTICE_INTO(kem_factor_slot(index)), set->eta1, index, factor);
        lattice_forward(engine, kem_factor_slot(index));
    }
}

enum kem_operand { KEM_IN_BUFFER, KEM_ROW, KEM_COLUMN };

/* Puts the inner product of the factors into KEM_RESULT: with KEM_VECTOR, or with a `line` of the matrix, which is
 * sampled as it is needed (algorithm 7). A product of pairs (algorithm 12) is (a0 b0 + gamma a1 b1, a0 b1 + a1 b0), so
 * one pass sums the straight terms and another the crossed ones, and the pairs are joined at the end. */
static void kem_multiply(const struct lattice *engine, const struct ml_kem_set *set, enum kem_operand operand,
                         uint32_t line)
{
    lattice_set_modulus(engine, KEM_Q);
    lattice_set(engine, LATTICE_SETTING_BOUND, KEM_Q);
    for (uint32_t pass = 0; pass < 2u * set->rank; pass++) {
        const uint32_t index = pass / 2, sum = pass % 2 != 0 ? KEM_RESULT : KEM_WORK;
        uint32_t step = LATTICE_INTO(sum) | LATTICE_TIMES(kem_factor_slot(index));
        step |= (index != 0 ? LATTICE_PLUS(sum) : 0) | (sum == KEM_RESULT ? LATTICE_PARTNERS : 0);
        if (operand == KEM_IN_BUFFER) {
            lattice_read_at(engine, KEM_VECTOR + (index * KEM_POLYNOMIAL));
            step |= LATTICE_FROM(BUFFER, KEM_Q_BITS);
        } else {
            const uint32_t place = operand == KEM_ROW ? index | line << 8u : line | index << 8u;
            lattice_hash_start(engine, LATTICE_RATE_SHAKE128, KEM_RHO, 8);
            lattice_hash_end(engine, place | (uint32_t)LATTICE_SHAKE_SUFFIX << 16u);
            step |= LATTICE_FROM(UNIFORM, KEM_Q_BITS);
        }
        lattice_map(engine, step);
    }
    lattice_scale(engine,
                  LATTICE_INTO_ODD(KEM_RESULT) | LATTICE_OF(KEM_RESULT) | LATTICE_PARTNERS | LATTICE_PLUS(KEM_RESULT),
                  1, 0);
    lattice_map(engine, LATTICE_INTO_EVEN(KEM_RESULT) | LATTICE_OF(KEM_WORK) | LATTICE_PARTNERS | LATTICE_TIMES_ROOT |
                            LATTICE_PLUS(KEM_WORK));
}

/* Equation 4.7, of KEM_RESULT. It may give 2^bits for 0, which packing and comparing mend. */
static void kem_compress(const struct lattice *engine, uint32_t step, uint32_t bits)
{
    lattice_scale(engine, step | LATTICE_OF(KEM_RESULT) | LATTICE_QUOTIENT, 1u << bits, KEM_Q / 2);
}

static uint32_t kem_from_ciphertext(const struct lattice *engine, const struct ml_kem_set *set, uint32_t index)
{
    lattice_read_at(engine, KEM_CIPHERTEXT + (index * LATTICE_WORDS(set->u_bits)));
    return index < set->rank ? set->u_bits : set->v_bits;
}

/* G of the message and the key's hash, and then K-PKE.Encrypt (algorithm 14). It writes the ciphertext, or else counts
 * the coefficients in which it is the one that is there. */
static void kem_encrypt(const struct lattice *engine, const struct ml_kem_set *set, const struct monpro_ml_kem_key *key,
                        bool compares)
{
    lattice_write(engine, KEM_VECTOR, key->words, kem_vector_words(set));
    lattice_write(engine, KEM_RHO, key->words + kem_vector_words(set), 8);
    lattice_write(engine, KEM_HASH, key->hash, 8);
    lattice_hash_start(engine, LATTICE_RATE_SHA3_512, KEM_MESSAGE, 16);
    lattice_hash_end(engine, LATTICE_SHA3_SUFFIX);
    lattice_squeeze(engine, KEM_SECRET, 8);
    lattice_squeeze(engine, KEM_NOISE_SEED, 8);
    kem_sample_factors(engine, set, KEM_SCALE);
    lattice_start_count(engine);
    lattice_write_at(engine, KEM_CIPHERTEXT);
    for (uint32_t index = 0; index <= set->rank; index++) {
        const uint32_t adding = LATTICE_INTO(KEM_RESULT) | LATTICE_PLUS(KEM_RESULT);
        kem_multiply(engine, set, index < set->rank ? KEM_COLUMN : KEM_IN_BUFFER, index);
        lattice_inverse(engine, KEM_RESULT);
        kem_sample_noise(engine, adding, KEM_ETA2, set->rank + index, 1);
        if (index == set->rank) {
            lattice_read_at(engine, KEM_MESSAGE);
            lattice_scale(engine, adding | LATTICE_FROM(BUFFER, 1), (KEM_Q + 1) / 2, 0);
        }
        const uint32_t bits = kem_from_ciphertext(engine, set, index);
        kem_compress(engine, compares ? LATTICE_INTO(KEM_RESULT) : LATTICE_PACKED(bits), bits);
        if (compares) {
            lattice_set_modulus(engine, 1u << bits);
            lattice_set(engine, LATTICE_SETTING_BOUND, 1);
            lattice_scale(engine, LATTICE_FROM(BUFFER, bits) | LATTICE_PLUS(KEM_RESULT) | LATTICE_CHECKED,
                          (1u << bits) - 1, 0);
        }
    }
}

/* K-PKE.Decrypt (algorithm 15), from KEM_CIPHERTEXT to KEM_MESSAGE. */
static void kem_decrypt(const struct lattice *engine, const struct ml_kem_set *set, const struct monpro_ml_kem_key *key)
{
    enum { UNIT = 1u << KEM_Q_BITS, V = 2 }; /* Equation 4.8 is scaled to a divisor above every quotient. */
    lattice_write(engine, KEM_VECTOR, key->words + kem_vector_words(set) + 16, kem_vector_words(set));
    for (uint32_t index = 0; index <= set->rank; index++) {
        const uint32_t bits = kem_from_ciphertext(engine, set, index);
        const uint32_t slot = index < set->rank ? kem_factor_slot(index) : V;
        lattice_set_modulus(engine, UNIT);
        lattice_scale(engine, LATTICE_INTO(slot) | LATTICE_FROM(BUFFER, bits) | LATTICE_QUOTIENT,
                      KEM_Q * ((uint32_t)UNIT >> bits), UNIT / 2);
        lattice_set_modulus(engine, KEM_Q);
        if (index < set->rank) {
            lattice_forward(engine, slot);
        }
    }
    kem_multiply(engine, set, KEM_IN_BUFFER, 0);
    lattice_inverse(engine, KEM_RESULT);
    lattice_scale(engine, LATTICE_INTO(KEM_RESULT) | LATTICE_OF(KEM_RESULT) | LATTICE_PLUS(V), KEM_Q - KEM_SCALE, 0);
    lattice_write_at(engine, KEM_MESSAGE);
    kem_compress(engine, LATTICE_PACKED(1), 1);
}

/* K-PKE.KeyGen (algorithm 13). */
static void kem_expand_seed(const struct lattice *engine, const struct ml_kem_set *set, const uint32_t *seed,
                            uint32_t *words)
{
    const uint32_t count = kem_vector_words(set);
    lattice_write(engine, KEM_MESSAGE, seed, 8);
    lattice_hash_start(engine, LATTICE_RATE_SHA3_512, KEM_MESSAGE, 8);
    lattice_hash_end(engine, set->rank | (uint32_t)LATTICE_SHA3_SUFFIX << 8u);
    lattice_squeeze(engine, KEM_RHO, 16);
    kem_sample_factors(engine, set, 1);
    lattice_write_at(engine, KEM_CIPHERTEXT);
    for (uint32_t index = 0; index < set->rank; index++) {
        lattice_scale(engine, LATTICE_OF(kem_factor_slot(index)) | LATTICE_PACKED(KEM_Q_BITS), 1, 0);
    }
    lattice_write_at(engine, KEM_VECTOR);
    for (uint32_t row = 0; row < set->rank; row++) {
        kem_multiply(engine, set, KEM_ROW, row);
        kem_sample_noise(engine, LATTICE_INTO(KEM_WORK), set->eta1, set->rank + row, 1);
        lattice_forward(engine, KEM_WORK);
        lattice_scale(engine, LATTICE_OF(KEM_WORK) | LATTICE_PLUS(KEM_RESULT) | LATTICE_PACKED(KEM_Q_BITS), 1, 0);
    }
    lattice_read(engine, words, KEM_VECTOR, count);
    lattice_read(engine, words + count, KEM_RHO, 8);
    lattice_copy_words(words + count + 8, seed + 8, 8);
    lattice_read(engine, words + count + 16, KEM_CIPHERTEXT, count);
}

/* Whether every coefficient is below q. The vector is left in the buffer. */
static bool kem_is_reduced(const struct lattice *engine, const struct ml_kem_set *set, const uint32_t *vector)
{
    lattice_write(engine, KEM_VECTOR, vector, kem_vector_words(set));
    lattice_set_modulus(engine, 1u << KEM_Q_BITS);
    lattice_set(engine, LATTICE_SETTING_BOUND, KEM_Q);
    lattice_start_count(engine);
    for (uint32_t index = 0; index < set->rank; index++) {
        lattice_read_at(engine, KEM_VECTOR + (index * KEM_POLYNOMIAL));
        lattice_scale(engine, LATTICE_FROM(BUFFER, KEM_Q_BITS) | LATTICE_CHECKED, 1, 0);
    }
    return lattice_count(engine) == set->rank * LATTICE_COEFFICIENTS;
}

/* The key's hash serves as a message. */
static uint32_t kem_round_trip_error(const struct lattice *engine, const struct ml_kem_set *set,
                                     const struct monpro_ml_kem_key *key)
{
    lattice_write(engine, KEM_MESSAGE, key->hash, 8);
    kem_encrypt(engine, set, key, false);
    kem_decrypt(engine, set, key);
    return lattice_difference(engine, KEM_MESSAGE, key->hash, 8);
}

/* An expanded key is s, the public key, its hash and z. */
static enum lattice_result kem_load(const struct lattice *engine, const struct ml_kem_set *set,
                                    struct monpro_ml_kem_key *key, const struct monpro_lattice_parts *parts)
{
    const uint32_t count = kem_vector_words(set), *expanded = parts->expanded.data;
    uint32_t *z = key->words + count + 8, *s = z + 8;
    if (parts->seed.size != 0) {
        kem_expand_seed(engine, set, parts->seed.data, key->words);
    } else if (key->is_private) {
        lattice_copy_words(s, expanded, count);
        lattice_copy_words(key->words, expanded + count, count + 8);
        lattice_copy_words(z, expanded + (2 * count) + 16, 8);
    } else {
        lattice_copy_words(key->words, parts->public_key.data, count + 8);
    }
    if ((key->is_private && !kem_is_reduced(engine, set, s)) || !kem_is_reduced(engine, set, key->words)) {
        return LATTICE_REFUSED;
    }
    lattice_write(engine, KEM_VECTOR + count, key->words + count, 8);
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, KEM_VECTOR, count + 8);
    lattice_hash_end(engine, LATTICE_SHA3_SUFFIX);
    lattice_squeeze(engine, KEM_HASH, 8);
    lattice_read(engine, key->hash, KEM_HASH, 8);

    uint32_t difference =
        lattice_compare_words(key->words, parts->public_key.data, (uint32_t)parts->public_key.size / 4);
    if (parts->expanded.size != 0) {
        difference |= lattice_compare_words(s, expanded, count) |
                      lattice_compare_words(key->words, expanded + count, count + 8) |
                      lattice_compare_words(key->hash, expanded + (2 * count) + 8, 8) |
                      lattice_compare_words(z, expanded + (2 * count) + 16, 8);
        difference |= kem_round_trip_error(engine, set, key);
    }
    return difference == 0 ? LATTICE_DONE : LATTICE_INCONSISTENT;
}

enum lattice_result ml_kem_load(const struct lattice *engine, struct monpro_ml_kem_key *key,
                                const struct monpro_lattice_parts *parts)
{
    const struct ml_kem_set *set = kem_find_set(parts->set);
    const struct ml_kem_sizes sizes = ml_kem_sizes_of(parts->set);
    const size_t seed = parts->seed.size, expanded = parts->expanded.size, public_key = parts->public_key.size;
    key->set = parts->set;
    key->is_private = seed != 0 || expanded != 0;
    const bool has_sizes = set != NULL && (seed == 0 || seed == MONPRO_ML_KEM_SEED_BYTES) &&
                           (expanded == 0 || expanded == sizes.expanded) &&
                           (public_key == sizes.public_key || (public_key == 0 && key->is_private));
    return lattice_finish_into(engine, has_sizes ? kem_load(engine, set, key, parts) : LATTICE_REFUSED, key,
                               sizeof *key);
}

void ml_kem_write_expanded(const struct monpro_ml_kem_key *key, void *expanded)
{
    const uint32_t count = kem_vector_words(kem_find_set(key->set));
    uint32_t *words = expanded;
    lattice_copy_words(words, key->words + count + 16, count);
    lattice_copy_words(words + count, key->words, count + 8);
    lattice_copy_words(words + (2 * count) + 8, key->hash, 8);
    lattice_copy_words(words + (2 * count) + 16, key->words + count + 8, 8);
}

enum lattice_result ml_kem_encapsulate(const struct lattice *engine, const struct monpro_ml_kem_key *key,
                                       const void *random, void *secret, void *ciphertext)
{
    const struct ml_kem_set *set = kem_find_set(key->set);
    if (set == NULL) {
        return LATTICE_REFUSED;
    }
    lattice_write(engine, KEM_MESSAGE, random, 8);
    kem_encrypt(engine, set, key, false);
    lattice_read(engine, ciphertext, KEM_CIPHERTEXT, kem_ciphertext_words(set));
    lattice_read(engine, secret, KEM_SECRET, 8);

    /* A fault in the noise could give the secret away, so all is computed again from the start. */
    lattice_write(engine, KEM_MESSAGE, random, 8);
    lattice_write(engine, KEM_CIPHERTEXT, ciphertext, kem_ciphertext_words(set));
    kem_encrypt(engine, set, key, true);
    const bool is_same = lattice_count(engine) == (set->rank + 1u) * LATTICE_COEFFICIENTS &&
                         lattice_difference(engine, KEM_SECRET, secret, 8) == 0;
    const enum lattice_result result =
        lattice_finish_into(engine, is_same ? LATTICE_DONE : LATTICE_FAULT, secret, MONPRO_ML_KEM_SECRET_BYTES);
    lattice_erase_words(ciphertext, result == LATTICE_DONE ? 0 : kem_ciphertext_words(set));
    return result;
}

enum lattice_result ml_kem_decapsulate(const struct lattice *engine, const struct monpro_ml_kem_key *key,
                                       struct monpro_string ciphertext, void *secret)
{
    const struct ml_kem_set *set = kem_find_set(key->set);
    if (set == NULL || !key->is_private || ciphertext.size != (size_t)kem_ciphertext_words(set) * 4) {
        return lattice_finish_into(engine, LATTICE_REFUSED, secret, MONPRO_ML_KEM_SECRET_BYTES);
    }
    lattice_write(engine, KEM_Z, key->words + kem_vector_words(set) + 8, 8);
    lattice_write(engine, KEM_CIPHERTEXT, ciphertext.data, kem_ciphertext_words(set));
    lattice_hash_start(engine, LATTICE_RATE_SHAKE256, KEM_Z, 8 + kem_ciphertext_words(set));
    lattice_hash_end(engine, LATTICE_SHAKE_SUFFIX);
    lattice_squeeze(engine, KEM_SUBSTITUTE, 8);
    kem_decrypt(engine, set, key);
    kem_encrypt(engine, set, key, true);

    /* Equal coefficients are counted, so a comparison that a fault has skipped rejects. Either mask alone rejects too.
     */
    uint32_t both[16];
    const uint32_t all = (set->rank + 1u) * LATTICE_COEFFICIENTS;
    uint32_t is_valid = mask_if_zero(lattice_count(engine) ^ all);
    lattice_read(engine, both, KEM_SECRET, 16);
    is_valid &= mask_if_zero(lattice_count(engine) ^ all);
    for (uint32_t i = 0; i < 8; i++) {
        both[8 + i] = mask_select(is_valid, both[i], both[8 + i]);
    }
    lattice_copy_words(secret, both + 8, 8);
    lattice_erase_words(both, 16);
    return lattice_finish_into(engine, LATTICE_DONE, secret, MONPRO_ML_KEM_SECRET_BYTES);
}

#endif
