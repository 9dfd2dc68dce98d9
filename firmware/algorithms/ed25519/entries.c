#include "entries.h"

#include "domains.h"

#include <string.h>

size_t ed25519_on_size(const struct key *key)
{
    return key->is_private ? sizeof(struct ed25519_key) : offsetof(struct ed25519_key, seed);
}

enum status ed25519_on_load(struct key *key, const struct load_key_fields *fields)
{
    if (!HAS_ED25519) {
        return STATUS_NO_ED25519;
    }
    return key->is_private ? ed25519_load_private(&key->material.ed25519, fields->secret, fields->public_value)
                           : ed25519_load_public(&key->material.ed25519, fields->public_value);
}

enum status ed25519_on_generate(struct key *key, bool exported, const struct progress *progress, struct writer *reply)
{
    (void)progress;
    if (!HAS_ED25519) {
        return STATUS_NO_ED25519;
    }
    const size_t size = exported ? ED25519_BYTES : 0;
    const enum status status = ed25519_generate(&key->material.ed25519);
    memcpy(write_generated_secret(reply, size), key->material.ed25519.seed, size);
    return status;
}

enum status ed25519_on_public_key(const struct key *key, struct writer *reply)
{
    write_string(reply, (struct bytes){(const uint8_t *)key->material.ed25519.encoded, ED25519_BYTES});
    write_space(reply, 0);
    return STATUS_OK;
}

/* These two commands bring a digest. Ed25519 takes the message itself: see service/handle_messages.c. */

enum status ed25519_on_sign(struct key *key, const struct sign_fields *fields, struct writer *reply)
{
    (void)key, (void)fields, (void)reply;
    return STATUS_WRONG_KEY_KIND;
}

enum status ed25519_on_verify(const struct key *key, const struct verify_fields *fields)
{
    (void)key, (void)fields;
    return STATUS_WRONG_KEY_KIND;
}

void ed25519_on_save(const struct key *key, struct writer *secret)
{
    write_string(secret, (struct bytes){(const uint8_t *)key->material.ed25519.seed, ED25519_BYTES});
}

/* The public key is derived again, as a signature under a wrong one gives the private key away. */
enum status ed25519_on_restore(struct key *key, const struct public_fields *fields, struct reader *secret)
{
    const struct bytes seed = key->is_private ? read_string(secret, ED25519_BYTES) : BYTES_OF_TEXT("");
    return ed25519_on_load(key, &(struct load_key_fields){.secret = seed, .public_value = fields->value});
}
