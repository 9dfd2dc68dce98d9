/* The request that carries another under a login. */
#include "commands.h"

#include "hash/hmac.h"
#include "sealing/ccm.h"
#include "store/logins.h"
#include "store/store.h"

/* A message that is not sealed has the first half of an HMAC-SHA-256 of its counter, its sealing and itself. On the
 * hash core that takes a fifth of the time of a Poly1305 tag on the CPU. */
__attribute__((noinline)) static bool has_right_tag(const struct aead_key *key, const struct with_login_fields *fields,
                                                    const uint32_t *words, size_t size)
{
    struct hash hash;
    uint32_t tag[HASH_MAX_SIZE / 4];
    hash_choose(&hash, HASH_SHA256);
    hmac_set_key(&hash, (struct bytes){(const uint8_t *)key->words, sizeof key->words});
    hmac_start(&hash);
    const uint32_t head[] = {fields->counter, fields->sealing}; /* Or a secret reply could be asked for in plain. */
    hash_update(&hash, head, sizeof head);
    hash_update(&hash, words, size);
    hmac_finish(&hash, (uint8_t *)tag);
    hash_erase();
    return bytes_equal(tag, &words[size / 4], AEAD_TAG_BYTES);
}

/* CCM has keys of its own, which are the halves of SHA-512 of the login's two. It is opened here, and leaves the key
 * for its reply in `sending`. */
__attribute__((cold, noinline)) static enum status open_by_ccm(const struct login *login, uint32_t counter,
                                                               uint32_t *words, size_t size, struct aead_key *sending)
{
    struct hash hash;
    struct noise_keys keys;
    hash_choose(&hash, HASH_SHA512);
    hash_digest(&hash, (struct bytes){(const uint8_t *)&login->keys, sizeof login->keys}, (uint8_t *)&keys);
    hash_erase();
    *sending = keys.sending;
    const enum status status = ccm_open(&keys.receiving, counter, words, size);
    return status == STATUS_INVALID_CIPHERTEXT ? STATUS_LOGIN_ENDED : status;
}

static enum status open_message(const struct login *login, const struct with_login_fields *fields, uint32_t *words,
                                size_t size, struct aead_key *sending)
{
    const struct aead_key *key = &login->keys.receiving;
    if (fields->counter < login->next_counter || fields->counter == UINT32_MAX) {
        return STATUS_LOGIN_ENDED;
    }
    if (fields->sealing == SEALING_CCM) {
        return open_by_ccm(login, fields->counter, words, size, sending);
    }
    *sending = login->keys.sending;
    const bool is_authentic = fields->sealing == SEALING_CHACHA
                                  ? aead_open(key, fields->counter, BYTES_OF_TEXT(""), words, size)
                                  : has_right_tag(key, fields, words, size);
    return is_authentic ? STATUS_OK : STATUS_LOGIN_ENDED;
}

__attribute__((noinline)) static enum status seal(const struct aead_key *key, const struct with_login_fields *fields,
                                                  uint32_t *words, size_t size)
{
    if (fields->sealing == SEALING_CCM) {
        return ccm_seal(key, fields->counter, words, size);
    }
    aead_seal(key, fields->counter, BYTES_OF_TEXT(""), words, size);
    return STATUS_OK;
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
    const bool has_failed = fields->sealing != SEALING_TAG && seal(key, fields, success, sizeof *success) != STATUS_OK;
    return has_failed || request->reply.start[1] == success[0];
}

enum status handle_with_login(struct request *request, const struct with_login_fields *fields)
{
    if (request->login != NULL || fields->message.size % 4 != 0 || fields->message.size < AEAD_TAG_BYTES ||
        fields->sealing > SEALING_REPLY) {
        return STATUS_MALFORMED;
    }
    uint32_t *words = (uint32_t *)fields->message.data; /* The request's own memory, opened in place. */
    const size_t size = fields->message.size - AEAD_TAG_BYTES;
    struct login *login = logins_use(fields->login, request->connection);
    struct aead_key sending; /* A copy, as the request may end its own login. */
    enum status status = login != NULL ? open_message(login, fields, words, size, &sending) : STATUS_LOGIN_ENDED;
    if (status != STATUS_OK) {
        return status;
    }
    login->next_counter = fields->counter + 1;
    request->login = login;
    request->login_id = fields->login;

    uint32_t *inner = request->reply.next + 1;
    const size_t inner_size = run_inner(request, (struct reader){words, words + (size / 4), false}, inner);
    write_space(&request->reply, inner_size + (fields->sealing != SEALING_TAG ? AEAD_TAG_BYTES : 0));
    if (fields->sealing != SEALING_TAG) {
        status = seal(&sending, fields, inner, inner_size);
    }
    request->is_refused = request->is_refused && tells_of_success(request, &sending, fields);
    store_follow_logins();
    return request->is_refused ? STATUS_FAULT : status;
}
