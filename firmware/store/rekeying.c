#include "store/rekeying.h"

#include "store/attempts.h"
#include "store/logins.h"
#include "store/stored_keys.h"
#include "store/vault.h"

/* The slot of each stored key's owner. */
static uint8_t holders[WIRE_STORED_KEYS];

void rekeying_survey(void)
{
    for (unsigned key = stored_next(0); key != WIRE_STORED_KEYS; key = stored_next(key + 1)) {
        struct key_entry entry;
        (void)stored_read_entry(key, &entry);
        holders[key] = (uint8_t)users_with_id(entry.owner);
    }
}

static unsigned next_key_of(unsigned slot, unsigned key)
{
    key = stored_next(key);
    while (key != WIRE_STORED_KEYS && holders[key] != slot) {
        key = stored_next(key + 1);
    }
    return key;
}

static enum status reseal_all(unsigned slot, const struct aead_key *from, const struct aead_key *to)
{
    enum status status = STATUS_OK;
    for (unsigned key = 0; status == STATUS_OK && (key = next_key_of(slot, key)) != WIRE_STORED_KEYS; key++) {
        status = stored_reseal(key, from, to);
    }
    return status;
}

/* A login would lack the key that some stored keys are still under. The next one finishes the work. */
static enum status end_logins_unless_ok(const struct opened_user *it, enum status status)
{
    if (status != STATUS_OK) {
        logins_end_of_user(it->user.identity.id, NULL);
    }
    return status;
}

enum status rekeying_finish(unsigned slot, struct opened_user *it)
{
    if (!envelope_is_key(&it->secrets.previous_key)) {
        return STATUS_OK;
    }
    enum status status = reseal_all(slot, &it->secrets.previous_key, &it->key);
    if (status == STATUS_OK) {
        it->secrets.previous_key = (struct aead_key){{0}};
        attempts_carry_over(slot, &it->user);
        status = owners_write(slot, it);
    }
    return end_logins_unless_ok(it, status);
}

enum status rekeying_start(unsigned slot, struct opened_user *it, const struct aead_key *new_key)
{
    it->secrets.previous_key = next_key_of(slot, 0) != WIRE_STORED_KEYS ? it->key : (struct aead_key){{0}};
    it->key = *new_key;
    logins_set_owner_key(it->user.identity.id, new_key);
    const enum status status = owners_write(slot, it);
    return status != STATUS_OK ? end_logins_unless_ok(it, status) : rekeying_finish(slot, it);
}

enum status rekeying_set_aside(unsigned slot, const struct aead_key *master_key)
{
    enum status status = STATUS_OK;
    for (unsigned key = 0; status == STATUS_OK && (key = next_key_of(slot, key)) != WIRE_STORED_KEYS; key++) {
        struct key_entry entry;
        (void)stored_read_entry(key, &entry);
        const struct aead_key orphans_key = owners_orphans_key(entry.owner);
        status = stored_reseal(key, master_key, &orphans_key);
    }
    return status;
}

/* Before the first write the user is not there, so the survey cannot find their keys. */
enum status rekeying_enrol(unsigned slot, const struct identity *identity, const struct pin *pin,
                           const struct aead_key *pad)
{
    if (slot == NO_USER) {
        return STATUS_STORE_FULL;
    }
    struct opened_user it = {.user = {.identity = *identity, .pin = *pin}};
    owners_grant(&it);
    it.user.padded_voucher = envelope_pad(it.voucher, pad);
    if (stored_any_owned_by(identity->id)) {
        it.secrets.previous_key = owners_orphans_key(identity->id);
    }
    enum status status = owners_new_key(&it, &vault_admin()->scalar, &it.key);
    status = status != STATUS_OK ? status : owners_write(slot, &it);
    if (status != STATUS_OK || !envelope_is_key(&it.secrets.previous_key)) {
        return status;
    }
    rekeying_survey();
    return rekeying_finish(slot, &it);
}

enum status rekeying_change_pin(unsigned slot, const struct credential *credential)
{
    struct opened_user it;
    struct pin_secrets own;
    struct aead_key new_key;
    rekeying_survey();
    enum status status = owners_open(slot, &it);
    status = status != STATUS_OK ? status : rekeying_finish(slot, &it);
    status = status != STATUS_OK ? status : pin_enrol(credential, &it.user.pin, &own);
    status = status != STATUS_OK ? status : pin_agree(&own.scalar, &it.user.admins_point, &it.voucher, true, &new_key);
    if (status != STATUS_OK) {
        return status;
    }
    it.user.padded_voucher = envelope_pad(it.voucher, &own.pad);
    it.user.earlier_failures = 0;
    return rekeying_start(slot, &it, &new_key);
}
