#include "store/charter.h"

#include "store/twins.h"

_Static_assert(sizeof(struct charter) <= TWIN_BYTES, "the charter is twinned");

struct charter charter;
static bool is_there;

/* A store of format 1 keeps its facts with each user. One that has lost both copies of its charter has lost its quorum
 * too, and keeps two-person control if it can. */
static void gather_from_users(void)
{
    bool has_old = false;
    charter = (struct charter){0};
    for (unsigned slot = WIRE_USERS; slot-- != 0;) {
        struct user user;
        if (users_have(slot) && users_read(slot, &user) == STATUS_OK) {
            charter.serial = user.identity.id;
            charter.facts = user.is_old ? user.old.facts : charter.facts;
            has_old |= user.is_old;
        }
    }
    charter.quorum = !has_old && users_count_admins(NO_USER) > 1 ? 2 : 1;
}

void charter_mount(void)
{
    size_t size = 0;
    is_there = twins_read(RECORD_CHARTER, &charter, sizeof charter, &size) == STATUS_OK && size == sizeof charter &&
               charter.facts.label_size <= WIRE_LABEL_BYTES;
    if (!is_there) {
        gather_from_users();
    }
}

bool charter_is_there(void)
{
    return is_there;
}

static struct aead_key tag_of(const struct charter *it)
{
    struct aead_key tag;
    envelope_derive(vault_log_key(), (struct bytes){(const uint8_t *)it, offsetof(struct charter, tag)}, &tag);
    return tag;
}

bool charter_is_authentic(void)
{
    const struct aead_key tag = tag_of(&charter);
    return !is_there || bytes_equal(&tag, &charter.tag, sizeof tag);
}

bool charter_is_settled(void)
{
    return is_there && charter.renewal == RENEWAL_DONE;
}

static struct bytes associated_data(const struct charter *it)
{
    return (struct bytes){(const uint8_t *)it, offsetof(struct charter, secrets)};
}

bool charter_open(struct admin_keys *keys)
{
    struct charter copy = charter;
    if (!envelope_open(&keys->scalar, associated_data(&copy), (uint32_t *)&copy.secrets, sizeof copy.secrets)) {
        return false;
    }
    keys->previous_scalar = copy.secrets.previous_scalar;
    keys->root = copy.secrets.root;
    return true;
}

enum status charter_write(struct charter changed, const struct admin_keys *keys)
{
    changed.secrets.previous_scalar = keys->previous_scalar;
    changed.secrets.root = keys->root;
    enum status status =
        envelope_seal(&keys->scalar, associated_data(&changed), (uint32_t *)&changed.secrets, sizeof changed.secrets);
    if (status == STATUS_OK) {
        changed.tag = tag_of(&changed);
        status = twins_write(RECORD_CHARTER, 0, &changed, sizeof changed);
    }
    if (status == STATUS_OK) {
        charter = changed;
        is_there = true;
        vault_open_admin(keys);
    }
    return status;
}

enum status charter_create(const struct admin_keys *keys)
{
    struct charter made = {.facts = charter.facts, .serial = charter.serial, .quorum = charter.quorum};
    vault_open_admin(keys);
    enum status status = pin_make_point(&keys->scalar, &made.admins_point);
    status = status != STATUS_OK ? status : signer_make_point(&keys->root, made.identity_point);
    status = status != STATUS_OK ? status : signer_make_point(vault_signing_seed(), made.log_point);
    if (status == STATUS_OK) {
        const struct log_key_text text = signer_log_key_text(made.log_point);
        status =
            signer_sign(&keys->root, (struct bytes){(const uint8_t *)&text, sizeof text}, made.log_point_signature);
    }
    return status != STATUS_OK ? status : charter_write(made, keys);
}
