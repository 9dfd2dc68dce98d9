/* Whole operations. One with a key does what the service does with a stored key that is in RAM. */
#include "algorithms/cipher/cipher.h"
#include "hash/hmac.h"
#include "keys/table.h"
#include "port.h"
#include "routine.h"

#include <string.h>

enum { HANDLE = 1, OWNER = 1 };

static struct record key_in_use;
static struct bytes message;
static uint32_t scheme;

/* Restoring does not compare the secret with the public key, so every secret can have the same one. */
static enum status store_key(struct reader *given, struct reader *secret)
{
    struct key *key = &key_in_use.key;
    key->kind = read_number(given);
    key->domain = read_number(given);
    key->is_private = true;
    struct public_fields public_key;
    public_key.value = read_string(given, WIRE_BULK_BYTES);
    public_key.e = read_string(given, WIRE_BULK_BYTES);
    scheme = read_number(given);
    message = read_string(given, WIRE_BULK_BYTES);

    enum status status = algorithm_find(key->kind)->restore(key, &public_key, secret);
    key_in_use.handle = HANDLE;
    keys_forget_cached();
    status = status != STATUS_OK ? status : keys_cache(&key_in_use);
    bytes_erase(&key_in_use, key_in_use.size);
    return status;
}

static enum status put_key_away(enum status status)
{
    const bool is_intact = keys_return_cached(&key_in_use);
    port_erase_stale_data();
    return is_intact ? status : STATUS_KEY_DAMAGED;
}

static enum status sign(struct writer *reply)
{
    const struct sign_fields fields = {HANDLE, scheme, HASH_SHA256, HASH_SHA256, 0, message};
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    return put_key_away(algorithm_find(key_in_use.key.kind)->sign(&key_in_use.key, &fields, reply));
}

static enum status derive(struct writer *reply)
{
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    return put_key_away(algorithm_find(key_in_use.key.kind)->derive(&key_in_use.key, message, reply));
}

const struct routine routine_sign = {store_key, sign, NULL};
const struct routine routine_derive = {store_key, derive, NULL};

static enum status sign_message(struct writer *reply)
{
    if (!keys_fetch_cached(HANDLE, &key_in_use)) {
        return STATUS_KEY_DAMAGED;
    }
    struct ed25519_signing signing;
    ed25519_start_signing(&signing, &key_in_use.key.material.ed25519);
    const enum status status = ed25519_end_first_pass(&signing, message);
    return put_key_away(status != STATUS_OK ? status
                                            : ed25519_sign(&signing, &key_in_use.key.material.ed25519, message, reply));
}

const struct routine routine_sign_message = {store_key, sign_message, NULL};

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

static uint32_t cipher;

static enum status open_cipher(struct reader *given, struct reader *secret)
{
    const enum cipher_mode mode = (enum cipher_mode)read_number(given);
    const struct bytes iv = read_string(given, WIRE_BULK_BYTES);
    message = read_string(given, WIRE_BULK_BYTES);
    return cipher_open(OWNER, mode, read_string(secret, WIRE_BULK_BYTES), iv, &cipher);
}

static enum status encrypt(struct writer *reply)
{
    return cipher_run(OWNER, cipher, false, message, write_space(reply, message.size));
}

static enum status close_cipher(struct writer *reply)
{
    (void)reply;
    return cipher_close(OWNER, cipher);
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
