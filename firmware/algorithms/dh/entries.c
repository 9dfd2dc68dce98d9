#include "entries.h"

_Static_assert(WIRE_INTEGER_BYTES <= DH_MAX_BYTES, "any public value that a request carries has room");

size_t dh_on_size(const struct key *key)
{
    return offsetof(struct dh_key, exponent) + BYTES_FOR(key->material.dh.bits);
}

enum status dh_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    return key->is_private ? dh_load(&key->material.dh, key->domain, parts->dh.exponent)
                           : dh_load_public(&key->material.dh, key->domain, parts->dh.value);
}

enum status dh_on_identity(const struct key *key, struct writer *reply)
{
    const struct dh_key *dh = &key->material.dh;
    if (key->is_private) {
        return dh_export_public(dh, write_space(reply, dh_size(dh)));
    }
    write_string(reply, (struct bytes){dh->public_value, BYTES_FOR(dh->bits)});
    return STATUS_OK;
}

enum status dh_on_derive(struct key *key, const struct call *call, struct writer *reply)
{
    return dh_derive(&key->material.dh, *call->input, write_space(reply, dh_size(&key->material.dh)));
}

void dh_on_save(const struct key *key, struct writer *secret)
{
    const struct dh_key *dh = &key->material.dh;
    natural_to_bytes(write_space(secret, BYTES_FOR(dh->bits)), BYTES_FOR(dh->bits), dh->exponent);
}

enum status dh_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    return key->is_private ? dh_load(&key->material.dh, key->domain, read_string(secret, DH_MAX_BYTES))
                           : dh_load_public(&key->material.dh, key->domain, parts->dh.value);
}
