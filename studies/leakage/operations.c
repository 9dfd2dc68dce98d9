/* Whole operations. One with a key does what the service does with a stored key that is in RAM. */
#include "hash/hmac.h"
#include "keys/table.h"
#include "port.h"
#include "routine.h"

#include <string.h>

enum { HANDLE = 1, PLACE = 0 };

static struct record key_in_use;
static struct bytes message;
static struct call call = {.input = &message};

/* Reads the algorithm's parameters, and then the message. */
static void read_call(const struct algorithm *algorithm, struct reader *given)
{
    if (algorithm->read_parameters != NULL) {
        algorithm->read_parameters(given, &call.parameters);
    }
    message = read_string(given, WIRE_BULK_BYTES);
}

/* Restoring does not compare the secret with the public key, so every secret can have the same one. */
static enum status store_key(struct reader *given, struct reader *secret)
{
    struct key *key = &key_in_use.key;
    key->kind = read_number(given);
    key->domain = read_number(given);
    key->is_private = true;
    const struct algorithm *algorithm = algorithm_find(key->kind);
    if (algorithm == NULL) {
        return STATUS_NO_ALGORITHM;
    }
    union key_parts parts;
    algorithm_read_parts(algorithm, given, 0, algorithm->public_parts, &parts);
    read_call(algorithm, given);

    enum status status = algorithm->restore(key, &parts, secret);
    if (key->kind == ED25519_KIND) { /* It derives its public key, and a signature only hashes that. */
        memset(&key->material.ed25519, 0, offsetof(struct ed25519_key, decodes));
        port_scrub_engines(); /* The lanes still have that key's coordinates. */
        key_in_use.policy = POLICY_HEDGED;
    }
    key_in_use.handle = HANDLE;
    keys_forget_cached();
    status = status != STATUS_OK ? status : keys_cache(&key_in_use);
    bytes_erase(&key_in_use, key_in_use.size);
    return status;
}

static enum status put_key_away(enum status status)
{
    const bool is_intact = keys_return_cached(&key_in_use);
    port_erase_stack();
    return is_intact ? status : STATUS_KEY_DAMAGED;
}

static enum status sign(struct writer *reply)
{
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    return put_key_away(algorithm_find(key_in_use.key.kind)->sign(&key_in_use.key, &call, reply));
}

static enum status derive(struct writer *reply)
{
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    return put_key_away(algorithm_find(key_in_use.key.kind)->derive(&key_in_use.key, &call, reply));
}

/* Gives the key as it lies in its record, for product.py. */
static enum status give_key(struct writer *reply)
{
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    write_string(reply,
                 (struct bytes){(const uint8_t *)&key_in_use.key, key_in_use.size - offsetof(struct record, key)});
    return put_key_away(STATUS_OK);
}

const struct routine routine_share = {store_key, give_key, NULL};
const struct routine routine_sign = {store_key, sign, NULL};
const struct routine routine_derive = {store_key, derive, NULL};

static struct reader waiting_given, waiting_secret;

static enum status set_key_aside(struct reader *given, struct reader *secret)
{
    static uint32_t words[1 + CURVE_MAX_WORDS];
    const size_t count = (size_t)(secret->end - secret->next);
    if (count > sizeof words / sizeof *words) {
        return STATUS_MALFORMED;
    }
    memcpy(words, secret->next, count * sizeof *words);
    waiting_given = *given;
    waiting_secret = (struct reader){words, words + count, false};
    given->next = given->end;
    secret->next = secret->end;
    return STATUS_OK;
}

static enum status load(struct writer *reply)
{
    (void)reply;
    return store_key(&waiting_given, &waiting_secret);
}

const struct routine routine_load = {set_key_aside, load, sign};

static const struct algorithm *cipher;

static enum status open_cipher(struct reader *given, struct reader *secret)
{
    key_in_use.key.kind = read_number(given);
    cipher = algorithm_find(key_in_use.key.kind);
    if (cipher == NULL) {
        return STATUS_NO_ALGORITHM;
    }
    read_call(cipher, given);
    union key_parts parts;
    algorithm_read_parts(cipher, secret, 0, 1, &parts);
    enum status status = cipher->load(&key_in_use.key, &parts, false);
    status = status != STATUS_OK ? status : cipher->start(PLACE, &key_in_use.key, USE_ENCRYPT, &call);
    bytes_erase(&key_in_use, sizeof key_in_use);
    return status;
}

static enum status encrypt(struct writer *reply)
{
    return cipher->update(PLACE, STEP_ENCRYPT, &message, reply);
}

static enum status close_cipher(struct writer *reply)
{
    (void)reply;
    cipher->erase(PLACE);
    return STATUS_OK;
}

const struct routine routine_cipher = {open_cipher, encrypt, close_cipher};

static struct hash hash;

static enum status set_hmac_key(struct reader *given, struct reader *secret)
{
    message = read_string(given, WIRE_BULK_BYTES);
    hash_choose(&hash, HASH_SHA256);
    hmac_set_key(&hash, read_string(secret, WIRE_BULK_BYTES));
    return STATUS_OK;
}

static enum status authenticate(struct writer *reply)
{
    hmac_digest(&hash, message, write_space(reply, hash.digest_size));
    return STATUS_OK;
}

const struct routine routine_hmac = {set_hmac_key, authenticate, NULL};
