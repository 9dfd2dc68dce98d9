/* The entries for a message that comes in pieces: once to verify, and twice to sign, unless the nonce is hedged and
 * the host gives the message's digest. */
#include "entries.h"

static struct long_message {
    bool is_signing;
    union {
        struct ed25519_signing signing;
        struct ed25519_verifying verifying;
    };
} long_messages[ED25519_PLACES];

enum status ed25519_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    struct long_message *message = &long_messages[place];
    if (uses == USE_VERIFY) {
        return ed25519_start_verifying(&message->verifying, &key->material.ed25519, *call->signature);
    }
    if (uses != USE_SIGN) {
        return STATUS_MALFORMED;
    }
    message->is_signing = true;
    return ed25519_start_signing(&message->signing, &key->material.ed25519, key->is_hedged);
}

/* Answers with one byte if the digest stands for the first pass. */
static enum status offer_digest(struct ed25519_signing *signing, const struct bytes *digest, struct writer *reply)
{
    if (digest->size != HASH_MAX_SIZE || signing->message.blocks.size != 0) {
        return STATUS_MALFORMED;
    }
    write_space(reply, signing->origin.is_hedged);
    return signing->origin.is_hedged ? ed25519_take_digest(signing, (const uint32_t *)digest->data) : STATUS_OK;
}

enum status ed25519_on_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply)
{
    struct long_message *message = &long_messages[place];
    const bool is_first_pass = message->is_signing && !message->signing.is_last_pass;
    if (step == STEP_DIGEST && is_first_pass) {
        return offer_digest(&message->signing, data, reply);
    }
    write_space(reply, 0);
    if (step == STEP_END_PASS && is_first_pass) {
        return ed25519_end_first_pass(&message->signing, *data);
    }
    if (step != STEP_ADD) {
        return STATUS_MALFORMED;
    }
    if (data->size == 0 || data->size % PIECES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
    if (message->is_signing) {
        ed25519_add_to_signing(&message->signing, *data);
    } else {
        pieces_add(&message->verifying.challenge, *data);
    }
    return STATUS_OK;
}

enum status ed25519_on_finish(unsigned place, struct key *key, const struct bytes *data, struct writer *reply)
{
    const struct long_message *message = &long_messages[place];
    if (!message->is_signing) {
        write_space(reply, 0);
        return ed25519_verify(&message->verifying, *data);
    }
    return key != NULL && message->signing.is_last_pass
               ? ed25519_end_last_pass(&message->signing, &key->material.ed25519, data, reply)
               : STATUS_MALFORMED;
}

void ed25519_on_erase(unsigned place)
{
    bytes_erase(&long_messages[place], sizeof long_messages[place]);
}
