/* Every algorithm, against the published answers of vectors.py. */
#include <monpro/crypto.h>
#include <string.h>
#include <zephyr/ztest.h>

enum check { SIGNS, VERIFIES, DECRYPTS, DERIVES, DECAPSULATES, ENCIPHERS, TAGS, SEALS, SIGNS_IN_PIECES };

struct vector {
    const char *name;
    enum check check;
    enum monpro_algorithm algorithm;
    uint32_t domain;
    union monpro_key_parts parts;
    union monpro_parameters parameters;
    struct monpro_bytes input;
    struct monpro_bytes answer;
    struct monpro_bytes associated;
};

#include "vectors.h"

enum { PIECE = 128, GCM_TAG = 16 };

MONPRO_KEY_DEFINE(key, ANY);
MONPRO_KEY_DEFINE(public_key, ANY);

/* One byte in, since nothing that the library is given needs to be aligned. */
static uint8_t result[1 + 5000];
static struct monpro_output output = {result + 1, sizeof result - 1, 0};
static const struct monpro_bytes nothing;

static struct monpro_bytes given(void)
{
    return (struct monpro_bytes){output.data, output.size};
}

static bool is_given(struct monpro_bytes expected)
{
    return output.size == expected.size && memcmp(output.data, expected.data, expected.size) == 0;
}

static struct monpro_bytes spoilt(struct monpro_bytes bytes)
{
    memmove(output.data, bytes.data, bytes.size);
    result[1 + (bytes.size / 2)] ^= 1;
    return (struct monpro_bytes){output.data, bytes.size};
}

static struct monpro_bytes part(struct monpro_bytes whole, size_t start, size_t end)
{
    return (struct monpro_bytes){(const uint8_t *)whole.data + start, end - start};
}

static void for_each(enum check check, void (*test)(const struct vector *vector))
{
    unsigned count = 0;
    for (const struct vector *each = vectors; each != vectors + (sizeof vectors / sizeof *vectors); each++) {
        if (each->check == check) {
            zassert_ok(monpro_key_load(&key, each->algorithm, each->domain, &each->parts), "%s", each->name);
            test(each);
            count++;
        }
    }
    zassert_true(count != 0, "no such vector");
}

static void take_public_key(const struct vector *vector)
{
    union monpro_key_parts parts;
    zassert_ok(monpro_key_public(&key, &parts, &output), "%s", vector->name);
    zassert_ok(monpro_key_load(&public_key, vector->algorithm, vector->domain, &parts), "%s", vector->name);
}

static void verify(const struct vector *vector)
{
    const union monpro_parameters *parameters = &vector->parameters;
    take_public_key(vector);
    zassert_ok(monpro_verify(&public_key, parameters, vector->input, vector->answer), "%s", vector->name);
    zassert_equal(monpro_verify(&public_key, parameters, vector->input, spoilt(vector->answer)),
                  MONPRO_INVALID_SIGNATURE, "%s", vector->name);
    zassert_equal(monpro_sign(&public_key, parameters, vector->input, &output), MONPRO_NOT_PRIVATE, "%s", vector->name);
}

static void sign(const struct vector *vector)
{
    zassert_ok(monpro_sign(&key, &vector->parameters, vector->input, &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);
    verify(vector);
}

/* The published signature has a salt, so one's own can only be verified. */
static void verify_and_sign(const struct vector *vector)
{
    verify(vector);
    zassert_ok(monpro_sign(&key, &vector->parameters, vector->input, &output), "%s", vector->name);
    zassert_ok(monpro_verify(&public_key, &vector->parameters, vector->input, given()), "%s", vector->name);
}

static void decrypt(const struct vector *vector)
{
    const union monpro_parameters *parameters = &vector->parameters;
    zassert_ok(monpro_decrypt(&key, parameters, vector->input, &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);
    zassert_equal(monpro_decrypt(&key, parameters, spoilt(vector->input), &output), MONPRO_INVALID_CIPHERTEXT, "%s",
                  vector->name);
    zassert_equal(output.size, 0, "%s", vector->name);

    take_public_key(vector);
    zassert_ok(monpro_encrypt(&public_key, parameters, vector->answer, &output), "%s", vector->name);
    zassert_ok(monpro_decrypt(&key, parameters, given(), &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);
}

static void derive(const struct vector *vector)
{
    zassert_ok(monpro_derive(&key, vector->input, &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);
}

/* Encapsulating gives the secret, and then the ciphertext. */
static void decapsulate(const struct vector *vector)
{
    uint8_t secret[32];
    derive(vector);
    take_public_key(vector);
    zassert_ok(monpro_encrypt(&public_key, NULL, nothing, &output));
    memcpy(secret, output.data, sizeof secret);
    zassert_ok(monpro_derive(&key, part(given(), sizeof secret, output.size), &output));
    zassert_true(is_given((struct monpro_bytes){secret, sizeof secret}));
}

static void encipher(const struct vector *vector)
{
    const size_t size = vector->input.size;
    struct monpro_operation cipher;
    zassert_ok(monpro_start(&cipher, &key, MONPRO_USE_ENCRYPT | MONPRO_USE_DECRYPT, &vector->parameters, nothing), "%s",
               vector->name);
    for (size_t start = 0; start != size; start += size / 2) {
        zassert_ok(monpro_update(&cipher, MONPRO_STEP_ENCRYPT, part(vector->input, start, start + (size / 2)), &output),
                   "%s", vector->name);
        zassert_true(is_given(part(vector->answer, start, start + (size / 2))), "%s", vector->name);
    }
    zassert_ok(monpro_finish(&cipher, MONPRO_STEP_DECRYPT, vector->answer, &output), "%s", vector->name);
    zassert_true(is_given(vector->input), "%s", vector->name);
    zassert_equal(monpro_abort(&cipher), MONPRO_STALE_HANDLE, "%s", vector->name);

    zassert_ok(monpro_start(&cipher, &key, MONPRO_USE_ENCRYPT, &vector->parameters, nothing), "%s", vector->name);
    zassert_equal(monpro_update(&cipher, MONPRO_STEP_DECRYPT, vector->answer, &output), MONPRO_FORBIDDEN, "%s",
                  vector->name);
}

static enum monpro_status verify_tag(const struct vector *vector, uint8_t change)
{
    struct monpro_operation mac;
    const struct monpro_bytes both = {output.data, vector->input.size + vector->answer.size};
    memcpy(output.data, vector->input.data, vector->input.size);
    memcpy(result + 1 + vector->input.size, vector->answer.data, vector->answer.size);
    result[both.size] ^= change;
    const enum monpro_status status = monpro_start(&mac, &key, MONPRO_USE_VERIFY, &vector->parameters, nothing);
    return status != MONPRO_OK ? status : monpro_finish(&mac, MONPRO_STEP_LAST, both, NULL);
}

static void tag(const struct vector *vector)
{
    struct monpro_operation mac;
    zassert_ok(monpro_start(&mac, &key, MONPRO_USE_SIGN, &vector->parameters, nothing), "%s", vector->name);
    zassert_ok(monpro_finish(&mac, MONPRO_STEP_LAST, vector->input, &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);
    zassert_ok(verify_tag(vector, 0), "%s", vector->name);
    zassert_equal(verify_tag(vector, 1), MONPRO_INVALID_SIGNATURE, "%s", vector->name);
    zassert_equal(monpro_start(&mac, &key, MONPRO_USE_VERIFY, &vector->parameters, vector->answer), MONPRO_MALFORMED);
    zassert_ok(monpro_start(&mac, &key, MONPRO_USE_VERIFY, &vector->parameters, nothing), "%s", vector->name);
    zassert_equal(monpro_finish(&mac, MONPRO_STEP_ADD, nothing, NULL), MONPRO_MALFORMED, "%s", vector->name);
}

static void start_gcm(struct monpro_operation *gcm, const struct vector *vector, uint32_t uses)
{
    zassert_ok(monpro_start(gcm, &key, uses, &vector->parameters, nothing));
    zassert_ok(monpro_update(gcm, MONPRO_STEP_ASSOCIATE, vector->associated, NULL));
}

static void seal(const struct vector *vector)
{
    const struct monpro_bytes ciphertext = part(vector->answer, 0, vector->answer.size - GCM_TAG);
    struct monpro_operation gcm;
    start_gcm(&gcm, vector, MONPRO_USE_ENCRYPT | MONPRO_USE_DECRYPT);
    zassert_ok(monpro_finish(&gcm, MONPRO_STEP_LAST, vector->input, &output));
    zassert_true(is_given(vector->answer));

    start_gcm(&gcm, vector, MONPRO_USE_DECRYPT);
    zassert_ok(monpro_update(&gcm, MONPRO_STEP_END_PASS, vector->answer, NULL));
    zassert_ok(monpro_finish(&gcm, MONPRO_STEP_LAST, ciphertext, &output));
    zassert_true(is_given(vector->input));

    start_gcm(&gcm, vector, MONPRO_USE_DECRYPT);
    zassert_equal(monpro_update(&gcm, MONPRO_STEP_END_PASS, spoilt(vector->answer), NULL), MONPRO_INVALID_CIPHERTEXT);
    zassert_equal(monpro_finish(&gcm, MONPRO_STEP_LAST, ciphertext, &output), MONPRO_STALE_HANDLE);
}

static void sign_in_pieces(const struct vector *vector)
{
    const struct monpro_bytes first = part(vector->input, 0, PIECE);
    const struct monpro_bytes rest = part(vector->input, PIECE, vector->input.size);
    struct monpro_operation message;
    zassert_ok(monpro_start(&message, &key, MONPRO_USE_SIGN, NULL, nothing), "%s", vector->name);
    zassert_ok(monpro_update(&message, MONPRO_STEP_ADD, first, NULL), "%s", vector->name);
    zassert_ok(monpro_update(&message, MONPRO_STEP_END_PASS, rest, NULL), "%s", vector->name);
    zassert_ok(monpro_update(&message, MONPRO_STEP_ADD, first, NULL), "%s", vector->name);
    zassert_ok(monpro_finish(&message, MONPRO_STEP_ADD, rest, &output), "%s", vector->name);
    zassert_true(is_given(vector->answer), "%s", vector->name);

    zassert_ok(monpro_start(&message, &key, MONPRO_USE_VERIFY, NULL, vector->answer), "%s", vector->name);
    zassert_ok(monpro_update(&message, MONPRO_STEP_ADD, first, NULL), "%s", vector->name);
    zassert_ok(monpro_finish(&message, MONPRO_STEP_ADD, rest, NULL), "%s", vector->name);
}

ZTEST(answers, test_signatures)
{
    for_each(SIGNS, sign);
}

ZTEST(answers, test_signatures_with_randomness)
{
    for_each(VERIFIES, verify_and_sign);
}

ZTEST(answers, test_decryption)
{
    for_each(DECRYPTS, decrypt);
}

ZTEST(answers, test_agreement)
{
    for_each(DERIVES, derive);
}

ZTEST(answers, test_encapsulation)
{
    for_each(DECAPSULATES, decapsulate);
}

ZTEST(answers, test_ciphers)
{
    for_each(ENCIPHERS, encipher);
}

ZTEST(answers, test_macs)
{
    for_each(TAGS, tag);
}

ZTEST(answers, test_gcm)
{
    for_each(SEALS, seal);
}

ZTEST(answers, test_messages_in_pieces)
{
    for_each(SIGNS_IN_PIECES, sign_in_pieces);
}

/* FIPS 180-4's first example. */
ZTEST(answers, test_digest)
{
    static const char digest[] = "\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22\x23"
                                 "\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00\x15\xad";
    zassert_ok(monpro_digest(MONPRO_HASH_SHA256, (struct monpro_bytes){"abc", 3}, &output));
    zassert_true(is_given((struct monpro_bytes){digest, 32}));
    zassert_equal(monpro_digest(0, nothing, &output), MONPRO_UNSUPPORTED_HASH);
}

ZTEST_SUITE(answers, NULL, NULL, NULL, NULL, NULL);
