#include "store/envelope.h"

#include "hash/hmac.h"
#include "random/random.h"

void envelope_derive(const struct aead_key *key, struct bytes purpose, struct aead_key *derived)
{
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hmac_set_key(&hash, (struct bytes){(const uint8_t *)key, sizeof *key});
    hmac_digest(&hash, purpose, (uint8_t *)derived);
    hash_erase();
}

enum status envelope_seal(const struct aead_key *key, struct bytes associated, uint32_t *text, size_t size)
{
    uint8_t *salt = (uint8_t *)text + size + AEAD_TAG_BYTES;
    const enum status status = random_fill(salt, ENVELOPE_SALT_BYTES);
    if (status == STATUS_OK) {
        struct aead_key own;
        envelope_derive(key, (struct bytes){salt, ENVELOPE_SALT_BYTES}, &own);
        aead_seal(&own, 0, associated, text, size);
    }
    return status;
}

bool envelope_open(const struct aead_key *key, struct bytes associated, uint32_t *text, size_t size)
{
    struct aead_key own;
    envelope_derive(key, (struct bytes){(const uint8_t *)text + size + AEAD_TAG_BYTES, ENVELOPE_SALT_BYTES}, &own);
    return aead_open(&own, 0, associated, text, size);
}

struct aead_key envelope_pad(struct aead_key key, const struct aead_key *pad)
{
    for (size_t i = 0; i != sizeof key / sizeof *key.words; i++) {
        key.words[i] ^= pad->words[i];
    }
    return key;
}

bool envelope_is_key(const struct aead_key *key)
{
    return !bytes_equal(key, &(const struct aead_key){{0}}, sizeof *key);
}
