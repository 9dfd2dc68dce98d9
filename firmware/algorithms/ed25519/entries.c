#include "entries.h"

size_t ed25519_on_size(const struct key *key)
{
    return key->is_private ? sizeof(struct ed25519_key) : offsetof(struct ed25519_key, prefix);
}

enum status ed25519_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    return key->is_private ? ed25519_load_private(&key->material.ed25519, parts->ed25519.seed, parts->ed25519.point)
                           : ed25519_load_public(&key->material.ed25519, parts->ed25519.point);
}

enum status ed25519_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    const enum status status = ed25519_generate(&key->material.ed25519);
    if (secret != NULL) {
        ed25519_on_save(key, secret);
    }
    return status;
}

enum status ed25519_on_identity(const struct key *key, struct writer *reply)
{
    write_string(reply, (struct bytes){(const uint8_t *)key->material.ed25519.encoded, ED25519_BYTES});
    return STATUS_OK;
}

enum status ed25519_on_sign(struct key *key, const struct call *call, struct writer *reply)
{
    struct key *const volatile key_again = key;
    const struct call *const volatile call_again = call;
    struct writer *const volatile reply_again = reply;
    const struct ed25519_places places = {&key->material.ed25519, call->input, reply};
    const struct ed25519_places again = {&key_again->material.ed25519, call_again->input, reply_again};
    const enum status status = ed25519_sign(&places, &again, key->is_hedged, call->ahead);
    /* Any bytes would sign and pass every check, so a fault must not have pointed both places elsewhere. */
    const struct key *used = key_again;
    return used->kind == ED25519_KIND && used->is_private ? status : STATUS_FAULT;
}

enum status ed25519_on_verify(struct key *key, const struct call *call, struct writer *reply)
{
    (void)reply;
    struct ed25519_verifying verifying;
    const enum status status = ed25519_start_verifying(&verifying, &key->material.ed25519, *call->signature);
    return status != STATUS_OK ? status : ed25519_verify(&verifying, *call->input);
}

void ed25519_on_save(const struct key *key, struct writer *secret)
{
    write_string(secret, (struct bytes){(const uint8_t *)key->material.ed25519.seed, ED25519_BYTES});
}

/* The public key is derived again, as a signature under a wrong one gives the private key away. */
enum status ed25519_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    const struct bytes seed = key->is_private ? read_string(secret, ED25519_BYTES) : BYTES_OF_TEXT("");
    return ed25519_on_load(key, &(union key_parts){.ed25519 = {parts->ed25519.point, seed}}, true);
}

enum status ed25519_on_share(struct key *key)
{
    return ed25519_share(&key->material.ed25519, key->is_hedged);
}
