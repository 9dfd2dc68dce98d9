#include "store/migration.h"

#include <string.h>

#include "random/random.h"
#include "store/attempts.h"
#include "store/batches.h"
#include "store/blocks.h"
#include "store/charter.h"
#include "store/damage.h"
#include "store/rekeying.h"
#include "store/settings.h"
#include "store/stored_keys.h"

static bool unwrap(const struct user *user, struct wrapped_key wrapped, const struct aead_key *key,
                   struct aead_key *opened)
{
    const struct bytes associated = {(const uint8_t *)user, offsetof(struct user, old.secret)};
    const bool is_right = envelope_open(key, associated, (uint32_t *)&wrapped, sizeof wrapped.key);
    *opened = wrapped.key;
    return is_right;
}

static enum status convert(unsigned slot)
{
    const struct aead_key *master_key = &vault_admin()->scalar;
    struct user user;
    const bool is_sound = users_read(slot, &user) == STATUS_OK;
    if (is_sound && !user.is_old) {
        return STATUS_OK;
    }
    struct credential credential = {.handshake_key = user.old.handshake_key};
    memcpy(credential.stretching, user.old.stretching, sizeof credential.stretching);
    const struct aead_key *secret = user.identity.role == ROLE_AUDITOR ? vault_log_key() : master_key;
    if (!is_sound || !unwrap(&user, user.old.unwrapping_key, secret, &credential.unwrapping_key)) {
        return rekeying_set_aside(slot, master_key);
    }
    attempts_carry_over(slot, &user);
    struct opened_user it = {.user = {.identity = user.identity, .earlier_failures = user.old.earlier_failures}};
    struct pin_secrets own;
    struct aead_key new_key;
    owners_grant(&it);
    enum status status = pin_enrol(&credential, &it.user.pin, &own);
    status = status != STATUS_OK ? status : owners_new_key(&it, master_key, &new_key);
    it.user.padded_voucher = envelope_pad(it.voucher, &own.pad);
    it.key = *master_key;
    return status != STATUS_OK ? status : rekeying_start(slot, &it, &new_key);
}

/* Sound users and keys get theirs when they are written anew. A damaged one gets it so that nobody tries each of its
 * bits again. */
static void add_crcs(void)
{
    for (unsigned id = 0; id != RECORD_CHARTER; id++) {
        const bool is_rewritten = id >= RECORD_USERS && id < RECORD_ATTACHMENTS;
        if (records_have(id) && (id >= RECORD_ATTACHMENTS || !damage_check(id) || !is_rewritten)) {
            records_add_crc(id);
        }
    }
}

static bool has_old_users(void)
{
    for (unsigned slot = 0; slot != WIRE_USERS && users_may_be_old(); slot++) {
        struct user user;
        if (users_have(slot) && users_read(slot, &user) == STATUS_OK && user.is_old) {
            return true;
        }
    }
    return false;
}

/* Whatever has no sound owner comes first, since only a user of format 1 shows that there is work left. */
static enum status convert_all(unsigned last)
{
    batches_record(&(struct deed){NULL, EVENT_MIGRATE, BYTES_OF_TEXT("")}, RESULT_OK);
    enum status status = settings_establish();
    add_crcs();
    rekeying_survey();
    for (unsigned slot = 0; slot <= NO_USER && status == STATUS_OK; slot++) {
        struct user user;
        status = users_read(slot, &user) != STATUS_OK ? convert(slot) : STATUS_OK;
    }
    for (unsigned slot = 0; slot != WIRE_USERS && status == STATUS_OK; slot++) {
        status = slot != last && users_have(slot) ? convert(slot) : STATUS_OK;
    }
    return status != STATUS_OK || last == NO_USER ? status : convert(last);
}

enum status migration_finish(void)
{
    return has_old_users() ? convert_all(NO_USER) : STATUS_OK;
}

static enum status open_charter(struct admin_keys *keys)
{
    if (ring.format != BLOCKS_FORMAT) {
        records_renew_block();
    }
    if (!charter_is_there()) {
        const enum status status = random_fill(&keys->root, sizeof keys->root);
        return status != STATUS_OK ? status : charter_create(keys);
    }
    if (!charter_open(keys)) {
        return STATUS_RECORD_DAMAGED;
    }
    vault_open_admin(keys);
    return STATUS_OK;
}

enum status migration_log_in(unsigned slot, const struct user *user, const struct aead_key *unwrapping_key)
{
    const uint32_t role = user->identity.role;
    struct admin_keys keys = {0};
    if (!unwrap(user, user->old.secret, unwrapping_key, &keys.scalar)) {
        return STATUS_RECORD_DAMAGED;
    }
    struct aead_key log_key = keys.scalar;
    if (role != ROLE_AUDITOR) {
        envelope_derive(&keys.scalar, BYTES_OF_TEXT("audit log"), &log_key);
    }
    if (!vault_open_log(&log_key) || !charter_is_authentic()) {
        return STATUS_RECORD_DAMAGED;
    }
    if (!charter_is_there()) {
        charter.facts = user->old.facts;
    }
    if (role == ROLE_AUDITOR) {
        return STATUS_OK;
    }
    const enum status status = open_charter(&keys);
    return status != STATUS_OK ? status : convert_all(role == ROLE_ADMIN ? NO_USER : slot);
}
