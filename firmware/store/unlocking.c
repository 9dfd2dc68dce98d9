#include "store/unlocking.h"

#include "store/charter.h"
#include "store/damage.h"
#include "store/migration.h"
#include "store/rekeying.h"
#include "store/renewal.h"

/* An admin's record has all that a lost charter needs to be made again, with the same identity. */
static enum status open_charter(const struct user_secrets *secrets)
{
    struct admin_keys keys = {.scalar = secrets->role_key, .root = secrets->root};
    if (!charter_is_there()) {
        const enum status status = charter_create(&keys);
        if (status == STATUS_OK) {
            damage_note_repair(PART_STORE, BYTES_OF_TEXT(""));
        }
        return status;
    }
    if (!charter_open(&keys)) {
        return STATUS_RECORD_DAMAGED;
    }
    vault_open_admin(&keys);
    return STATUS_OK;
}

static enum status open_as_admin(unsigned slot, struct opened_user *it)
{
    enum status status = open_charter(&it->secrets);
    status = status != STATUS_OK ? status : migration_finish();
    if (status != STATUS_OK || charter_is_settled()) {
        return status;
    }
    status = renewal_finish();
    return status != STATUS_OK ? status : owners_open(slot, it);
}

static enum status open_record(unsigned slot, struct opened_user *it, const struct aead_key *unwrapping_key)
{
    enum status status = owners_open_with_pin(it, unwrapping_key);
    if (status != STATUS_OK || !vault_open_log(&it->secrets.log_key) || !charter_is_authentic()) {
        return status != STATUS_OK ? status : STATUS_RECORD_DAMAGED;
    }
    if (it->user.identity.role == ROLE_ADMIN) {
        status = open_as_admin(slot, it);
    } else if (it->user.identity.role == ROLE_AUDITOR) {
        vault_open_signing(&it->secrets.role_key);
    }
    if (status != STATUS_OK || !envelope_is_key(&it->secrets.previous_key)) {
        return status;
    }
    rekeying_survey();
    return rekeying_finish(slot, it);
}

enum status unlocking_open(unsigned slot, const struct aead_key *unwrapping_key, struct aead_key *owner_key)
{
    struct opened_user it = {0};
    enum status status = users_read(slot, &it.user);
    if (status == STATUS_OK && it.user.is_old) {
        status = migration_log_in(slot, &it.user, unwrapping_key);
        status = status != STATUS_OK ? status : users_read(slot, &it.user);
    }
    if (status == STATUS_OK && !(it.user.is_old && it.user.identity.role == ROLE_AUDITOR)) {
        status = it.user.is_old ? STATUS_RECORD_DAMAGED : open_record(slot, &it, unwrapping_key);
    }
    *owner_key = it.key;
    return status;
}
