/* Requests that log in and out. docs/wire.md has their order. */
#include "commands.h"

#include <string.h>

#include "port.h"
#include "random/random.h"
#include "store/attempts.h"
#include "store/batches.h"
#include "store/clock.h"
#include "store/store.h"
#include "store/tallies.h"
#include "store/unlocking.h"
#include "store/vault.h"

static enum status find(struct bytes name, unsigned *slot, struct user *user)
{
    return store_state == STORE_READY ? users_find(name, slot, user) : store_status();
}

enum status handle_find_user(struct request *request, const struct find_user_fields *fields)
{
    unsigned slot = NO_USER;
    struct user user;
    const enum status status = find(fields->name, &slot, &user);
    if (status == STATUS_OK) {
        write_string(&request->reply, (struct bytes){user.pin.stretching, WIRE_STRETCHING_BYTES});
        write_number(&request->reply, attempts_wait_seconds(slot, &user));
        write_number(&request->reply, tallies.revocations);
        write_number(&request->reply, attempts_failures(slot, &user));
        write_number(&request->reply, attempts_have_locked(slot, &user));
    }
    return status;
}

static struct login new_login(const struct request *request, uint32_t time)
{
    return (struct login){
        .id = logins_next_id(), .connection = request->connection, .time_at_reset = time - clock_seconds()};
}

static enum status refuse(const struct login *login, enum status status)
{
    batches_count(&(struct deed){login, OPCODE_BEGIN_LOGIN, BYTES_OF_TEXT("")}, 0, RESULT_DENIED);
    return status;
}

/* A record of format 1 has the handshake key itself. */
static enum status answer_share(unsigned slot, const struct user *user, struct bytes share, uint8_t *own_share,
                                struct spake2_keys *keys)
{
    const struct spake2_names names = {BYTES_OF_TEXT(WIRE_PAKE_CONTEXT), name_text(&user->identity.name),
                                       BYTES_OF_TEXT("")};
    struct spake2_verifier verifier = user->pin.verifier;
    struct aead_key seed;
    struct p256_scalar y;
    struct spake2_masks masks;
    enum status status = user->is_old ? spake2_enrol(&user->old.handshake_key, &verifier) : STATUS_OK;
    if (status == STATUS_OK) {
        status = user->is_old ? spake2_make_masks(&verifier, &masks) : users_read_masks(slot, &verifier, &masks);
    }
    status = status != STATUS_OK ? status : random_fill(&seed, sizeof seed);
    status = status != STATUS_OK ? status : p256_derive_scalar(&seed, BYTES_OF_TEXT(""), &y);
    status = status != STATUS_OK ? status : spake2_respond(&verifier, &masks, &names, &y, share, own_share, keys);
    port_scrub_engines();
    return status;
}

enum status handle_begin_login(struct request *request, const struct begin_login_fields *fields)
{
    struct login login = new_login(request, fields->time);
    unsigned slot = NO_USER;
    struct user user = {0};
    enum status status = request->login == NULL ? find(fields->name, &slot, &user) : STATUS_MALFORMED;
    if (status != STATUS_OK) {
        return status;
    }
    login.user_id = user.identity.id;
    status = attempts_allow(slot, &user);
    if (status != STATUS_OK) {
        return refuse(&login, status);
    }
    write_number(&request->reply, login.id);
    status =
        answer_share(slot, &user, fields->share, write_space(&request->reply, SPAKE2_SHARE_BYTES), &login.unconfirmed);
    if (status == STATUS_OK) {
        logins_add(&login);
    }
    return status;
}

/* Checked twice, so that no one fault passes a wrong PIN. */
static enum status check_confirmation(struct request *request, const struct login *login, struct bytes confirmation)
{
    const unsigned slot = users_with_id(login->user_id);
    const struct aead_key *right = &login->unconfirmed.provers_confirmation;
    struct user user;
    uint32_t attempt = 0;
    enum status status = users_read(slot, &user);
    status = status != STATUS_OK ? status : attempts_count(slot, &user, &attempt);
    if (status != STATUS_OK) {
        return status;
    }
    request->is_refused = !bytes_equal(confirmation.data, right, sizeof *right);
    const bool is_right = !request->is_refused && bytes_equal(right, confirmation.data, sizeof *right);
    return is_right ? attempts_take_back(attempt) : STATUS_WRONG_PIN;
}

/* The host confirms first. So it learns nothing before its attempt is counted, and logins that overlap lock nobody. */
enum status handle_confirm_login(struct request *request, const struct confirm_login_fields *fields)
{
    struct login *login = logins_find_unconfirmed(fields->login, request->connection);
    if (login == NULL || fields->confirmation.size != sizeof(struct aead_key)) {
        return login == NULL ? STATUS_LOGIN_ENDED : STATUS_MALFORMED;
    }
    const enum status status = check_confirmation(request, login, fields->confirmation);
    if (status != STATUS_OK || request->is_refused) {
        (void)refuse(login, status);
        logins_end(login);
        return status;
    }
    const struct spake2_keys agreed = login->unconfirmed;
    write_string(&request->reply, (struct bytes){(const uint8_t *)&agreed.own_confirmation, sizeof agreed.shared});
    envelope_derive(&agreed.shared, BYTES_OF_TEXT(WIRE_TO_DEVICE), &login->keys.receiving);
    envelope_derive(&agreed.shared, BYTES_OF_TEXT(WIRE_TO_HOST), &login->keys.sending);
    login->is_confirmed = true;
    return STATUS_OK;
}

/* It is worthless on another connection, or once the PIN has changed. */
static enum status make_ticket(const struct request *request, const struct user *user, struct aead_key *ticket)
{
    struct {
        uint32_t connection, user_id;
        uint8_t stretching[WIRE_STRETCHING_BYTES];
    } holder = {request->connection, user->identity.id, {0}};
    memcpy(holder.stretching, user->pin.stretching, sizeof holder.stretching);
    return vault_make_ticket((struct bytes){(const uint8_t *)&holder, sizeof holder}, ticket);
}

/* A ticket cannot be guessed, so nothing is counted, and nothing is written to the flash. */
enum status handle_resume_login(struct request *request, const struct resume_login_fields *fields)
{
    struct login login = new_login(request, 0);
    struct aead_key ticket = {{0}};
    if (fields->initiation.size != sizeof(struct noise_initiation) || request->login != NULL) {
        return STATUS_MALFORMED;
    }
    enum status status = random_fill(&login.keys, sizeof(uint32_t)); /* To name the cause if there are none. */
    if (status == STATUS_OK && fields->name.size != 0) {
        unsigned slot = NO_USER;
        struct user user = {0};
        status = find(fields->name, &slot, &user);
        status = status != STATUS_OK ? status : make_ticket(request, &user, &ticket);
        login.user_id = user.identity.id;
    }
    if (status != STATUS_OK) {
        return status;
    }
    struct noise_response *response = (struct noise_response *)write_space(&request->reply, sizeof *response);
    if (!noise_respond((const uint8_t *)&ticket, (const struct noise_initiation *)fields->initiation.data, login.id,
                       response, &login.keys)) {
        return STATUS_LOGIN_ENDED;
    }
    login.is_confirmed = login.is_resumed = true;
    logins_add(&login);
    return STATUS_OK;
}

static enum status enter(const struct login *login, unsigned slot, struct user *user, enum status status)
{
    status = status != STATUS_OK ? status : users_read(slot, user);
    if (login->is_resumed) {
        return status;
    }
    status = status != STATUS_OK ? status : attempts_forget(slot, user);
    const struct deed deed = {login, OPCODE_BEGIN_LOGIN, BYTES_OF_TEXT("")};
    if (status != STATUS_OK) {
        batches_count(&deed, 0, RESULT_FAILED);
        return status;
    }
    batches_settle_ended();
    batches_record(&deed, RESULT_OK);
    return medium_status();
}

enum status handle_finish_login(struct request *request, const struct finish_login_fields *fields)
{
    struct login *login = request->login;
    const unsigned slot = login != NULL && login->user_id != 0 ? users_with_id(login->user_id) : NO_USER;
    if (slot == NO_USER || login->role != 0 || fields->unwrapping_key.size != sizeof(struct aead_key)) {
        return STATUS_MALFORMED;
    }
    struct user user = {0};
    struct aead_key owner_key, ticket;
    login->time_at_reset = fields->time - clock_seconds();
    logins_note_change();
    enum status status = unlocking_open(slot, (const struct aead_key *)fields->unwrapping_key.data, &owner_key);
    request->is_refused = status != STATUS_OK;
    status = enter(login, slot, &user, status);
    status = status != STATUS_OK ? status : make_ticket(request, &user, &ticket);
    if (status != STATUS_OK || request->is_refused) {
        logins_end(login);
        return status;
    }
    login->owner_key = owner_key;
    login->role = user.identity.role;
    write_number(&request->reply, login->role);
    write_string(&request->reply, (struct bytes){(const uint8_t *)&ticket, sizeof ticket});
    return STATUS_OK;
}

enum status handle_logout(struct request *request)
{
    if (request->login != NULL) {
        logins_end(request->login);
    }
    return STATUS_OK;
}
