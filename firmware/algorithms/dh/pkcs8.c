/* Diffie-Hellman keys in PKCS #8, with the parameters of PKCS #3 or of X9.42. */
#include "algorithms/pkcs8.h"

#include "domains.h"
#include "entries.h"

#define PKCS3 BYTES_OF_TEXT("\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x03\x01")
#define X942 BYTES_OF_TEXT("\x06\x07\x2A\x86\x48\xCE\x3E\x02\x01")

enum status dh_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    const struct group *group = &groups[key->domain];
    const struct natural prime = group->prime.value;
    der_put_natural(der, (struct natural){key->material.dh.exponent, key->material.dh.bits});
    der_enclose(der, DER_OCTET_STRING, der->end);

    const uint8_t *mark = der->next;
    if (DH_NOTE_IS_X942(key->note)) {
        uint32_t order[NATURAL_MAX_WORDS];
        natural_shift_right(order, prime.words, 1, WORDS_FOR(prime.bits));
        der_put_natural(der, (struct natural){order, prime.bits});
    }
    der_put_natural(der, (struct natural){&group->generator, 32});
    der_put_natural(der, prime);
    der_enclose(der, DER_SEQUENCE, mark);
    der_put(der, DH_NOTE_IS_X942(key->note) ? X942 : PKCS3);
    der_enclose(der, DER_SEQUENCE, mark);
    return STATUS_OK;
}

static bool is_number(struct bytes given, struct natural number)
{
    uint32_t words[NATURAL_MAX_WORDS];
    const size_t count = WORDS_FOR(number.bits);
    return natural_from_bytes(words, count, given) && natural_equal(words, number.words, count);
}

enum status dh_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    key->note = der_skip(&identifier, X942);
    if (key->note == 0 && !der_skip(&identifier, PKCS3)) {
        return STATUS_OTHER_ALGORITHM;
    }
    struct bytes numbers, prime, generator, exponent;
    if (!der_take(&identifier, DER_SEQUENCE, &numbers) || !der_take_natural(&numbers, &prime) ||
        !der_take_natural(&numbers, &generator) || !der_take_natural(&content, &exponent)) {
        return STATUS_BAD_KEY;
    }
    write_space(parts, 0);
    write_string(parts, exponent);
    for (key->domain = 0; key->domain != GROUP_CODES; key->domain++) {
        const struct group *group = &groups[key->domain];
        if (group->generator != 0 && is_number(prime, group->prime.value) &&
            is_number(generator, (struct natural){&group->generator, 32})) {
            return STATUS_OK;
        }
    }
    return STATUS_UNSUPPORTED_GROUP;
}
