/* Requests that manage users. */
#include "commands.h"

#include "service/store/pages.h"
#include "store/approvals.h"
#include "store/attempts.h"
#include "store/charter.h"
#include "store/logins.h"
#include "store/rekeying.h"
#include "store/renewal.h"
#include "store/store.h"
#include "store/stored_keys.h"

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
    struct identity identity = {0, fields->role, name_from(fields->name)};
    struct pin pin;
    struct pin_secrets own;
    enum status status = users_new_id(&identity.id);
    status = status != STATUS_OK ? status : pin_enrol(credential, &pin, &own);
    return status != STATUS_OK ? status : rekeying_enrol(users_free_slot(), &identity, &pin, &own.pad);
}

enum status handle_change_pin(struct request *request, const struct change_pin_fields *fields)
{
    const struct credential *credential = credential_in(fields->credential);
    unsigned slot = NO_USER;
    struct user user;
    enum status status = credential != NULL ? users_find(fields->name, &slot, &user) : STATUS_MALFORMED;
    if (status != STATUS_OK || user.is_old) {
        return status != STATUS_OK ? status : STATUS_NOT_MIGRATED;
    }
    const bool renews = user.identity.role == ROLE_ADMIN && request->login->role == ROLE_ADMIN;
    logins_end_of_user(user.identity.id, request->login);
    approvals_forget_user(slot);
    status = renews ? renewal_make_due() : STATUS_OK;
    status = status != STATUS_OK ? status : rekeying_change_pin(slot, credential);
    const enum status renewal = renews ? renewal_finish() : STATUS_OK;
    return status != STATUS_OK ? status : renewal;
}

enum status handle_unlock_user(struct request *request, const struct unlock_user_fields *fields)
{
    (void)request;
    unsigned slot = NO_USER;
    struct user user;
    const enum status status = users_find(fields->name, &slot, &user);
    return status != STATUS_OK ? status : attempts_forget(slot, &user);
}

/* A damaged record may have been an admin's. */
enum status handle_delete_user(struct request *request, const struct delete_user_fields *fields)
{
    (void)request;
    unsigned slot = NO_USER;
    struct user user;
    enum status status = users_find(fields->name, &slot, &user);
    if (status == STATUS_UNKNOWN_USER) {
        return status;
    }
    const bool may_be_admin = status != STATUS_OK || user.identity.role == ROLE_ADMIN;
    const unsigned other_admins = users_count_admins(slot);
    if (other_admins == 0 || (status == STATUS_OK && may_be_admin && other_admins < charter.quorum)) {
        return other_admins == 0 ? STATUS_LAST_ADMIN : STATUS_TOO_FEW_ADMINS;
    }
    if (stored_any_owned_by(users_id(slot))) {
        return STATUS_OWNS_KEYS;
    }
    logins_end_of_user(users_id(slot), NULL);
    approvals_forget_user(slot);
    status = may_be_admin ? renewal_make_due() : STATUS_OK;
    status = status != STATUS_OK ? status : users_delete(slot);
    return status != STATUS_OK ? status : renewal_finish();
}

enum status handle_list_users(struct request *request, const struct list_users_fields *fields)
{
    struct writer *reply = &request->reply;
    uint32_t *page = write_open(reply);
    uint32_t slot = fields->cursor;
    for (; slot < WIRE_USERS && page_has_room(reply, page); slot++) {
        if (users_have(slot)) {
            struct user user = {0};
            const bool is_sound = users_read(slot, &user) == STATUS_OK;
            write_string(reply, name_text(&user.identity.name));
            write_number(reply, user.identity.role);
            write_number(reply, is_sound && attempts_have_locked(slot, &user));
            write_number(reply, !is_sound);
            write_number(reply, is_sound && pin_is_old(&user.pin));
        }
    }
    page_end(reply, page, slot < WIRE_USERS ? slot : 0);
    return STATUS_OK;
}

enum status handle_count_users(struct request *request)
{
    uint32_t users = 0, locked = 0, waiting = 0;
    for (unsigned slot = 0; slot != WIRE_USERS && store_state == STORE_READY; slot++) {
        struct user user;
        users += users_have(slot);
        locked += users_have(slot) && users_read(slot, &user) == STATUS_OK && attempts_allow(slot, &user) != STATUS_OK;
    }
    for (unsigned index = 0; index != WIRE_WAITING_REQUESTS; index++) {
        waiting += approvals_waiting(index) != NULL;
    }
    write_number(&request->reply, users);
    write_number(&request->reply, locked);
    write_number(&request->reply, waiting);
    return store_status();
}
