/* Requests that move a key out or in under another. A request holds one key at a time, so the plaintext waits in the
 * memory of the request or of the reply, beyond what is sent, and is erased before the handler returns. */
#include "commands.h"

#include <string.h>

#include "algorithms/aes/key_wrap.h"
#include "algorithms/pkcs8.h"
#include "keys/table.h"
#include "port.h"
#include "random/random.h"
#include "service/authorise.h"
#include "service/new_key.h"
#include "store/stored_keys.h"

/* RSA's reply: a string, and after decrypting two numbers. */
enum { RSA_REPLY_WORDS = 3 + (WIRE_INTEGER_BYTES / 4), DESCRIPTION_WORDS = 5 };

struct text {
    uint8_t *data;
    size_t size;
};

static bool is_under_rsa(uint32_t method)
{
    return method == WRAPPING_RSA_AES || method == WRAPPING_OAEP;
}

/* The request has no key. It takes the wrapping key, whose use gets an entry of its own in the log. Follow with
 * release_second(), whatever the status. */
static enum status take_second(struct request *request, uint32_t handle, enum use use, uint32_t method,
                               const struct bytes *oaep, const void *fields)
{
    memset(&request->logged, 0, sizeof request->logged);
    if (method < WRAPPING_KW || method > WRAPPING_OAEP) {
        return STATUS_OUT_OF_RANGE;
    }
    const bool is_rsa = is_under_rsa(method);
    const struct intent intent = {
        .use = is_rsa ? use : use | USE_SECRET,
        .opcode = use == USE_WRAP ? EVENT_WRAP_WITH : EVENT_UNWRAP_WITH,
        .handle = handle,
        .parameters = is_rsa ? oaep : NULL,
        .fields = fields,
    };
    const enum status status = authorise_twice(request, &intent);
    const bool has_kind = request->record->key.kind == (is_rsa ? RSA_KIND : AES_KIND);
    return status != STATUS_OK || has_kind ? status : STATUS_WRONG_KEY_KIND;
}

static enum status release_second(struct request *request, const void *logged_before, enum status status)
{
    status = request_put_key_away(request, status);
    status = request->logged.conclude != NULL ? request->logged.conclude(request, status) : status;
    memcpy(&request->logged, logged_before, sizeof request->logged);
    return status;
}

static enum status run_aes(struct bytes key, uint32_t method, bool wraps, struct text *text)
{
    struct aes_job job = {.key_size = key.size};
    if (!AES_IS_BUILT || !aes_find_spare_context(&job.context)) {
        return AES_IS_BUILT ? STATUS_OPERATIONS_FULL : STATUS_NO_ALGORITHM;
    }
    aes_set_key(&aes_engine, job.context, key.data, key.size);
    const enum status status = (wraps ? key_wrap : key_unwrap)(job, method != WRAPPING_KW, text->data, &text->size);
    aes_set_key(&aes_engine, job.context, NULL, 0);
    return status;
}

/* Fills the zeroed `words` with the reply of the key's `entry`. */
static enum status run_rsa(struct request *request, algorithm_use *entry, struct bytes input, uint32_t *words)
{
    uint32_t *const end = words + RSA_REPLY_WORDS;
    struct writer reply = {words, words, end, false};
    request->call.input = &input;
    return input.size <= WIRE_INTEGER_BYTES ? entry(&request->record->key, &request->call, &reply)
                                            : STATUS_MESSAGE_TOO_LONG;
}

/* `out` starts empty, and is followed by zeros and then by `plain`. */
__attribute__((noinline)) static enum status encrypt(struct request *request, const struct wrap_fields *fields,
                                                     struct bytes plain, struct text *out)
{
    _Alignas(uint32_t) uint8_t fresh[AES_MAX_KEY_SIZE];
    struct bytes key = key_secret(&request->record->key);
    if (is_under_rsa(fields->method)) {
        uint32_t sealed[RSA_REPLY_WORDS] = {0};
        key = (struct bytes){fresh, fields->aes_size};
        enum status status = aes_is_key_size(key.size) ? random_fill(fresh, key.size) : STATUS_UNSUPPORTED_SIZE;
        if (status == STATUS_OK) {
            status =
                run_rsa(request, request->algorithm->encrypt, fields->method == WRAPPING_OAEP ? plain : key, sealed);
        }
        out->size = sealed[0];
        memcpy(out->data, &sealed[1], out->size);
        if (status != STATUS_OK || fields->method == WRAPPING_OAEP) {
            return status;
        }
    }
    struct text text = {out->data + out->size, plain.size};
    memmove(text.data + KEY_WRAP_UNIT, plain.data, plain.size);
    memset(text.data + KEY_WRAP_UNIT + plain.size, 0, KEY_WRAP_UNIT);
    const enum status status = run_aes(key, fields->method, true, &text);
    out->size += text.size;
    return status;
}

static enum status write_plain(const struct request *request, uint32_t method, struct der_writer *plain)
{
    const struct key *key = &request->record->key;
    if ((request->record->policy & POLICY_EXPORTABLE) == 0) {
        return STATUS_NOT_EXPORTABLE;
    }
    if (!algorithm_is_secret(request->algorithm)) {
        return method != WRAPPING_OAEP ? pkcs8_write(key, plain) : STATUS_WRONG_KEY_KIND;
    }
    /* Zeros that filled the last unit would come back as part of the key. */
    return method != WRAPPING_KW || key_secret(key).size % KEY_WRAP_UNIT == 0 ? pkcs8_write(key, plain)
                                                                              : STATUS_UNSUPPORTED_SIZE;
}

/* Before the key leaves, so that no power cut can hide that it did. */
static enum status note_wrapping(uint32_t handle, uint32_t owner, uint32_t policy)
{
    keys_mark(handle, POLICY_WRAPPED);
    return !is_stored_handle(handle) || (policy & (POLICY_VOLATILE | POLICY_WRAPPED)) != 0
               ? STATUS_OK
               : stored_set_policy(stored_slot(handle), owner, policy | POLICY_WRAPPED);
}

enum status handle_wrap(struct request *request, const struct wrap_fields *fields)
{
    const uint32_t owner = request->record->owner, policy = request->record->policy;
    struct text out = {(uint8_t *)(request->reply.next + 1), 0};
    uint8_t *const end = (uint8_t *)request->reply.end;
    struct der_writer plain = {out.data + WIRE_INTEGER_BYTES + (2 * KEY_WRAP_UNIT), end, end, false};
    enum status status = request_put_key_away(request, write_plain(request, fields->method, &plain));
    if (status == STATUS_OK) {
        const __auto_type logged = request->logged;
        status = take_second(request, fields->second, WRAP_SECOND_USE, fields->method, &fields->oaep, fields);
        if (status == STATUS_OK) {
            status = encrypt(request, fields, (struct bytes){plain.next, (size_t)(end - plain.next)}, &out);
        }
        status = release_second(request, &logged, status);
    }
    /* A key that is not exportable has now passed two checks, whether it is stored or not. */
    if (status == STATUS_OK && (out.size > WIRE_BULK_BYTES || (policy & POLICY_EXPORTABLE) == 0)) {
        status = out.size > WIRE_BULK_BYTES ? STATUS_UNSUPPORTED_SIZE : STATUS_FAULT;
    }
    status = status != STATUS_OK ? status : note_wrapping(fields->handle, owner, policy);
    out.size = status == STATUS_OK ? out.size : 0;
    bytes_erase(out.data + out.size, (size_t)(end - out.data) - out.size);
    write_space(&request->reply, out.size);
    keys_scrub();
    return status;
}

/* In place. `text` becomes the plaintext. */
__attribute__((noinline)) static enum status decrypt(struct request *request, uint32_t method, struct text *text)
{
    uint32_t opened[RSA_REPLY_WORDS] = {0};
    struct bytes key = key_secret(&request->record->key);
    if (is_under_rsa(method)) {
        const size_t size = BYTES_FOR(request->record->key.domain);
        if (text->size < size || (method == WRAPPING_OAEP && text->size != size)) {
            return STATUS_INVALID_CIPHERTEXT;
        }
        const enum status status =
            run_rsa(request, request->algorithm->decrypt, (struct bytes){text->data, size}, opened);
        const uint32_t *verdict = &opened[1 + ((size + 3) / 4)]; /* Whether it is valid, and its size. */
        key = (struct bytes){(const uint8_t *)&opened[1], verdict[1]};
        if (status != STATUS_OK || verdict[0] == 0 || (method == WRAPPING_RSA_AES && !aes_is_key_size(key.size))) {
            return status != STATUS_OK ? status : STATUS_INVALID_CIPHERTEXT;
        }
        if (method == WRAPPING_OAEP) {
            memcpy(text->data, key.data, text->size = key.size);
            return STATUS_OK;
        }
        *text = (struct text){text->data + size, text->size - size};
    }
    const enum status status = run_aes(key, method, false, text);
    text->data += KEY_WRAP_UNIT;
    return status;
}

/* Whoever may wrap an exportable key can learn it. So a key that may neither wrap nor decrypt makes none. */
static bool would_reveal(const volatile struct record *unwrapping, const struct unwrap_fields *fields)
{
    const uint32_t one_way = POLICY_NO_WRAP | POLICY_NO_DECRYPT;
    return (fields->policy & POLICY_EXPORTABLE) != 0 && (unwrapping->policy & one_way) == one_way;
}

/* The parts wait behind the reply's fields. */
static enum status load(struct request *request, const struct unwrap_fields *fields, struct bytes plain)
{
    struct key *key = &request->record->key;
    uint32_t *const start = request->reply.next + DESCRIPTION_WORDS;
    const size_t room = (size_t)(request->reply.end - start) * 4;
    struct writer parts = {start, start, request->reply.end, false};
    enum status status =
        plain.size + PKCS8_PARTS_OVERHEAD <= room ? pkcs8_read(key, plain, &parts) : STATUS_UNSUPPORTED_SIZE;
    if (status == STATUS_OK) {
        const struct bytes written = {(const uint8_t *)start, (size_t)(parts.next - start) * 4};
        status = algorithm_load_key(request->algorithm, key, written, fields->name.size != 0);
    }
    bytes_erase(start, room);
    if (algorithm_is_secret(request->algorithm)) {
        return status == STATUS_UNSUPPORTED_SIZE ? STATUS_OTHER_ALGORITHM : status;
    }
    return status == STATUS_OK && fields->domain != 0 && key->domain != fields->domain ? STATUS_OTHER_ALGORITHM
                                                                                       : status;
}

enum status handle_unwrap(struct request *request, const struct unwrap_fields *fields)
{
    uint8_t *const wrapped = (uint8_t *)fields->wrapped.data; /* The request's own memory. */
    struct text text = {wrapped, fields->wrapped.size};
    const __auto_type logged = request->logged;
    enum status status = take_second(request, fields->second, UNWRAP_SECOND_USE, fields->method, &fields->oaep, fields);
    if (status == STATUS_OK) {
        status = would_reveal(request->record, fields) ? STATUS_FORBIDDEN : decrypt(request, fields->method, &text);
    }
    status = status == STATUS_OK && would_reveal(request->record, fields) ? STATUS_FAULT : status;
    status = release_second(request, &logged, status);
    if (status == STATUS_OK) {
        status = new_key_start(request, fields->name, fields->policy, fields->kind, fields->domain);
    }
    if (status == STATUS_OK) {
        status = load(request, fields, (struct bytes){text.data, text.size});
        describe_key(request);
    }
    bytes_erase(wrapped, fields->wrapped.size);
    return new_key_keep(request, status);
}
