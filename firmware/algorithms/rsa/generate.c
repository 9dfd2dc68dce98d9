#include "algorithms/rsa/generate.h"

#include "algorithms/outcome.h"
#include "arithmetic/modular.h"

#include <string.h>

enum { P, Q, HALVES, HALF_WORDS = PRIME_SEARCH_MAX_WORDS };

/* FIPS 186-5 wants the primes more than 2^(their length - 100) apart. */
enum { CLOSENESS_BITS = 100 };

static const uint32_t e_word = 65537;
static const struct natural e = {&e_word, 17};

struct maker {
    struct rsa_new_key *made;
    uint8_t *free_storage;
    uint32_t bits;
    uint32_t primes[HALVES][HALF_WORDS];
};

static struct natural prime_of(const struct maker *maker, size_t half)
{
    return (struct natural){maker->primes[half], maker->bits / 2};
}

static struct bytes keep(struct maker *maker, const uint32_t *words, uint32_t bits)
{
    const struct bytes kept = {maker->free_storage, BYTES_FOR(bits)};
    natural_to_bytes(maker->free_storage, kept.size, words);
    maker->free_storage += kept.size;
    return kept;
}

static bool is_suitable(const struct maker *maker, size_t half)
{
    uint32_t remainder = 0;
    modular_remainder(&remainder, prime_of(maker, half), e);
    if (remainder == 1 || half == P) {
        return remainder != 1;
    }
    /* One of the two differences is the distance, and the other has wrapped around and is long. */
    const uint32_t bits = maker->bits / 2;
    uint32_t difference[HALF_WORDS];
    for (size_t first = P; first <= Q; first++) {
        natural_subtract(difference, maker->primes[first], maker->primes[Q - first], WORDS_FOR(bits));
        if (natural_bit_length(difference, WORDS_FOR(bits)) <= bits - CLOSENESS_BITS + 1) {
            return false;
        }
    }
    return true;
}

static enum status find_primes(struct maker *maker, struct prime_search *search)
{
    enum status status = STATUS_OK;
    for (size_t half = P; half <= Q && status == STATUS_OK; half++) {
        do {
            status = prime_search_next(search, maker->primes[half]);
        } while (status == STATUS_OK && !is_suitable(maker, half));
    }
    return status;
}

void rsa_divide_exactly(enum residue value, struct natural odd_divisor)
{
    modular_load(RESIDUE_C, odd_divisor);
    modular_invert(RESIDUE_D, RESIDUE_C);
    modular_multiply(value, value, RESIDUE_D);
}

/* Both primes are 3 modulo 4, so with p' = (p - 1) / 2 and q' likewise, odd, the multiple is 2 p' q' / gcd(p', q'). */
static void find_least_common_multiple(const struct maker *maker, uint32_t *out)
{
    const uint32_t bits = maker->bits / 2;
    uint32_t halves[HALVES][HALF_WORDS];
    modular_enter_power_of_two(maker->bits);
    for (size_t half = P; half <= Q; half++) {
        natural_shift_right(halves[half], maker->primes[half], 1, WORDS_FOR(bits));
        modular_load(half == P ? RESIDUE_A : RESIDUE_B, (struct natural){halves[half], bits});
    }
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_add(RESIDUE_A, RESIDUE_A, RESIDUE_A);
    natural_odd_gcd(halves[P], halves[Q], WORDS_FOR(bits));
    rsa_divide_exactly(RESIDUE_A, (struct natural){halves[Q], bits});
    modular_store(out, RESIDUE_A);
}

/* d = (1 + t L) / e, for L = lcm(p - 1, q - 1) and t = -1 / L modulo e. */
static void find_d(const struct maker *maker, uint32_t *d)
{
    const struct natural multiple = {d, maker->bits};
    uint32_t t = 0;
    find_least_common_multiple(maker, d);
    modular_prepare(e, &t);
    modular_load(RESIDUE_A, multiple);
    modular_invert(RESIDUE_B, RESIDUE_A);
    modular_store(&t, RESIDUE_B);
    t = e_word - t;

    modular_enter_power_of_two(maker->bits);
    modular_load(RESIDUE_A, multiple);
    modular_load(RESIDUE_B, (struct natural){&t, e.bits});
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_load(RESIDUE_B, (struct natural){&(const uint32_t){1}, 1});
    modular_add(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    rsa_divide_exactly(RESIDUE_A, e);
    modular_store(d, RESIDUE_A);
}

static struct bytes keep_exponent(struct maker *maker, size_t half, const uint32_t *d)
{
    uint32_t number[HALF_WORDS];
    memcpy(number, maker->primes[half], sizeof number);
    number[0] &= ~1u;
    modular_remainder(number, (struct natural){d, maker->bits}, (struct natural){number, maker->bits / 2});
    return keep(maker, number, maker->bits / 2);
}

static struct bytes keep_q_inverse(struct maker *maker)
{
    const struct natural p = prime_of(maker, P);
    uint32_t number[HALF_WORDS];
    modular_prepare(p, number);
    memcpy(number, p.words, sizeof number);
    natural_decrease(number, 2, WORDS_FOR(p.bits));
    modular_load(RESIDUE_A, prime_of(maker, Q));
    modular_power(RESIDUE_A, RESIDUE_A, (struct natural){number, p.bits});
    modular_store(number, RESIDUE_A);
    return keep(maker, number, p.bits);
}

/* Returns false if d is not above 2^(bits / 2), as FIPS 186-5 wants it. Not inlined, to spare the search its stack. */
__attribute__((noinline)) static bool derive_parts(struct maker *maker)
{
    struct rsa_parts *parts = &maker->made->parts;
    const uint32_t half_bits = maker->bits / 2;
    uint32_t number[NATURAL_MAX_WORDS];
    maker->free_storage = maker->made->storage;
    parts->e = keep(maker, e.words, e.bits);
    parts->p = keep(maker, maker->primes[P], half_bits);
    parts->q = keep(maker, maker->primes[Q], half_bits);
    parts->q_inverse = keep_q_inverse(maker);

    modular_enter_power_of_two(maker->bits);
    modular_load(RESIDUE_A, prime_of(maker, P));
    modular_load(RESIDUE_B, prime_of(maker, Q));
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_store(number, RESIDUE_A);
    parts->n = keep(maker, number, maker->bits);

    find_d(maker, number);
    parts->d = keep(maker, number, maker->bits);
    parts->dp = keep_exponent(maker, P, number);
    parts->dq = keep_exponent(maker, Q, number);
    return natural_bit_length(number, WORDS_FOR(maker->bits)) > half_bits;
}

static enum status make_parts(struct rsa_new_key *made, uint32_t bits, const struct progress *progress)
{
    if (bits < RSA_MIN_BITS || bits > RSA_MAX_BITS || bits % 2 != 0) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    struct maker maker = {.made = made, .bits = bits};
    struct prime_search search = {.bits = bits / 2, .progress = progress};
    enum status status = STATUS_OK;
    do {
        status = find_primes(&maker, &search);
    } while (status == STATUS_OK && !derive_parts(&maker));
    return modular_verdict(status == STATUS_OK, status);
}

enum status rsa_generate(struct rsa_key *key, struct rsa_new_key *made, uint32_t bits, const struct progress *progress)
{
    enum status status = make_parts(made, bits, progress);
    if (status == STATUS_OK) {
        /* Loading is the pairwise test. */
        status = rsa_load_private(key, &made->parts);
    }
    erase_unless_ok(key, sizeof *key, status);
    return erase_unless_ok(made, sizeof *made, status == STATUS_INCONSISTENT_KEY ? STATUS_FAULT : status);
}
