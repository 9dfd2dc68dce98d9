/* The request that carries another under a login. */
#include "commands.h"

#include "hash/hmac.h"
#include "store/logins.h"
#include "store/store.h"

/* A message that is not sealed has the first half of an HMAC-SHA-256 of its counter and itself. On the hash core that
 * takes a fifth of the time of a Poly1305 tag on the CPU. */
__attribute__((noinline)) static bool has_right_tag(const struct aead_key *key, const struct with_login_fields *fields,
                                                    const uint32_t *words, size_t size)
{
    struct hash hash;
    uint32_t tag[HASH_MAX_SIZE / 4];
    hash_choose(&hash, HASH_SHA256);
    hmac_set_key(&hash, (struct bytes){(const uint8_t *)key->words, sizeof key->words});
    hmac_start(&hash);
    hash_update(&hash, &fields->counter, sizeof fields->counter);
    hash_update(&hash, words, size);
    hmac_finish(&hash, (uint8_t *)tag);
    hash_erase();
    return bytes_equal(tag, &words[size / 4], AEAD_TAG_BYTES);
}

static bool open_message(const struct login *login, const struct with_login_fields *fields, uint32_t *words,
                         size_t size)
{
    const struct aead_key *key = &login->keys.receiving;
    if (fields->counter < login->next_counter || fields->counter == UINT32_MAX) {
        return false;
    }
    return fields->is_sealed ? aead_open(key, fields->counter, BYTES_OF_TEXT(""), words, size)
                             : has_right_tag(key, fields, words, size);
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
