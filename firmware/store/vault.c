#include "store/vault.h"

#include "random/random.h"
#include "store/envelope.h"

static struct {
    struct aead_key log_key, ticket_key, signing_seed;
    struct admin_keys admin;
} vault;

static const struct aead_key *if_here(const struct aead_key *key)
{
    return envelope_is_key(key) ? key : NULL;
}

bool vault_open_log(const struct aead_key *log_key)
{
    if (vault_log_key() == NULL) {
        vault.log_key = *log_key;
    }
    return vault_log_key() != NULL && bytes_equal(&vault.log_key, log_key, sizeof *log_key);
}

void vault_open_signing(const struct aead_key *seed)
{
    vault.signing_seed = *seed;
}

void vault_open_admin(const struct admin_keys *keys)
{
    vault.admin = *keys;
    envelope_derive(&keys->root, BYTES_OF_TEXT("log signing"), &vault.signing_seed);
}

const struct aead_key *vault_log_key(void)
{
    return if_here(&vault.log_key);
}

const struct aead_key *vault_signing_seed(void)
{
    return if_here(&vault.signing_seed);
}

const struct admin_keys *vault_admin(void)
{
    return envelope_is_key(&vault.admin.scalar) ? &vault.admin : NULL;
}

enum status vault_make_ticket(struct bytes holder, struct aead_key *ticket)
{
    if (vault_log_key() == NULL) {
        return STATUS_LOGIN_ENDED;
    }
    const enum status status =
        envelope_is_key(&vault.ticket_key) ? STATUS_OK : random_fill(&vault.ticket_key, sizeof vault.ticket_key);
    envelope_derive(&vault.ticket_key, holder, ticket);
    return status;
}

void vault_keep(bool has_admin, bool has_auditor, bool has_operator)
{
    if (has_admin) {
        return;
    }
    bytes_erase(&vault.admin, sizeof vault.admin);
    if (!has_auditor) {
        bytes_erase(&vault.signing_seed, sizeof vault.signing_seed);
    }
    if (!has_auditor && !has_operator) {
        bytes_erase(&vault, sizeof vault);
    }
}
