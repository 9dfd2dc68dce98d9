#include "entries.h"

_Static_assert(WIRE_INTEGER_BYTES <= DH_MAX_BYTES, "any public value that a request carries has room");

size_t dh_on_size(const struct key *key)
{
    return offsetof(struct dh_key, exponent) + BYTES_FOR(key->material.dh.bits);
}

enum status dh_on_load(struct key *key, const struct load_key_fields *fields)
{
    return key->is_private ? dh_load(&key->material.dh, key->domain, fields->secret)
                           : dh_load_public(&key->material.dh, key->domain, fields->public_value);
}

enum status dh_on_public_key(const struct key *key, struct writer *reply)
{
    const struct dh_key *dh = &key->material.dh;
    enum status status = STATUS_OK;
    if (key->is_private) {
        status = dh_export_public(dh, write_space(reply, dh_size(dh)));
    } else {
        write_string(reply, (struct bytes){dh->public_value, BYTES_FOR(dh->bits)});
    }
    write_space(reply, 0);
    return status;
}

enum status dh_on_derive(struct key *key, struct bytes peer, struct writer *reply)
{
    return dh_derive(&key->material.dh, peer, write_space(reply, dh_size(&key->material.dh)));
}

void dh_on_save(const struct key *key, struct writer *secret)
{
    const struct dh_key *dh = &key->material.dh;
    natural_to_bytes(write_space(secret, BYTES_FOR(dh->bits)), BYTES_FOR(dh->bits), dh->exponent);
}

enum status dh_on_restore(struct key *key, const struct public_fields *fields, struct reader *secret)
{
    return key->is_private ? dh_load(&key->material.dh, key->domain, read_string(secret, DH_MAX_BYTES))
                           : dh_load_public(&key->material.dh, key->domain, fields->value);
}
