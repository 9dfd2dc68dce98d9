#include "algorithms/pkcs8.h"

#include "mask.h"

enum { MOST_PART_WORDS = 40 }; /* A point on the largest curve, and its size. */

enum status pkcs8_write(const struct key *key, struct der_writer *der)
{
    const struct algorithm *algorithm = algorithm_find(key->kind);
    enum status status = STATUS_OK;
    if (algorithm_is_secret(algorithm)) {
        der_put(der, key_secret(key));
    } else {
        status = algorithm->write_pkcs8(key, der);
        der_put(der, BYTES_OF_TEXT("\x02\x01\x00"));
        der_enclose(der, DER_SEQUENCE, der->end);
    }
    return status == STATUS_OK && der->failed ? STATUS_UNSUPPORTED_SIZE : status;
}

/* Whether a secret starts as a short PKCS #8 does, which random bytes do once in 2^39 times. */
static bool looks_private(struct bytes secret)
{
    const uint8_t *bytes = secret.data;
    return secret.size >= 6 && mask_if_zero((bytes[0] ^ DER_SEQUENCE) | (bytes[2] ^ DER_INTEGER) | (bytes[3] ^ 1u) |
                                            (bytes[4] >> 1u) | (bytes[5] ^ DER_SEQUENCE)) != 0;
}

/* What follows the private key is left: attributes, a public key, and the zeros that fill RFC 3394's last block. */
enum status pkcs8_read(struct key *key, struct bytes plain, struct writer *parts)
{
    const struct algorithm *algorithm = algorithm_find(key->kind);
    if (algorithm_is_secret(algorithm)) {
        write_string(parts, plain);
        return looks_private(plain) || plain.size > algorithm->part_limits[0] ? STATUS_OTHER_ALGORITHM : STATUS_OK;
    }
    if (algorithm->read_pkcs8 == NULL) {
        return STATUS_WRONG_KEY_KIND;
    }
    struct bytes info, version, identifier, content;
    const bool is_sound = der_take(&plain, DER_SEQUENCE, &info) && der_take(&info, DER_INTEGER, &version) &&
                          der_take(&info, DER_SEQUENCE, &identifier) && der_take(&info, DER_OCTET_STRING, &content);
    return is_sound ? algorithm->read_pkcs8(key, identifier, content, parts) : STATUS_OTHER_ALGORITHM;
}

void pkcs8_put_part(const struct key *key, bool is_secret, struct der_writer *der)
{
    const struct algorithm *algorithm = algorithm_find(key->kind);
    uint32_t words[MOST_PART_WORDS] = {0};
    struct writer part = {words, words, words + MOST_PART_WORDS, false};
    if (is_secret) {
        algorithm->save(key, &part);
    } else {
        part.failed |= algorithm->identity(key, &part) != STATUS_OK;
    }
    der->failed |= part.failed;
    der_put(der, (struct bytes){(const uint8_t *)&words[1], words[0]});
}

enum status pkcs8_write_string(const struct key *key, struct bytes name, struct der_writer *der)
{
    pkcs8_put_part(key, true, der);
    der_enclose(der, DER_OCTET_STRING, der->end);
    der_enclose(der, DER_OCTET_STRING, der->end);
    const uint8_t *mark = der->next;
    der_put(der, name);
    der_enclose(der, DER_SEQUENCE, mark);
    return STATUS_OK;
}

enum status pkcs8_read_string(struct bytes name, struct bytes identifier, struct bytes content, struct writer *parts)
{
    struct bytes secret;
    if (!der_skip(&identifier, name)) {
        return STATUS_OTHER_ALGORITHM;
    }
    if (!der_take(&content, DER_OCTET_STRING, &secret)) {
        return STATUS_BAD_KEY;
    }
    write_space(parts, 0);
    write_string(parts, secret);
    return STATUS_OK;
}
