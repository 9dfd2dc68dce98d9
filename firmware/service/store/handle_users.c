/* Requests that manage users. */
#include "commands.h"

#include "service/store/pages.h"
#include "store/attempts.h"
#include "store/logins.h"
#include "store/stored_keys.h"
#include "store/vault.h"

static const struct credential *credential_in(struct bytes field)
{
    return field.size == sizeof(struct credential) ? (const struct credential *)field.data : NULL;
}

enum status handle_add_user(struct request *request, const struct add_user_fields *fields)
{
    (void)request;
    const struct credential *credential = credential_in(fields->credential);
    if (credential == NULL || fields->role < ROLE_OPERATOR || fields->role > ROLE_ADMIN) {
        return STATUS_MALFORMED;
    }
    if (!record_may_have_name(fields->name)) {
        return STATUS_BAD_NAME;
    }
    unsigned slot = NO_USER;
    struct user other;
    if (users_find(fields->name, &slot, &other) != STATUS_UNKNOWN_USER) {
        return STATUS_USER_TAKEN;
    }
    struct identity identity = {0, fields->role, name_from(fields->name), credential->pin};
    const enum status status = users_new_id(&identity.id);
    return status != STATUS_OK ? status : users_enrol(users_free_slot(), &identity, &credential->unwrapping_key);
}

enum status handle_change_pin(struct request *request, const struct change_pin_fields *fields)
{
    const struct credential *credential = credential_in(fields->credential);
    unsigned slot = NO_USER;
    struct user user;
    const enum status status = credential != NULL ? users_find(fields->name, &slot, &user) : STATUS_MALFORMED;
    if (status != STATUS_OK) {
        return status;
    }
    /* Or a role that was changed in the flash would now be sealed in. */
    const struct aead_key *secret = vault_secret((enum role)user.identity.role);
    struct aead_key old_key;
    if ((request->login->role != ROLE_ADMIN && request->login->role != user.identity.role) ||
        users_unwrap(&user, user.unwrapping_key, secret, &old_key) != STATUS_OK) {
        return STATUS_RECORD_DAMAGED;
    }
    logins_end_of_user(user.identity.id, request->login);
    user.identity.pin = credential->pin;
    return users_enrol(slot, &user.identity, &credential->unwrapping_key);
}

enum status handle_unlock_user(struct request *request, const struct unlock_user_fields *fields)
{
    (void)request;
    unsigned slot = NO_USER;
    struct user user;
    const enum status status = users_find(fields->name, &slot, &user);
    return status != STATUS_OK ? status : attempts_forget(slot, &user);
}

static bool has_admin_besides(unsigned excluded)
{
    for (unsigned slot = 0; slot != WIRE_USERS; slot++) {
        struct user user;
        if (slot != excluded && records_have(RECORD_USERS + slot) && users_read(slot, &user) == STATUS_OK &&
            user.identity.role == ROLE_ADMIN) {
            return true;
        }
    }
    return false;
}

enum status handle_delete_user(struct request *request, const struct delete_user_fields *fields)
{
    (void)request;
    unsigned slot = NO_USER;
    struct user user;
    if (users_find(fields->name, &slot, &user) == STATUS_UNKNOWN_USER) {
        return STATUS_UNKNOWN_USER;
    }
    if (!has_admin_besides(slot)) {
        return STATUS_LAST_ADMIN;
    }
    if (stored_any_owned_by(users_id(slot))) {
        return STATUS_OWNS_KEYS;
    }
    logins_end_of_user(users_id(slot), NULL);
    return users_delete(slot);
}

enum status handle_list_users(struct request *request, const struct list_users_fields *fields)
{
    struct writer *reply = &request->reply;
    uint32_t *page = write_open(reply);
    uint32_t slot = fields->cursor;
    for (; slot < WIRE_USERS && page_has_room(reply, page); slot++) {
        if (records_have(RECORD_USERS + slot)) {
            struct user user = {0};
            const bool is_sound = users_read(slot, &user) == STATUS_OK;
            write_string(reply, name_text(&user.identity.name));
            write_number(reply, user.identity.role);
            write_number(reply, is_sound && attempts_have_locked(slot, &user));
            write_number(reply, !is_sound);
        }
    }
    page_end(reply, page, slot < WIRE_USERS ? slot : 0);
    return STATUS_OK;
}
