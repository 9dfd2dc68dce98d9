#include "algorithms/rsa/rsa.h"

#include "algorithms/outcome.h"
#include "arithmetic/halves.h"
#include "random/random.h"
#include "weaknesses.h"

#include <string.h>

enum { P, Q };

/* A key's numbers: these for n, and then those below for p and for q. The recombiner is 1 mod p and 0 mod q. */
enum whole_number { N, N_R_SQUARED, RECOMBINER, WHOLE_NUMBERS };
enum half_number { PRIME, PRIME_R_SQUARED, EXPONENT_LESS_ONE };

enum { EXPONENT_BLINDING_WORDS = 2, BASE_BLINDING_WORDS = 8 };

_Static_assert(HALF_EXTRA_BITS <= 32 * EXPONENT_BLINDING_WORDS && HALF_EXTRA_BITS < RSA_MIN_PRIME_BITS,
               "a half's result takes its exponent's place, and is shorter than n");

struct blinding {
    uint32_t base[BASE_BLINDING_WORDS];
    uint32_t exponent[HALVES][EXPONENT_BLINDING_WORDS];
};

static size_t whole_at(const struct rsa_key *key, enum whole_number number)
{
    return number * WORDS_FOR(key->bits);
}

/* The words that a half's numbers take. The exponent comes last. */
static size_t half_size(const struct rsa_key *key, size_t half)
{
    const size_t count = WORDS_FOR(key->prime_bits[half]);
    return (EXPONENT_LESS_ONE * count) + (SHARES_ARE_BUILT && key->is_shared ? SHARE_AREA_WORDS(count + 1, 0) : count);
}

static size_t half_at(const struct rsa_key *key, size_t half, enum half_number number)
{
    return whole_at(key, WHOLE_NUMBERS) + (half * half_size(key, P)) + (number * WORDS_FOR(key->prime_bits[half]));
}

static struct share_area share_area(struct rsa_key *key, size_t half)
{
    uint32_t *words = SHARES_ARE_BUILT && key->is_shared ? &key->numbers[half_at(key, half, EXPONENT_LESS_ONE)] : NULL;
    return (struct share_area){words, WORDS_FOR(key->prime_bits[half]) + 1, 0, shares_mix_sum};
}

static struct natural whole(const struct rsa_key *key, enum whole_number number)
{
    return (struct natural){&key->numbers[whole_at(key, number)], key->bits};
}

static struct natural part(const struct rsa_key *key, size_t half, enum half_number number)
{
    return (struct natural){&key->numbers[half_at(key, half, number)], key->prime_bits[half]};
}

size_t rsa_key_extent(const struct rsa_key *key)
{
    const size_t capacity = sizeof key->numbers / sizeof *key->numbers;
    const size_t used = rsa_is_private(key) ? half_at(key, Q, PRIME) + half_size(key, Q) : whole_at(key, RECOMBINER);
    return offsetof(struct rsa_key, numbers) + ((used < capacity ? used : capacity) * sizeof *key->numbers);
}

static void enter_n(const struct rsa_key *key)
{
    whole_enter(&(struct modulus){.value = whole(key, N), .r_squared = whole(key, N_R_SQUARED).words});
}

/* With n current. `out` may be `in`. */
static void raise_to_e(const struct rsa_key *key, uint32_t *out, const uint32_t *in)
{
    whole_raise(out, in, (struct natural){key->e, key->e_bits});
}

static struct natural less_one(struct natural prime, uint32_t *out)
{
    memcpy(out, prime.words, WORDS_FOR(prime.bits) * sizeof *out);
    out[0] &= ~1u;
    return (struct natural){out, prime.bits};
}

static bool is_below_n(const struct rsa_key *key, const uint32_t *value)
{
    return natural_less(value, whole(key, N).words, WORDS_FOR(key->bits));
}

/* One private operation. */
struct private_power {
    struct rsa_key *key;
    const uint32_t *in;
    uint32_t *out; /* Until the end, room for a prime. */
    struct blinding blinding;
    struct halves halves;
    /* Exponents are blinded in the engine's first long wait that comes. */
    size_t exponents_due, exponents_blinded;
    bool has_renewed;
    /* Only for a signature, which is NULL once it is written. */
    const struct rsa_witness *witness;
    uint8_t *signature;
    uint32_t fold;
    bool is_input_right, is_signature_right;
};

static uint32_t exponent_blinding_words(void)
{
    return WEAKENED(NO_EXPONENT_BLINDING) ? 0 : EXPONENT_BLINDING_WORDS;
}

/* Each exponent that is due gains a multiple of p - 1, in the place of its half's result. */
static bool blind_exponents(void *context)
{
    struct private_power *power = context;
    for (; power->exponents_blinded < power->exponents_due; power->exponents_blinded++) {
        const size_t half = power->exponents_blinded;
        const struct natural prime = power->halves.moduli[half].value;
        const size_t count = WORDS_FOR(prime.bits);
        const struct shares exponent = shares_at(&prime.words[EXPONENT_LESS_ONE * count], count, power->key->is_shared);
        shares_add_multiple(power->halves.results[half], exponent, less_one(prime, power->out).words, count,
                            power->blinding.exponent[half], exponent_blinding_words());
    }
    return false;
}

/* Blinding without an inversion: m^d = m r^(e - 1) (m r^e)^(d - 1). */
static void prepare_half(void *context, size_t half)
{
    struct private_power *power = context;
    const struct rsa_key *key = power->key;
    power->exponents_due = half + 1;
    modular_load(RESIDUE_A, (struct natural){power->in, key->bits});
    if (WEAKENED(NO_BASE_BLINDING)) {
        modular_load(RESIDUE_B, (struct natural){power->in, key->bits});
    } else {
        uint32_t e_less_one[WORDS_FOR(RSA_MAX_EXPONENT_BITS)];
        memcpy(e_less_one, key->e, sizeof e_less_one);
        e_less_one[0] &= ~1u;
        modular_load(RESIDUE_B, (struct natural){power->blinding.base, 32u * BASE_BLINDING_WORDS});
        modular_set_background_task(&(const struct background_task){blind_exponents, power});
        modular_multiply_by_power(RESIDUE_A, RESIDUE_B, (struct natural){e_less_one, key->e_bits});
        modular_set_background_task(NULL);
        modular_multiply(RESIDUE_B, RESIDUE_A, RESIDUE_B);
    }
    blind_exponents(power);
}

/* What the CPU does beside the secret powers. */
static bool renew_and_reread(void *context)
{
    struct private_power *power = context;
    if (!power->has_renewed) {
        random_settle();
        power->exponents_due = HALVES;
        blind_exponents(power);
        for (size_t half = P; half != HALVES; half++) {
            struct share_area area = share_area(power->key, half);
            shares_renew(&area);
        }
        power->is_input_right = power->witness == NULL || (is_below_n(power->key, power->in) &&
                                                           power->witness->has_input(power->witness, power->in));
        bytes_prefetch(power->key, rsa_key_extent(power->key));
        power->has_renewed = true;
    }
    return false;
}

/* And beside the check. The fold shows that `out` is still what the engine was given. */
static bool write_signature(void *context)
{
    struct private_power *power = context;
    if (power->signature != NULL) {
        const size_t size = rsa_size(power->key);
        natural_to_bytes(power->signature, size, power->out);
        power->is_signature_right = natural_has_bytes(power->out, (struct bytes){power->witness->signature, size}) &&
                                    number_fold((struct natural){power->out, power->key->bits}) == power->fold;
        power->signature = NULL;
        bytes_prefetch(power->key, rsa_key_extent(power->key));
    }
    return false;
}

/* Gives `if_wrong` unless out^e is `in` again. With a witness, it writes `signature` too. */
static enum status raise_to_d(struct rsa_key *key, uint32_t *out, const uint32_t *in, enum status if_wrong,
                              uint8_t *signature, const struct rsa_witness *witness)
{
    /* Both exponents, and later the result raised to e. The primes together have at most a bit more than n. */
    uint32_t numbers[WORDS_FOR(key->bits) + (HALVES * (1 + EXPONENT_BLINDING_WORDS))];
    struct private_power power;
    power.key = key;
    power.in = in;
    power.out = out;
    power.exponents_blinded = 0;
    power.has_renewed = power.is_input_right = power.is_signature_right = false;
    power.witness = witness;
    power.signature = signature;
    const enum status status = random_fill_early(&power.blinding, sizeof power.blinding);
    if (status != STATUS_OK) {
        return status;
    }
    if (WEAKENED(NO_RANDOMNESS)) {
        power.blinding.base[0] = 1; /* Zero would blind the result away. */
    }
    const struct background_task beside_powers = {renew_and_reread, &power};
    struct halves *const halves = &power.halves;
    halves->prepare = prepare_half;
    halves->context = &power;
    halves->task = &beside_powers;
    for (size_t half = P; half != HALVES; half++) {
        const struct natural prime = part(key, half, PRIME);
        halves->results[half] = &numbers[half * (WORDS_FOR(key->prime_bits[P]) + EXPONENT_BLINDING_WORDS)];
        halves->moduli[half] = (struct modulus){prime, &prime.words[PRIME_R_SQUARED * WORDS_FOR(prime.bits)], 0};
        halves->exponents[half] =
            (struct natural){halves->results[half], prime.bits + (32u * exponent_blinding_words())};
    }
    halves_power(halves);
    renew_and_reread(&power);

    enter_n(key);
    whole_blend(out, (struct natural){halves->results[P], key->prime_bits[P] + HALF_EXTRA_BITS},
                (struct natural){halves->results[Q], key->prime_bits[Q] + HALF_EXTRA_BITS}, whole(key, RECOMBINER));
    power.fold = number_fold((struct natural){out, key->bits});
    const struct background_task beside_check = {write_signature, &power};
    if (!WEAKENED(NO_RSA_CHECK)) {
        modular_set_background_task(&beside_check);
        raise_to_e(key, numbers, out);
        modular_set_background_task(NULL);
    }
    write_signature(&power);
    const bool is_witnessed = power.is_input_right && (witness == NULL || power.is_signature_right);
    return modular_verdict((WEAKENED(NO_RSA_CHECK) || natural_equal(numbers, in, WORDS_FOR(key->bits))) && is_witnessed,
                           if_wrong);
}

static void read_input(const struct rsa_key *key, uint32_t *out, const uint8_t *in)
{
    natural_from_bytes(out, WORDS_FOR(key->bits), (struct bytes){in, rsa_size(key)});
}

enum status rsa_public(const struct rsa_key *key, const uint8_t *in, uint8_t *out)
{
    uint32_t value[NATURAL_MAX_WORDS];
    read_input(key, value, in);
    if (!is_below_n(key, value)) {
        return STATUS_OUT_OF_RANGE;
    }
    enter_n(key);
    raise_to_e(key, value, value);
    return write_if_ok(out, rsa_size(key), value, modular_finish());
}

/* What the CPU does for a comparison beside the engine. */
struct comparison {
    const struct rsa_key *key;
    const uint8_t *unread;             /* NULL once it is in `value`. */
    const struct rsa_encoder *encoder; /* NULL once its bytes are in `expected`. */
    bool can_match;
    uint32_t value[NATURAL_MAX_WORDS];
    uint32_t expected[NATURAL_MAX_WORDS];
    uint32_t power[NATURAL_MAX_WORDS];
};

static bool read_value(void *context)
{
    struct comparison *comparison = context;
    if (comparison->unread != NULL) {
        read_input(comparison->key, comparison->value, comparison->unread);
        comparison->unread = NULL;
    }
    return false;
}

static bool encode_expected(void *context)
{
    struct comparison *comparison = context;
    if (comparison->encoder != NULL) {
        _Alignas(uint32_t) uint8_t encoded[RSA_MAX_BYTES];
        comparison->can_match = is_below_n(comparison->key, comparison->value) &&
                                comparison->encoder->encode(comparison->encoder->context, encoded);
        if (comparison->can_match) {
            read_input(comparison->key, comparison->expected, encoded);
        }
        comparison->encoder = NULL;
        bytes_prefetch(comparison->key, rsa_key_extent(comparison->key));
        bytes_prefetch(comparison->expected, rsa_size(comparison->key));
        bytes_prefetch(comparison->power, rsa_size(comparison->key));
    }
    return false;
}

enum status rsa_public_matches(const struct rsa_key *key, const uint8_t *in, const struct rsa_encoder *encoder)
{
    struct comparison comparison;
    comparison.key = key;
    comparison.unread = in;
    comparison.encoder = encoder;
    comparison.can_match = false;
    modular_set_background_task(&(const struct background_task){read_value, &comparison});
    enter_n(key);
    read_value(&comparison);

    modular_set_background_task(&(const struct background_task){encode_expected, &comparison});
    raise_to_e(key, comparison.power, comparison.value);
    modular_set_background_task(NULL);
    encode_expected(&comparison);
    return modular_verdict(comparison.can_match &&
                               natural_equal(comparison.power, comparison.expected, WORDS_FOR(key->bits)),
                           STATUS_INVALID_SIGNATURE);
}

static enum status run_private(struct rsa_key *key, const uint8_t *in, uint8_t *out, const struct rsa_witness *witness)
{
    if (!rsa_is_private(key)) {
        return STATUS_NOT_PRIVATE;
    }
    /* No longer than they need be, since the stack is erased as far as it was used. */
    uint32_t input[WORDS_FOR(key->bits)];
    uint32_t result[WORDS_FOR(key->bits)];
    read_input(key, input, in);
    if (witness == NULL && !is_below_n(key, input)) { /* An encoding is below n, unless a fault has struck. */
        return STATUS_OUT_OF_RANGE;
    }
    const enum status status = raise_to_d(key, result, input, STATUS_FAULT, witness != NULL ? out : NULL, witness);
    return witness != NULL ? status : write_if_ok(out, rsa_size(key), result, status);
}

enum status rsa_private(struct rsa_key *key, const uint8_t *in, uint8_t *out)
{
    return run_private(key, in, out, NULL);
}

enum status rsa_private_witnessed(struct rsa_key *key, uint8_t *signature, const struct rsa_witness *witness)
{
    return run_private(key, signature, signature, witness);
}

struct natural rsa_modulus(const struct rsa_key *key)
{
    return whole(key, N);
}

void rsa_export_public(const struct rsa_key *key, uint8_t *n, uint8_t *e)
{
    natural_to_bytes(n, rsa_size(key), whole(key, N).words);
    natural_to_bytes(e, BYTES_FOR(key->e_bits), key->e);
}

/* Zero for a number that is too long. */
static uint32_t read_number(uint32_t *out, size_t count, struct bytes number)
{
    return natural_from_bytes(out, count, number) ? natural_bit_length(out, count) : 0;
}

static enum status set_public(struct rsa_key *key, struct bytes n, struct bytes e)
{
    memset(key, 0, sizeof *key);
    key->bits = read_number(key->numbers, NATURAL_MAX_WORDS, n);
    if (key->bits < RSA_MIN_BITS || !natural_from_bytes(key->e, WORDS_FOR(RSA_MAX_EXPONENT_BITS), e)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    key->e_bits = (uint16_t)natural_bit_length(key->e, WORDS_FOR(RSA_MAX_EXPONENT_BITS));
    if ((key->numbers[0] & key->e[0] & 1u) == 0 || key->e_bits < 2) {
        return STATUS_BAD_KEY;
    }
    modular_prepare(whole(key, N), &key->numbers[whole_at(key, N_R_SQUARED)]);
    return modular_finish();
}

/* With n current. */
static enum status set_recombiner(struct rsa_key *key, const struct rsa_parts *parts)
{
    uint32_t number[NATURAL_MAX_WORDS];
    const struct bytes factors[] = {[RESIDUE_A] = parts->q, [RESIDUE_B] = parts->q_inverse};
    for (enum residue residue = RESIDUE_A; residue <= RESIDUE_B; residue++) {
        if (!natural_from_bytes(number, WORDS_FOR(key->bits), factors[residue])) {
            return STATUS_INCONSISTENT_KEY;
        }
        modular_load(residue, (struct natural){number, 32u * WORDS_FOR(key->bits)});
    }
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_store(&key->numbers[whole_at(key, RECOMBINER)], RESIDUE_A);
    return modular_finish();
}

/* Sets p before q. `number` is room for it. */
static enum status set_prime(struct rsa_key *key, size_t half, struct bytes prime, uint32_t number[NATURAL_MAX_WORDS])
{
    key->prime_bits[half] = read_number(number, WORDS_FOR(key->bits), prime);
    const size_t count = WORDS_FOR(key->prime_bits[half]);
    if (count == 0 || (number[0] & 1u) == 0 || key->prime_bits[P] + key->prime_bits[Q] > key->bits + 1) {
        return STATUS_INCONSISTENT_KEY;
    }
    if (key->prime_bits[half] < RSA_MIN_PRIME_BITS) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    memcpy(&key->numbers[half_at(key, half, PRIME)], number, count * sizeof *number);
    modular_prepare(part(key, half, PRIME), &key->numbers[half_at(key, half, PRIME_R_SQUARED)]);
    return STATUS_OK;
}

/* The exponent must be what d leaves modulo the prime less one. */
static enum status set_half(struct rsa_key *key, size_t half, struct bytes prime, struct bytes exponent, struct bytes d)
{
    uint32_t number[NATURAL_MAX_WORDS];
    const enum status status = set_prime(key, half, prime, number);
    if (status != STATUS_OK) {
        return status;
    }
    const size_t count = WORDS_FOR(key->prime_bits[half]);
    uint32_t *stored = &key->numbers[half_at(key, half, EXPONENT_LESS_ONE)];
    uint32_t remainder[NATURAL_MAX_WORDS];
    if (!natural_from_bytes(stored, count, exponent) || !natural_from_bytes(number, WORDS_FOR(key->bits), d)) {
        return STATUS_INCONSISTENT_KEY;
    }
    modular_remainder(remainder, (struct natural){number, 32u * WORDS_FOR(key->bits)},
                      less_one(part(key, half, PRIME), remainder));
    const bool agrees = natural_equal(remainder, stored, count);
    natural_decrease(stored, 1, count);
    return modular_verdict(agrees, STATUS_INCONSISTENT_KEY);
}

/* A wrong n, e or coefficient, or a factor that is no prime, shows in one private operation. */
static enum status test_pair(struct rsa_key *key)
{
    uint32_t result[NATURAL_MAX_WORDS];
    return raise_to_d(key, result, whole(key, N_R_SQUARED).words, STATUS_INCONSISTENT_KEY, NULL, NULL);
}

enum status rsa_load_public(struct rsa_key *key, struct bytes n, struct bytes e)
{
    return erase_unless_ok(key, sizeof *key, set_public(key, n, e));
}

enum status rsa_load_private(struct rsa_key *key, const struct rsa_parts *parts)
{
    enum status status = set_public(key, parts->n, parts->e);
    if (status == STATUS_OK) {
        status = set_recombiner(key, parts);
    }
    if (status == STATUS_OK) {
        status = set_half(key, P, parts->p, parts->dp, parts->d);
    }
    if (status == STATUS_OK) {
        status = set_half(key, Q, parts->q, parts->dq, parts->d);
    }
    if (status == STATUS_OK) {
        status = test_pair(key);
    }
    return erase_unless_ok(key, sizeof *key, status);
}

struct natural rsa_secret(const struct rsa_key *key, enum rsa_secret secret)
{
    return secret == RSA_RECOMBINER ? whole(key, RECOMBINER)
                                    : part(key, secret % HALVES, secret < RSA_DP_LESS_ONE ? PRIME : EXPONENT_LESS_ONE);
}

enum status rsa_restore_secrets(struct rsa_key *key, const struct bytes secrets[RSA_SECRETS])
{
    bool fits =
        natural_from_bytes(&key->numbers[whole_at(key, RECOMBINER)], WORDS_FOR(key->bits), secrets[RSA_RECOMBINER]);
    for (size_t half = P; half != HALVES && fits; half++) {
        uint32_t number[NATURAL_MAX_WORDS];
        fits = set_prime(key, half, secrets[RSA_P + half], number) == STATUS_OK &&
               natural_from_bytes(&key->numbers[half_at(key, half, EXPONENT_LESS_ONE)],
                                  WORDS_FOR(key->prime_bits[half]), secrets[RSA_DP_LESS_ONE + half]);
    }
    return erase_unless_ok(key, sizeof *key, modular_verdict(fits, STATUS_BAD_KEY));
}

enum status rsa_share(struct rsa_key *key)
{
    uint32_t *const plain_q = &key->numbers[half_at(key, Q, PRIME)];
    const size_t q_size = half_size(key, Q) * sizeof *plain_q;
    key->is_shared = true;
    uint32_t *const shared_q = &key->numbers[half_at(key, Q, PRIME)];
    memmove(shared_q, plain_q, q_size);
    memset(plain_q, 0, (size_t)(shared_q - plain_q) * sizeof *plain_q);
    const enum status status = shares_split(share_area(key, P));
    return status != STATUS_OK ? status : shares_split(share_area(key, Q));
}
