#include "store/signer.h"

#include <string.h>

#include "algorithms/ec/ecdsa.h"
#include "hash/hash.h"
#include "keys/table.h"

static enum status load(const struct aead_key *seed, struct ec_key *key)
{
    struct p256_scalar scalar;
    uint8_t bytes[P256_BYTES];
    const enum status status = p256_derive_scalar(seed, BYTES_OF_TEXT("signing key"), &scalar);
    natural_to_bytes(bytes, sizeof bytes, scalar.words);
    return status != STATUS_OK
               ? status
               : ec_load_private(key, P256_CODE, (struct bytes){bytes, sizeof bytes}, BYTES_OF_TEXT(""));
}

enum status signer_make_point(const struct aead_key *seed, uint8_t point[P256_POINT_BYTES])
{
    struct ec_key key;
    const enum status status = load(seed, &key);
    if (status == STATUS_OK) {
        p256_write(point, &key.point);
    }
    keys_scrub();
    return status;
}

enum status signer_sign_digest(const struct aead_key *seed, const uint32_t *digest, uint8_t *signature)
{
    uint32_t field[1 + (SIGNER_SIGNATURE_BYTES / 4)] = {0};
    struct writer writer = {field, field, field + (sizeof field / sizeof *field), false};
    struct ec_key key;
    enum status status = load(seed, &key);
    if (status == STATUS_OK) {
        key.is_hedged = true;
        const struct bytes whole = {(const uint8_t *)digest, HASH_MAX_SIZE};
        status = ecdsa_sign(&key, &key, HASH_SHA512, &whole, NULL, &writer);
    }
    if (status == STATUS_OK) {
        memcpy(signature, &field[1], SIGNER_SIGNATURE_BYTES);
    }
    keys_scrub();
    return status;
}

enum status signer_sign(const struct aead_key *seed, struct bytes message, uint8_t *signature)
{
    uint32_t digest[HASH_MAX_SIZE / 4];
    struct hash hash;
    hash_choose(&hash, HASH_SHA512);
    hash_digest(&hash, message, (uint8_t *)digest);
    return signer_sign_digest(seed, digest, signature);
}

void signer_write_title(struct writer *text, const char *title)
{
    for (size_t at = 0; at != sizeof WIRE_LOG_TITLE - 1; at += 4) {
        uint32_t word = 0;
        memcpy(&word, title + at, sizeof word);
        write_number(text, word);
    }
}

void signer_write_info(uint8_t *info, const uint8_t point[P256_POINT_BYTES])
{
    static const char lead[] = WIRE_POINT_INFO "\4"; /* The point is not compressed. */
    memcpy(info, lead, sizeof lead - 1);
    memcpy(info + sizeof lead - 1, point, P256_POINT_BYTES);
}

struct log_key_text signer_log_key_text(const uint8_t point[P256_POINT_BYTES])
{
    struct log_key_text text;
    memcpy(text.title, &WIRE_LOG_KEY_TITLE[0], sizeof text.title);
    signer_write_info(text.info, point);
    return text;
}
