/* Requests that log in and out, and the one that carries another under a login. */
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

/* A message that is not sealed is the associated data of an empty text, which takes less than half the time. */
static bool open_message(const struct login *login, const struct with_login_fields *fields, uint32_t *words,
                         size_t size)
{
    const struct aead_key *key = &login->keys.receiving;
    const struct bytes clear = {fields->message.data, fields->is_sealed ? 0 : size};
    return fields->counter >= login->next_counter && fields->counter != UINT32_MAX &&
           aead_open(key, fields->counter, clear, words + (clear.size / 4), size - clear.size);
}

/* The inner reply is a status and its fields. Returns its size. */
static size_t run_inner(struct request *request, struct reader reader, uint32_t *reply)
{
    const struct writer outer = request->reply;
    request->reply = (struct writer){reply + 1, reply + 1, outer.end - (AEAD_TAG_BYTES / 4), false};
    reply[0] = request_run_inner(request, &reader);
    request->is_refused |= reply[0] != STATUS_OK;
    const size_t size = (size_t)(request->reply.next - reply) * 4;
    request->reply = outer;
    return size;
}

/* Whether the inner status, where the host will find it, reads as success. */
__attribute__((cold, noinline)) static bool tells_of_success(const struct request *request, const struct aead_key *key,
                                                             const struct with_login_fields *fields)
{
    uint32_t success[1 + (AEAD_TAG_BYTES / 4)];
    success[0] = STATUS_OK;
    if (fields->is_sealed) {
        aead_seal(key, fields->counter, BYTES_OF_TEXT(""), success, sizeof *success);
    }
    return request->reply.start[1] == success[0];
}

enum status handle_with_login(struct request *request, const struct with_login_fields *fields)
{
    if (request->login != NULL || fields->message.size % 4 != 0 || fields->message.size < AEAD_TAG_BYTES) {
        return STATUS_MALFORMED;
    }
    uint32_t *words = (uint32_t *)fields->message.data; /* The request's own memory, opened in place. */
    const size_t size = fields->message.size - AEAD_TAG_BYTES;
    struct login *login = logins_use(fields->login, request->connection);
    if (login == NULL || !open_message(login, fields, words, size)) {
        return STATUS_LOGIN_ENDED;
    }
    login->next_counter = fields->counter + 1;
    const struct aead_key sending = login->keys.sending; /* The request may end its own login. */
    request->login = login;
    request->login_id = fields->login;

    uint32_t *inner = request->reply.next + 1;
    const size_t inner_size = run_inner(request, (struct reader){words, words + (size / 4), false}, inner);
    write_space(&request->reply, inner_size + (fields->is_sealed ? AEAD_TAG_BYTES : 0));
    if (fields->is_sealed) {
        aead_seal(&sending, fields->counter, BYTES_OF_TEXT(""), inner, inner_size);
    }
    request->is_refused = request->is_refused && tells_of_success(request, &sending, fields);
    store_follow_logins();
    return request->is_refused ? STATUS_FAULT : STATUS_OK;
}
