#include "entries.h"

#include "arithmetic/verdict.h"

#include <string.h>

size_t x25519_on_size(const struct key *key)
{
    return key->material.x25519.is_shared ? sizeof(struct x25519_key)
                                          : offsetof(struct x25519_key, swaps) + X25519_BYTES;
}

/* A public key's order is checked when it is used as a peer. Any 32 bytes are a private key, so only a stated public
 * half can show that they are damaged. */
enum status x25519_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    struct x25519_key *x25519 = &key->material.x25519;
    const struct bytes u = parts->x25519.u;
    if (u.size != X25519_BYTES && (u.size != 0 || !key->is_private)) {
        return STATUS_BAD_KEY;
    }
    if (!key->is_private) {
        memcpy(x25519->point, u.data, u.size);
        return STATUS_OK;
    }
    const enum status status = x25519_load(x25519, parts->x25519.scalar);
    return verdict(status, bytes_equal(x25519->point, u.data, u.size), STATUS_INCONSISTENT_KEY);
}

enum status x25519_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    const enum status status = x25519_generate(&key->material.x25519);
    if (secret != NULL) {
        x25519_on_save(key, secret);
    }
    return status;
}

enum status x25519_on_identity(const struct key *key, struct writer *reply)
{
    write_string(reply, (struct bytes){key->material.x25519.point, X25519_BYTES});
    return STATUS_OK;
}

enum status x25519_on_derive(struct key *key, const struct call *call, struct writer *reply)
{
    return x25519_derive(&key->material.x25519, *call->input, write_space(reply, X25519_BYTES));
}

void x25519_on_save(const struct key *key, struct writer *secret)
{
    write_string(secret, (struct bytes){key->material.x25519.scalar, X25519_BYTES});
}

enum status x25519_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    if (key->is_private) {
        const struct bytes scalar = read_string(secret, X25519_BYTES);
        if (scalar.size != X25519_BYTES) {
            return STATUS_BAD_KEY;
        }
        x25519_set_scalar(&key->material.x25519, scalar.data);
    }
    if (parts->x25519.u.size != X25519_BYTES) {
        return STATUS_BAD_KEY;
    }
    memcpy(key->material.x25519.point, parts->x25519.u.data, X25519_BYTES);
    return STATUS_OK;
}

enum status x25519_on_share(struct key *key)
{
    return x25519_share(&key->material.x25519);
}
