#include "store/renewal.h"

#include "random/random.h"
#include "store/attempts.h"
#include "store/charter.h"
#include "store/logins.h"
#include "store/rekeying.h"

typedef enum status visit(unsigned slot, struct opened_user *it, const struct aead_key *scalar);

/* A user whose record does not open can only be restored, and then gets the scalar of that time. */
static enum status visit_users(visit *step, const struct aead_key *scalar)
{
    enum status status = STATUS_OK;
    for (unsigned slot = 0; slot != WIRE_USERS && status == STATUS_OK; slot++) {
        struct opened_user it;
        status = users_have(slot) ? owners_open(slot, &it) : STATUS_RECORD_DAMAGED;
        if (status == STATUS_OK) {
            status = step(slot, &it, scalar);
        } else if (status == STATUS_RECORD_DAMAGED || status == STATUS_NOT_MIGRATED) {
            status = STATUS_OK;
        }
    }
    return status;
}

static enum status catch_up(unsigned slot, struct opened_user *it, const struct aead_key *scalar)
{
    enum status status = rekeying_finish(slot, it);
    if (status != STATUS_OK || bytes_equal(&it->user.admins_point, &charter.admins_point, sizeof *scalar)) {
        return status;
    }
    struct aead_key new_key;
    owners_grant(it);
    attempts_carry_over(slot, &it->user);
    status = owners_new_key(it, scalar, &new_key);
    return status != STATUS_OK ? status : rekeying_start(slot, it, &new_key);
}

static enum status offer(unsigned slot, struct opened_user *it, const struct aead_key *scalar)
{
    if (it->user.identity.role != ROLE_ADMIN) {
        return STATUS_OK;
    }
    struct aead_key next_key;
    const enum status status = owners_new_key(it, scalar, &next_key);
    const struct aead_key pad = owners_offer_pad(&next_key);
    it->user.offer = envelope_pad(*scalar, &pad);
    attempts_carry_over(slot, &it->user);
    return status != STATUS_OK ? status : users_write(slot, &it->user);
}

static enum status replace_scalar(void)
{
    struct admin_keys next = {.previous_scalar = vault_admin()->scalar, .root = vault_admin()->root};
    struct charter changed = charter;
    changed.renewal = RENEWAL_SPREADING;
    enum status status = random_fill(&next.scalar, sizeof next.scalar);
    status = status != STATUS_OK ? status : pin_make_point(&next.scalar, &changed.admins_point);
    status = status != STATUS_OK ? status : visit_users(offer, &next.scalar);
    return status != STATUS_OK ? status : charter_write(changed, &next);
}

/* A previous scalar stays until nobody needs it. */
static enum status enter(enum renewal stage)
{
    struct admin_keys keys = *vault_admin();
    struct charter changed = charter;
    changed.renewal = stage;
    if (stage == RENEWAL_DONE) {
        keys.previous_scalar = (struct aead_key){{0}};
    }
    return charter_write(changed, &keys);
}

enum status renewal_make_due(void)
{
    return enter(RENEWAL_DUE);
}

static enum status spread(void)
{
    return envelope_is_key(&vault_admin()->previous_scalar) ? visit_users(catch_up, &vault_admin()->scalar) : STATUS_OK;
}

enum status renewal_finish(void)
{
    if (charter.renewal == RENEWAL_DONE) {
        return STATUS_OK;
    }
    rekeying_survey();
    enum status status = spread();
    if (status == STATUS_OK && charter.renewal == RENEWAL_DUE) {
        status = replace_scalar();
        status = status != STATUS_OK ? status : spread();
    }
    status = status != STATUS_OK ? status : enter(RENEWAL_DONE);
    if (status != STATUS_OK) {
        logins_end_all(); /* The vault may no longer be what the flash has. */
    }
    return status;
}
