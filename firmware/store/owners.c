#include "store/owners.h"

#include "store/charter.h"
#include "store/logins.h"

static struct bytes associated_data(const struct user *user)
{
    return (struct bytes){(const uint8_t *)user, offsetof(struct user, secrets)};
}

static enum status unseal(struct opened_user *it)
{
    struct user copy = it->user;
    if (!envelope_open(&it->key, associated_data(&copy), (uint32_t *)&copy.secrets, sizeof copy.secrets)) {
        return STATUS_RECORD_DAMAGED;
    }
    it->secrets = copy.secrets;
    return STATUS_OK;
}

static bool is_behind(const struct user *user)
{
    return charter_is_there() && !bytes_equal(&user->admins_point, &charter.admins_point, sizeof charter.admins_point);
}

struct aead_key owners_offer_pad(const struct aead_key *next_key)
{
    struct aead_key pad;
    envelope_derive(next_key, BYTES_OF_TEXT("offer"), &pad);
    return pad;
}

enum status owners_open_with_pin(struct opened_user *it, const struct aead_key *unwrapping_key)
{
    const struct pin_secrets own = pin_secrets_of(unwrapping_key);
    it->voucher = envelope_pad(it->user.padded_voucher, &own.pad);
    enum status status = pin_agree(&own.scalar, &it->user.admins_point, &it->voucher, false, &it->key);
    status = status != STATUS_OK ? status : unseal(it);
    if (status == STATUS_OK && it->user.identity.role == ROLE_ADMIN && is_behind(&it->user)) {
        struct aead_key next_key;
        status = pin_agree(&own.scalar, &charter.admins_point, &it->voucher, false, &next_key);
        const struct aead_key pad = owners_offer_pad(&next_key);
        it->secrets.role_key = envelope_pad(it->user.offer, &pad);
    }
    return status;
}

static void find_voucher(struct opened_user *it)
{
    const struct bytes identity = {(const uint8_t *)&it->user.identity, sizeof it->user.identity};
    envelope_derive(&vault_admin()->root, identity, &it->voucher);
}

static enum status open_as_admin(struct opened_user *it)
{
    const struct aead_key *scalar = is_behind(&it->user) ? &vault_admin()->previous_scalar : &vault_admin()->scalar;
    find_voucher(it);
    const enum status status = pin_agree(scalar, &it->user.pin.point, &it->voucher, false, &it->key);
    return status != STATUS_OK ? status : unseal(it);
}

static enum status open_as_self(struct opened_user *it)
{
    const struct aead_key *key = logins_owner_key(it->user.identity.id);
    if (key == NULL) {
        return STATUS_LOGIN_NEEDED;
    }
    it->key = *key;
    const enum status status = unseal(it);
    it->voucher = it->secrets.root;
    return status;
}

enum status owners_open(unsigned slot, struct opened_user *it)
{
    const enum status status = users_read(slot, &it->user);
    if (status != STATUS_OK || it->user.is_old) {
        return status != STATUS_OK ? status : STATUS_NOT_MIGRATED;
    }
    return vault_admin() != NULL ? open_as_admin(it) : open_as_self(it);
}

void owners_grant(struct opened_user *it)
{
    const uint32_t role = it->user.identity.role;
    find_voucher(it);
    it->user.admins_point = charter.admins_point;
    it->user.offer = (struct aead_key){{0}};
    it->secrets = (struct user_secrets){.log_key = *vault_log_key(), .root = it->voucher};
    if (role == ROLE_ADMIN) {
        it->secrets.role_key = vault_admin()->scalar;
        it->secrets.root = vault_admin()->root;
    } else if (role == ROLE_AUDITOR) {
        it->secrets.role_key = *vault_signing_seed();
    }
}

enum status owners_new_key(const struct opened_user *it, const struct aead_key *scalar, struct aead_key *key)
{
    return pin_agree(scalar, &it->user.pin.point, &it->voucher, true, key);
}

enum status owners_write(unsigned slot, const struct opened_user *it)
{
    struct user user = it->user;
    user.secrets = it->secrets;
    const enum status status =
        envelope_seal(&it->key, associated_data(&user), (uint32_t *)&user.secrets, sizeof user.secrets);
    return status != STATUS_OK ? status : users_write(slot, &user);
}

struct aead_key owners_orphans_key(uint32_t owner)
{
    struct aead_key key;
    envelope_derive(&vault_admin()->root, (struct bytes){(const uint8_t *)&owner, sizeof owner}, &key);
    return key;
}

/* A login has finished sealing its user's keys anew. */
enum status owners_keys(uint32_t owner, struct owner_keys *keys)
{
    const struct aead_key *own = logins_owner_key(owner);
    if (own != NULL || vault_admin() == NULL) {
        *keys = (struct owner_keys){own != NULL ? *own : (struct aead_key){{0}}, {{0}}};
        return own != NULL ? STATUS_OK : STATUS_LOGIN_NEEDED;
    }
    struct opened_user it;
    const enum status status = owners_open(users_with_id(owner), &it);
    if (status == STATUS_UNKNOWN_USER || status == STATUS_RECORD_DAMAGED || status == STATUS_NOT_MIGRATED) {
        *keys = (struct owner_keys){owners_orphans_key(owner), {{0}}};
        return STATUS_OK;
    }
    *keys = (struct owner_keys){it.key, it.secrets.previous_key};
    return status;
}
