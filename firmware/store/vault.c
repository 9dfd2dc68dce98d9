#include "store/vault.h"

#include "keys/operations.h"
#include "keys/table.h"
#include "store/envelope.h"

static struct kept_key {
    struct aead_key key;
    bool is_here;
} master, log_key;

static bool is_compatible(const struct kept_key *kept, const struct aead_key *key)
{
    return !kept->is_here || bytes_equal(&kept->key, key, sizeof *key);
}

bool vault_open(enum role role, const struct aead_key *secret)
{
    struct aead_key for_log = *secret;
    if (role != ROLE_AUDITOR) {
        envelope_derive(secret, BYTES_OF_TEXT("audit log"), &for_log);
    }
    if (!is_compatible(&log_key, &for_log)) {
        return false;
    }
    log_key = (struct kept_key){for_log, true};
    if (role != ROLE_AUDITOR) {
        master = (struct kept_key){*secret, true};
    }
    return true;
}

const struct aead_key *vault_secret(enum role role)
{
    const struct kept_key *kept = role == ROLE_AUDITOR ? &log_key : &master;
    return kept->is_here ? &kept->key : NULL;
}

void vault_close_master(void)
{
    if (master.is_here) {
        bytes_erase(&master, sizeof master);
        keys_forget_cached();
        operations_end_of_stored_keys();
        keys_scrub();
    }
}

void vault_close(void)
{
    vault_close_master();
    bytes_erase(&log_key, sizeof log_key);
}
