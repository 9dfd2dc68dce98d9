/* Making keys, and what the library refuses. */
#include <monpro/crypto.h>
#include <string.h>
#include <zephyr/ztest.h>

MONPRO_KEY_DEFINE(first, EC);
MONPRO_KEY_DEFINE(second, EC);
MONPRO_KEY_DEFINE(cipher_key, AES);

static const union monpro_parameters with_sha256 = {.ec = {.hash = MONPRO_HASH_SHA256}};
static const struct monpro_bytes digest = {"any 32 bytes serve as the digest", 32};
static const struct monpro_bytes nothing;

static bool is_blank(const struct monpro_key *key)
{
    const uint8_t *bytes = key->memory;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, key->capacity - 1) == 0;
}

static enum monpro_status sign_into(size_t capacity)
{
    uint8_t signature[64];
    return monpro_sign(&first, &with_sha256, digest, &(struct monpro_output){signature, capacity, 0});
}

ZTEST(keys, test_two_new_keys_agree)
{
    const struct monpro_key *keys[] = {&first, &second};
    uint8_t points[2][65];
    uint8_t secrets[2][32];
    union monpro_key_parts parts[2];
    for (unsigned party = 0; party != 2; party++) {
        zassert_ok(monpro_key_generate(keys[party], MONPRO_EC, MONPRO_EC_P_256));
        zassert_ok(monpro_key_public(keys[party], &parts[party], &(struct monpro_output){points[party], 65, 0}));
        zassert_equal(parts[party].ec.scalar.size, 0);
    }
    for (unsigned party = 0; party != 2; party++) {
        zassert_ok(
            monpro_derive(keys[party], parts[1 - party].ec.point, &(struct monpro_output){secrets[party], 32, 0}));
    }
    zassert_true(memcmp(points[0], points[1], 65) != 0);
    zassert_true(memcmp(secrets[0], secrets[1], 32) == 0);
    points[1][40] ^= 1;
    zassert_equal(monpro_derive(&first, parts[1].ec.point, &(struct monpro_output){secrets[0], 32, 0}),
                  MONPRO_BAD_POINT);
}

ZTEST(keys, test_damaged_or_erased_key_signs_nothing)
{
    zassert_ok(monpro_key_generate(&first, MONPRO_EC, MONPRO_EC_P_256));
    zassert_ok(sign_into(64));
    ((uint8_t *)first.memory)[120] ^= 4;
    zassert_equal(sign_into(64), MONPRO_KEY_DAMAGED);
    zassert_true(is_blank(&first));

    zassert_ok(monpro_key_generate(&first, MONPRO_EC, MONPRO_EC_P_256));
    zassert_ok(monpro_key_erase(&first));
    zassert_true(is_blank(&first));
    zassert_equal(sign_into(64), MONPRO_STALE_HANDLE);
}

ZTEST(keys, test_bad_arguments_are_refused)
{
    const struct monpro_key askew = {(uint8_t *)first.memory + 4, first.capacity - 4};
    const union monpro_key_parts too_long = {.ec = {.scalar = {first.memory, SIZE_MAX}}};
    zassert_equal(monpro_key_generate(&askew, MONPRO_X25519, 0), MONPRO_UNSUPPORTED_SIZE);
    zassert_equal(monpro_key_generate(&first, MONPRO_RSA, 2048), MONPRO_UNSUPPORTED_SIZE);
    zassert_equal(monpro_key_generate(&first, 99, 0), MONPRO_NO_ALGORITHM);
    zassert_equal(monpro_key_generate(&first, MONPRO_EC, 999), MONPRO_UNSUPPORTED_CURVE);
    zassert_equal(monpro_key_load(&first, MONPRO_EC, MONPRO_EC_P_256, &too_long), MONPRO_MESSAGE_TOO_LONG);
    zassert_true(is_blank(&first));

    zassert_ok(monpro_key_generate(&first, MONPRO_EC, MONPRO_EC_P_256));
    zassert_equal(sign_into(63), MONPRO_REPLY_TOO_LONG);
    zassert_equal(monpro_verify(&first, NULL, digest, digest), MONPRO_UNSUPPORTED_HASH);
    zassert_equal(monpro_verify(&first, &with_sha256, (struct monpro_bytes){"", SIZE_MAX}, digest),
                  MONPRO_OUT_OF_RANGE);
    zassert_equal(monpro_encrypt(&first, &with_sha256, digest, NULL), MONPRO_WRONG_KEY_KIND);
    zassert_ok(sign_into(64));
}

ZTEST(keys, test_operations_have_eight_places)
{
    const union monpro_parameters ecb = {.aes = {.mode = MONPRO_CIPHER_ECB}};
    struct monpro_operation ciphers[9];
    zassert_equal(monpro_key_load(&cipher_key, MONPRO_AES, 0, &(const union monpro_key_parts){0}), MONPRO_BAD_KEY);
    zassert_ok(monpro_key_generate(&cipher_key, MONPRO_AES, MONPRO_AES_256));
    for (unsigned place = 0; place != 9; place++) {
        zassert_equal(monpro_start(&ciphers[place], &cipher_key, MONPRO_USE_ENCRYPT, &ecb, nothing),
                      place != 8 ? MONPRO_OK : MONPRO_OPERATIONS_FULL);
    }
    for (unsigned place = 0; place != 9; place++) {
        zassert_equal(monpro_abort(&ciphers[place]), place != 8 ? MONPRO_OK : MONPRO_STALE_HANDLE);
    }
}

ZTEST(keys, test_random_bytes_differ)
{
    uint8_t drawn[2][16] = {{0}};
    zassert_ok(monpro_random(drawn[0], 16));
    zassert_ok(monpro_random(drawn[1], 16));
    zassert_true(memcmp(drawn[0], drawn[1], 16) != 0);
}

ZTEST_SUITE(keys, NULL, NULL, NULL, NULL, NULL);
