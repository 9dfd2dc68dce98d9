/* Requests that log in and out. */
#include "commands.h"

#include "random/random.h"
#include "store/attempts.h"
#include "store/batches.h"
#include "store/clock.h"
#include "store/medium.h"
#include "store/store.h"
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
        write_string(&request->reply, (struct bytes){user.identity.pin.stretching, WIRE_STRETCHING_BYTES});
        write_number(&request->reply, attempts_wait_seconds(slot, &user));
        write_number(&request->reply, store_revocations());
    }
    return status;
}

static bool shake_hands(struct request *request, const struct aead_key *key, struct bytes initiation,
                        struct login *login)
{
    struct noise_response *response = (struct noise_response *)write_space(&request->reply, sizeof *response);
    return noise_respond((const uint8_t *)key, (const struct noise_initiation *)initiation.data, login->id, response,
                         &login->keys);
}

static enum status try_pin(struct request *request, const struct begin_login_fields *fields, struct login *login)
{
    unsigned slot = NO_USER;
    struct user user = {0};
    uint32_t attempt = 0;
    enum status status = find(fields->name, &slot, &user);
    if (status != STATUS_OK) {
        return status;
    }
    login->user_id = user.identity.id;
    status = attempts_count(slot, &user, &attempt);
    if (status == STATUS_OK) {
        /* Checked twice, so that no one fault passes a wrong PIN. */
        const struct aead_key *key = &user.identity.pin.handshake_key;
        request->is_refused =
            !noise_is_authentic((const uint8_t *)key, (const struct noise_initiation *)fields->initiation.data);
        const bool is_right = !request->is_refused && shake_hands(request, key, fields->initiation, login);
        status = is_right ? attempts_take_back(attempt) : STATUS_WRONG_PIN;
    }
    if (status != STATUS_OK) {
        batches_count(&(struct deed){login, OPCODE_BEGIN_LOGIN, BYTES_OF_TEXT("")}, RESULT_DENIED);
    }
    return status;
}

enum status handle_begin_login(struct request *request, const struct begin_login_fields *fields)
{
    static const struct aead_key nobody = {{0}};
    struct login login = {
        .id = logins_next_id(), .connection = request->connection, .time_at_reset = fields->time - clock_seconds()};
    if (fields->initiation.size != sizeof(struct noise_initiation) || request->login != NULL) {
        return STATUS_MALFORMED;
    }
    /* A handshake that fails for want of random numbers must not count as a wrong PIN. */
    enum status status = random_fill(&login.keys, sizeof(uint32_t));
    if (status == STATUS_OK && fields->name.size != 0) {
        status = try_pin(request, fields, &login);
    } else if (status == STATUS_OK && !shake_hands(request, &nobody, fields->initiation, &login)) {
        status = STATUS_MALFORMED;
    }
    if (status == STATUS_OK) {
        logins_add(&login);
    }
    return status;
}

static enum status open_vault(const struct user *user, const struct aead_key *unwrapping_key)
{
    struct aead_key secret;
    const enum status status = users_unwrap(user, user->secret, unwrapping_key, &secret);
    return status == STATUS_OK && vault_open((enum role)user->identity.role, &secret) ? STATUS_OK
                                                                                      : STATUS_RECORD_DAMAGED;
}

enum status handle_finish_login(struct request *request, const struct finish_login_fields *fields)
{
    struct login *login = request->login;
    const unsigned slot = login != NULL && login->user_id != 0 ? users_with_id(login->user_id) : NO_USER;
    if (slot == NO_USER || login->role != 0 || fields->unwrapping_key.size != sizeof(struct aead_key)) {
        return STATUS_MALFORMED;
    }
    struct user user;
    enum status status = users_read(slot, &user);
    if (status == STATUS_OK) {
        status = open_vault(&user, (const struct aead_key *)fields->unwrapping_key.data);
    }
    if (status == STATUS_OK) {
        status = attempts_forget(slot, &user);
    }
    batches_settle_ended();
    batches_record(&(struct deed){login, OPCODE_BEGIN_LOGIN, BYTES_OF_TEXT("")},
                   status == STATUS_OK ? RESULT_OK : RESULT_FAILED);
    status = status != STATUS_OK ? status : medium_status();
    if (status != STATUS_OK) {
        logins_end(login);
        return status;
    }
    store_facts = user.facts;
    login->role = user.identity.role;
    write_number(&request->reply, login->role);
    return STATUS_OK;
}

enum status handle_logout(struct request *request)
{
    if (request->login != NULL) {
        logins_end(request->login);
    }
    return STATUS_OK;
}
