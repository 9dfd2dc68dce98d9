#include "entries.h"

#include <string.h>

size_t x25519_on_size(const struct key *key)
{
    return key->material.x25519.is_shared ? sizeof(struct x25519_key)
                                          : offsetof(struct x25519_key, scalar) + X25519_BYTES;
}

/* A public key's order is checked when it is used as a peer. */
enum status x25519_on_load(struct key *key, const struct load_key_fields *fields)
{
    if (key->is_private) {
        return x25519_load(&key->material.x25519, fields->secret);
    }
    if (fields->public_value.size != X25519_BYTES) {
        return STATUS_BAD_KEY;
    }
    memcpy(key->material.x25519.point, fields->public_value.data, X25519_BYTES);
    return STATUS_OK;
}

enum status x25519_on_generate(struct key *key, bool exported, const struct progress *progress, struct writer *reply)
{
    (void)progress;
    const size_t size = exported ? X25519_BYTES : 0;
    const enum status status = x25519_generate(&key->material.x25519);
    memcpy(write_generated_secret(reply, size), key->material.x25519.scalar, size);
    return status;
}

enum status x25519_on_public_key(const struct key *key, struct writer *reply)
{
    write_string(reply, (struct bytes){key->material.x25519.point, X25519_BYTES});
    write_space(reply, 0);
    return STATUS_OK;
}

enum status x25519_on_derive(struct key *key, struct bytes peer, struct writer *reply)
{
    return x25519_derive(&key->material.x25519, peer, write_space(reply, X25519_BYTES));
}

void x25519_on_save(const struct key *key, struct writer *secret)
{
    write_string(secret, (struct bytes){key->material.x25519.scalar, X25519_BYTES});
}

enum status x25519_on_restore(struct key *key, const struct public_fields *fields, struct reader *secret)
{
    if (key->is_private) {
        const struct bytes scalar = read_string(secret, X25519_BYTES);
        memcpy(key->material.x25519.scalar, scalar.data, scalar.size);
    }
    if (fields->value.size != X25519_BYTES) {
        return STATUS_BAD_KEY;
    }
    memcpy(key->material.x25519.point, fields->value.data, X25519_BYTES);
    return STATUS_OK;
}

enum status x25519_on_share(struct key *key)
{
    return x25519_share(&key->material.x25519);
}
