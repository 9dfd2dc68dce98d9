/* The entries for a message that comes in pieces: once to verify, and twice to sign. */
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
    ed25519_start_signing(&message->signing, &key->material.ed25519);
    return STATUS_OK;
}

enum status ed25519_on_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply)
{
    struct long_message *message = &long_messages[place];
    write_space(reply, 0);
    if (step == STEP_END_PASS && message->is_signing && !message->signing.is_second_pass) {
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
    return key != NULL && message->signing.is_second_pass
               ? ed25519_sign(&message->signing, &key->material.ed25519, *data, reply)
               : STATUS_MALFORMED;
}

void ed25519_on_erase(unsigned place)
{
    bytes_erase(&long_messages[place], sizeof long_messages[place]);
}
