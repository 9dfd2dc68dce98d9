#include "entries.h"

#include <string.h>

_Static_assert(WIRE_INTEGER_BYTES <= DH_MAX_BYTES, "any public value that a request carries has room");

size_t dh_on_size(const struct key *key)
{
    const struct dh_key *dh = &key->material.dh;
    if (SHARES_ARE_BUILT && (dh->is_shared || dh->has_own_value)) {
        return offsetof(struct dh_key, own_value) + dh_size(dh);
    }
    return offsetof(struct dh_key, exponent) + BYTES_FOR(dh->bits);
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
    struct dh_key *dh = &key->material.dh;
    const struct bytes value = parts->dh.value;
    if (!key->is_private) {
        return dh_load_public(dh, key->domain, value);
    }
    const enum status status = dh_load(dh, key->domain, read_string(secret, DH_MAX_BYTES));
    if (status == STATUS_OK && value.size == dh_size(dh)) {
        memcpy(dh->own_value, value.data, value.size);
        dh->has_own_value = true;
    }
    return status;
}

enum status dh_on_share(struct key *key)
{
    return dh_share(&key->material.dh);
}
