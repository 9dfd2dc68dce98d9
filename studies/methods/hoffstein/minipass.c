/* MiniPASS on the card's side, as prover and as verifier. It is a study of cost, and not for use.
 * minipass.py has the scheme, and says which choices are ours. Keys, random words and what passes over the card's wire
 * are operands. The last is read or written once and in order, so the stack is all the RAM that the card needs. */
#include "method.h"
#include "port.h"
#include "sha/sha.h"

enum { PRIME = 769, DEGREE = PRIME - 1, ROOT = 11, WEIGHT = DEGREE / 4, POINTS = (DEGREE / 2) + 1 };
enum { CHECKED_POINTS = 60, FIRST_TERMS = 2, TERMS = 8 };

/* A domain's `constants`. */
struct card {
    uint32_t mean, bound, most_zeros; /* Of an acceptable answer. */
    uint32_t random[2 * WEIGHT];      /* What the card's generator gives next. */
    uint32_t size;
    uint8_t text[]; /* The verifier's random challenge, or the message to sign. */
};

typedef uint16_t __attribute__((may_alias)) residue;

/* A prover's answer is h's values at the powers of the root, and a verifier's is h's coefficients from the highest. */
struct transcript {
    residue commitment[POINTS];
    residue padding;
    residue answer[DEGREE];
};

/* The exponents of c1, and then those of c2. */
typedef uint16_t challenge[TERMS];

static inline uint32_t times(uint32_t a, uint32_t b)
{
    return a * b % PRIME;
}

__attribute__((noinline)) static uint32_t power(uint32_t base, uint32_t exponent)
{
    uint32_t result = 1;
    for (; exponent != 0; exponent >>= 1u, base = times(base, base)) {
        if ((exponent & 1u) != 0) {
            result = times(result, base);
        }
    }
    return result;
}

INLINE uint32_t sparse_value(const uint16_t *exponents, size_t terms, uint32_t point)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < terms; i++) {
        sum += power(point, exponents[i]);
    }
    return sum % PRIME;
}

/* Sets `weight` of the first `length` bits by Floyd's sampling, with one random word each, and clears the others. */
__attribute__((noinline)) static void choose(uint8_t *bits, uint32_t length, uint32_t weight, const uint32_t *random)
{
    for (size_t i = 0; 8 * i < length; i++) {
        bits[i] = 0;
    }
    for (uint32_t last = length - weight; last < length; last++) {
        uint32_t place = *random++ % (last + 1);
        place = (bits[place / 8] >> place % 8 & 1u) != 0 ? last : place;
        bits[place / 8] |= (uint8_t)(1u << place % 8);
    }
}

INLINE void start_hash(void)
{
    sha_command(&sha_core, SHA_COMMAND_START, SHA_CODE_SHA256);
}

/* Ends the hash with the card's text. Each word of the digest is an exponent, which rises until it is allowed. */
__attribute__((noinline)) static void finish_challenge(challenge exponents, const struct card *card)
{
    uint32_t digest[TERMS];
    sha_write(&sha_core, card->text, card->size);
    sha_command(&sha_core, SHA_COMMAND_FINISH, 0);
    sha_read(&sha_core, (uint8_t *)digest, sizeof digest);
    for (size_t i = 0; i < TERMS; i++) {
        exponents[i] = (uint16_t)(digest[i] % DEGREE);
    }
    for (uint32_t apart; (apart = (DEGREE + exponents[0] - exponents[1]) % 6) != 1 && apart != 5;) {
        exponents[0] = (exponents[0] + 1) % DEGREE;
    }
    for (size_t i = FIRST_TERMS; i < TERMS; i++) {
        for (size_t earlier = FIRST_TERMS; earlier < i;) {
            if (exponents[earlier++] == exponents[i]) {
                exponents[i] = (exponents[i] + 1) % DEGREE;
                earlier = FIRST_TERMS;
            }
        }
    }
}

/* Horner's rule, four coefficients at a time. Two steps stay below 2 PRIME^3, so they share a reduction. */
__attribute__((noinline)) static uint32_t binary_value(const uint8_t *coefficients, uint32_t point)
{
    uint16_t table[16];
    table[0] = 0;
    uint32_t step = 1;
    for (size_t filled = 1; filled < 16; filled *= 2, step = times(step, point)) {
        for (size_t i = 0; i < filled; i++) {
            table[filled + i] = (uint16_t)(table[i] + step); /* Below 4 PRIME. */
        }
    }
    uint32_t value = 0;
    for (size_t i = DEGREE / 8; i-- != 0;) {
        value = (((value * step) + table[coefficients[i] >> 4u]) * step + table[coefficients[i] & 15u]) % PRIME;
    }
    return value;
}

static void prove(struct transcript *sent, const uint8_t *f, const struct card *card, bool signs)
{
    uint8_t g1[DEGREE / 8], g2[DEGREE / 8];
    challenge c;
    choose(g1, DEGREE, WEIGHT, card->random);
    start_hash();
    for (uint32_t i = 0, point = power(ROOT, DEGREE / 4); i < POINTS; i++, point = times(point, ROOT)) {
        const uint16_t value = (uint16_t)binary_value(g1, point);
        sent->commitment[i] = value;
        sha_write(&sha_core, (const uint8_t *)&value, signs ? sizeof value : 0);
    }
    sent->padding = 0;
    finish_challenge(c, card);
    choose(g2, DEGREE, WEIGHT, &card->random[WEIGHT]);
    for (uint32_t i = 0, point = 1; i < DEGREE; i++, point = times(point, ROOT)) {
        const uint32_t mask = binary_value(g2, point);
        uint32_t sum = sparse_value(&c[FIRST_TERMS], TERMS - FIRST_TERMS, point) * mask;
        sum += sparse_value(c, FIRST_TERMS, point) * binary_value(g1, point);
        sum += binary_value(f, point);
        sent->answer[i] = (uint16_t)times(sum, mask); /* The sum is below 3 PRIME^2. */
    }
}

/* What the verifier keeps of one point. */
struct checked {
    uint16_t point;
    uint16_t known;  /* The value of g1, and after the challenge that of f + c1 g1. */
    uint16_t answer; /* The value of f, and after the challenge that of h so far. */
};

/* Picks the points in secret, and keeps the commitment's values there. Gives whether all of them are residues. */
INLINE bool take_commitment(struct checked *kept, const residue *commitment, const residue *key,
                            const struct card *card, bool is_hashed)
{
    uint8_t chosen[(POINTS + 7) / 8];
    choose(chosen, POINTS, CHECKED_POINTS, card->random);
    bool is_reduced = true;
    for (uint32_t i = 0, point = power(ROOT, DEGREE / 4); i < POINTS; i++, point = times(point, ROOT)) {
        const uint16_t value = commitment[i];
        is_reduced &= value < PRIME;
        sha_write(&sha_core, (const uint8_t *)&value, is_hashed ? sizeof value : 0);
        if ((chosen[i / 8] >> i % 8 & 1u) != 0) {
            *kept++ = (struct checked){(uint16_t)point, value, key[i]};
        }
    }
    return is_reduced;
}

/* Evaluates h at the kept points, and gives whether it is small: the paper's test A. */
INLINE bool take_answer(struct checked *kept, const residue *answer, const struct card *card)
{
    uint32_t spread = 0; /* At most DEGREE PRIME^2. */
    for (size_t i = 0; i < DEGREE; i++) {
        const uint32_t coefficient = answer[i];
        if (coefficient >= PRIME) {
            return false;
        }
        spread += (coefficient - card->mean) * (coefficient - card->mean);
        for (struct checked *each = kept; each != &kept[CHECKED_POINTS]; each++) {
            each->answer = (uint16_t)((((uint32_t)each->answer * each->point) + coefficient) % PRIME);
        }
    }
    return spread < card->bound;
}

static bool verify(const struct transcript *received, const residue *key, const struct card *card, bool is_signed)
{
    struct checked kept[CHECKED_POINTS];
    challenge c;
    start_hash();
    if (!take_commitment(kept, received->commitment, key, card, is_signed)) {
        return false;
    }
    finish_challenge(c, card);
    for (struct checked *each = kept; each != &kept[CHECKED_POINTS]; each++) {
        each->known = (uint16_t)((each->answer + (sparse_value(c, FIRST_TERMS, each->point) * each->known)) % PRIME);
        each->answer = 0;
    }
    if (!take_answer(kept, received->answer, card)) {
        return false;
    }
    uint32_t zeros = 0;
    for (const struct checked *each = kept; each != &kept[CHECKED_POINTS]; each++) {
        const uint32_t c2 = sparse_value(&c[FIRST_TERMS], TERMS - FIRST_TERMS, each->point);
        const uint32_t discriminant = (((uint32_t)each->known * each->known) + (4 * c2 * each->answer)) % PRIME;
        if (power(discriminant, DEGREE / 2) > 1) { /* The paper's test B, by Euler's criterion. */
            return false;
        }
        zeros += each->answer == 0;
    }
    return zeros <= card->most_zeros;
}

/* `a` is the private key, a bit for each coefficient. */
void hoffstein_prove(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b;
    prove((struct transcript *)out, (const uint8_t *)a, domain->constants, false);
}

void hoffstein_sign(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b;
    prove((struct transcript *)out, (const uint8_t *)a, domain->constants, true);
}

/* `a` is the public key and `b` the transcript. The result is 1 if that is accepted, and otherwise 0. */
void hoffstein_verify(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    *out = verify((const struct transcript *)b, (const residue *)a, domain->constants, false);
}

void hoffstein_verify_signature(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    *out = verify((const struct transcript *)b, (const residue *)a, domain->constants, true);
}
