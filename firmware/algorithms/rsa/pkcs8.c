/* RSA keys in PKCS #8: RSAPrivateKey and, for an RSA-PSS key, RSASSA-PSS-params (RFC 8017, appendix A). */
#include "algorithms/pkcs8.h"

#include "algorithms/rsa/generate.h"
#include "algorithms/rsa/padding.h"
#include "arithmetic/modular.h"
#include "entries.h"
#include "mask.h"

#include <string.h>

#define PKCS1 "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x01"
#define RSA_ENCRYPTION BYTES_OF_TEXT(PKCS1 "\x01")
#define MGF1 BYTES_OF_TEXT(PKCS1 "\x08")
#define RSASSA_PSS BYTES_OF_TEXT(PKCS1 "\x0A")
#define DER_NULL BYTES_OF_TEXT("\x05\x00")
#define VERSION BYTES_OF_TEXT("\x02\x01\x00")

enum { P, Q, HALVES };
enum { HASH_FIELD, MASK_FIELD, SALT_FIELD, USUAL_SALT = 20 };
enum { E_WORDS = WORDS_FOR(RSA_MAX_EXPONENT_BITS), WIDE_WORDS = NATURAL_MAX_WORDS + 1 + E_WORDS, PARTS = 8 };
enum { LOWER_BITS = RSA_MAX_EXPONENT_BITS / 2 };

typedef uint32_t wide_number[WIDE_WORDS];

static void widen(wide_number out, struct natural number)
{
    memset(out, 0, sizeof(wide_number));
    memcpy(out, number.words, WORDS_FOR(number.bits) * sizeof *out);
}

static struct natural get_exponent(const struct rsa_key *rsa, size_t half, wide_number out)
{
    const struct natural less_one = rsa_secret(rsa, RSA_DP_LESS_ONE + half);
    widen(out, less_one);
    natural_increase(out, 1, WIDE_WORDS);
    return (struct natural){out, less_one.bits};
}

/* out = (p - 1) (q - 1) / gcd. The twos that both have are shifted out, under masks, so that one is odd. */
static void find_least_common_multiple(const struct rsa_key *rsa, wide_number out)
{
    wide_number evens[HALVES];
    const size_t count = WORDS_FOR(rsa->prime_bits[rsa->prime_bits[Q] > rsa->prime_bits[P]]);
    for (size_t half = P; half != HALVES; half++) {
        widen(evens[half], rsa_secret(rsa, RSA_P + half));
        evens[half][0] &= ~1u;
    }
    modular_enter_power_of_two(rsa->bits);
    modular_load(RESIDUE_A, (struct natural){evens[P], rsa->prime_bits[P]});
    for (uint32_t shift = RSA_MAX_BITS / 2; shift != 0; shift /= 2) {
        for (size_t i = 0; i < count; i++) {
            out[i] = evens[P][i] | evens[Q][i];
        }
        natural_truncate(out, shift, count);
        const uint32_t both_have_them = mask_from_bit(natural_is_zero(out, count));
        for (size_t half = P; half != HALVES; half++) {
            natural_shift_right(out, evens[half], shift, count);
            for (size_t i = 0; i < count; i++) {
                evens[half][i] = mask_select(both_have_them, out[i], evens[half][i]);
            }
        }
    }
    modular_load(RESIDUE_B, (struct natural){evens[Q], rsa->prime_bits[Q]});
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    /* Adding the odd one to the even one keeps their divisor. Each has lost a bit, so the sum fits. */
    for (size_t half = P; half != HALVES; half++) {
        (void)natural_add_product(evens[half], evens[Q - half], ~evens[half][0] & 1u, count);
    }
    natural_odd_gcd(evens[P], evens[Q], count);
    rsa_divide_exactly(RESIDUE_A, (struct natural){evens[Q], 32u * (uint32_t)count});
    memset(out, 0, sizeof(wide_number));
    modular_store(out, RESIDUE_A);
}

/* The key has no d. But (e dp - 1) (e dq - 1) is a multiple of L = lcm(p - 1, q - 1), so d = dp + dq - e dp dq modulo
 * L. That is the least d, which FIPS 186-5 asks for. */
static void find_d(const struct rsa_key *rsa, wide_number d)
{
    find_least_common_multiple(rsa, d);
    wide_number exponent, factor = {0}, negative = {0};
    const size_t q_words = WORDS_FOR(rsa->prime_bits[Q]), count = WORDS_FOR(rsa->bits);
    natural_add_multiple(factor, negative, get_exponent(rsa, Q, exponent).words, q_words, rsa->e, E_WORDS);
    (void)natural_decrease(factor, 1, WIDE_WORDS);
    (void)get_exponent(rsa, P, exponent);
    for (size_t i = 0; i < WORDS_FOR(rsa->prime_bits[P]); i++) {
        negative[q_words + E_WORDS + i] = natural_add_product(&negative[i], factor, exponent[i], q_words + E_WORDS);
    }
    (void)natural_subtract(negative, negative, get_exponent(rsa, Q, exponent).words, WIDE_WORDS);
    /* The whole can be longer than modular_remainder() takes, so its upper words go first. */
    const struct natural multiple = {d, natural_bit_length(d, count)};
    uint32_t *upper = &negative[LOWER_BITS / 32];
    modular_remainder(upper, (struct natural){upper, rsa->bits + 1 + RSA_MAX_EXPONENT_BITS - LOWER_BITS}, multiple);
    modular_remainder(negative, (struct natural){negative, multiple.bits + LOWER_BITS}, multiple);
    (void)natural_subtract(d, d, negative, WORDS_FOR(multiple.bits));
}

static void put_hash(struct der_writer *der, uint32_t field, uint32_t hash)
{
    if (hash == HASH_SHA1) {
        return;
    }
    const uint8_t *mark = der->next;
    der_put(der, DER_NULL);
    der_put(der, rsa_hash_identifier((enum hash_id)hash));
    der_enclose(der, DER_SEQUENCE, mark);
    if (field == MASK_FIELD) {
        der_put(der, MGF1);
        der_enclose(der, DER_SEQUENCE, mark);
    }
    der_enclose(der, DER_EXPLICIT + field, mark);
}

/* DER leaves out a field that has its default. */
static bool put_identifier(struct der_writer *der, uint32_t note)
{
    const uint8_t *mark = der->next;
    const uint32_t hash = RSA_NOTE_PSS_HASH(note), mask_hash = RSA_NOTE_PSS_MASK_HASH(note);
    if (!RSA_NOTE_PSS_ONLY(note)) {
        der_put(der, DER_NULL);
    } else if (hash != 0) {
        const uint32_t salt = RSA_NOTE_PSS_SALT(note) - 1;
        if (hash_size((enum hash_id)hash) == 0 || hash_size((enum hash_id)mask_hash) == 0 || salt > RSA_MAX_BYTES) {
            return false;
        }
        if (salt != USUAL_SALT) {
            der_put_natural(der, (struct natural){&salt, 32});
            der_enclose(der, DER_EXPLICIT + SALT_FIELD, mark);
        }
        put_hash(der, MASK_FIELD, mask_hash);
        put_hash(der, HASH_FIELD, hash);
        der_enclose(der, DER_SEQUENCE, mark);
    }
    der_put(der, RSA_NOTE_PSS_ONLY(note) ? RSASSA_PSS : RSA_ENCRYPTION);
    der_enclose(der, DER_SEQUENCE, mark);
    return true;
}

enum status rsa_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    const struct rsa_key *rsa = &key->material.rsa;
    wide_number number;
    const struct natural whole = {number, rsa->bits};
    modular_enter_power_of_two(rsa->bits);
    modular_load(RESIDUE_A, rsa_secret(rsa, RSA_RECOMBINER));
    rsa_divide_exactly(RESIDUE_A, rsa_secret(rsa, RSA_Q));
    modular_store(number, RESIDUE_A);
    der_put_natural(der, whole);
    der_put_natural(der, get_exponent(rsa, Q, number));
    der_put_natural(der, get_exponent(rsa, P, number));
    der_put_natural(der, rsa_secret(rsa, RSA_Q));
    der_put_natural(der, rsa_secret(rsa, RSA_P));
    find_d(rsa, number);
    der_put_natural(der, whole);
    der_put_natural(der, (struct natural){rsa->e, rsa->e_bits});
    der_put_natural(der, rsa_modulus(rsa));
    der_put(der, VERSION);
    der_enclose(der, DER_SEQUENCE, der->end);
    der_enclose(der, DER_OCTET_STRING, der->end);
    return modular_verdict(put_identifier(der, key->note), STATUS_BAD_KEY);
}

/* 0 for one that is not known. */
static uint32_t take_hash(struct bytes *fields, uint32_t field)
{
    struct bytes tagged, identifier;
    if (!der_take(fields, DER_EXPLICIT + field, &tagged)) {
        return HASH_SHA1;
    }
    if (!der_take(&tagged, DER_SEQUENCE, &identifier) ||
        (field == MASK_FIELD && !(der_skip(&identifier, MGF1) && der_take(&identifier, DER_SEQUENCE, &tagged)))) {
        return 0;
    }
    for (uint32_t hash = HASH_SHA1; hash_size((enum hash_id)hash) != 0; hash++) {
        if (der_skip(field == MASK_FIELD ? &tagged : &identifier, rsa_hash_identifier((enum hash_id)hash))) {
            return hash;
        }
    }
    return 0;
}

static enum status take_pss_limits(struct bytes parameters, uint32_t *note)
{
    struct bytes fields, tagged, number;
    *note = 1u << RSA_NOTE_PSS_ONLY_SHIFT;
    if (!der_take(&parameters, DER_SEQUENCE, &fields)) {
        return STATUS_OK;
    }
    const uint32_t hash = take_hash(&fields, HASH_FIELD), mask_hash = take_hash(&fields, MASK_FIELD);
    uint32_t salt = USUAL_SALT;
    if (der_take(&fields, DER_EXPLICIT + SALT_FIELD, &tagged) &&
        !(der_take_natural(&tagged, &number) && natural_from_bytes(&salt, 1, number) && salt <= RSA_MAX_BYTES)) {
        return STATUS_BAD_KEY;
    }
    *note |= (hash << RSA_NOTE_PSS_HASH_SHIFT) | (mask_hash << RSA_NOTE_PSS_MASK_HASH_SHIFT) |
             ((salt + 1) << RSA_NOTE_PSS_SALT_SHIFT);
    return hash != 0 && mask_hash != 0 ? STATUS_OK : STATUS_UNSUPPORTED_HASH;
}

enum status rsa_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    enum status status = STATUS_OK;
    if (der_skip(&identifier, RSASSA_PSS)) {
        status = take_pss_limits(identifier, &key->note);
    } else if (!der_skip(&identifier, RSA_ENCRYPTION)) {
        return STATUS_OTHER_ALGORITHM;
    }
    struct bytes numbers, number;
    if (!der_take(&content, DER_SEQUENCE, &numbers) || !der_skip(&numbers, VERSION)) {
        return STATUS_BAD_KEY;
    }
    for (size_t part = 0; part != PARTS; part++) {
        if (!der_take_natural(&numbers, &number)) {
            return STATUS_BAD_KEY;
        }
        write_string(parts, number);
    }
    return status;
}
