#include "entries.h"

#include "random/random.h"

#include <string.h>

size_t secret_on_size(const struct key *key)
{
    return offsetof(struct secret_key, bytes) + secret_size(key->domain);
}

static bool is_vetted(struct key *key, bool is_new)
{
    return secret_size(key->domain) <= SECRET_MAX_BYTES && algorithm_find(key->kind)->vet(key, is_new);
}

static enum status set_secret(struct key *key, struct bytes secret)
{
    key->domain |= secret_size(key->domain) == 0 ? (uint32_t)secret.size : 0;
    if (secret_size(key->domain) != secret.size || !is_vetted(key, false)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    memcpy(key->material.secret.bytes, secret.data, secret.size);
    return STATUS_OK;
}

/* The identity is drawn when the key is kept, so a key that serves one operation needs no entropy. */
enum status secret_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    return set_secret(key, parts->all[0]);
}

enum status secret_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    if (secret != NULL || !is_vetted(key, false)) {
        return secret != NULL ? STATUS_WRONG_KEY_KIND : STATUS_UNSUPPORTED_SIZE;
    }
    const enum status status = random_fill(key->material.secret.bytes, secret_size(key->domain));
    return status != STATUS_OK || is_vetted(key, true) ? status : STATUS_FAULT;
}

enum status secret_on_identity(const struct key *key, struct writer *reply)
{
    write_string(reply, (struct bytes){key->material.secret.identity, SECRET_IDENTITY_BYTES});
    return STATUS_OK;
}

void secret_on_save(const struct key *key, struct writer *secret)
{
    write_string(secret, key_secret(key));
}

/* There are no public parts, so the identity is still to be read. */
enum status secret_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    (void)parts;
    const struct bytes identity = read_string(secret, SECRET_IDENTITY_BYTES);
    memcpy(key->material.secret.identity, identity.data, identity.size);
    if (!key->is_private) {
        return is_vetted(key, false) ? STATUS_OK : STATUS_UNSUPPORTED_SIZE;
    }
    return set_secret(key, read_string(secret, SECRET_MAX_BYTES));
}
