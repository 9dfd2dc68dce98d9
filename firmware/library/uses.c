/* The calls that use a key once. */
#include "library/call.h"

struct usage {
    const struct monpro_key *key;
    enum use use;
    const union monpro_parameters *parameters;
    struct monpro_bytes input;
    struct monpro_bytes signature;
    struct monpro_output *output;
};

static algorithm_use *entry_for(const struct algorithm *algorithm, enum use use)
{
    switch (use) {
    case USE_SIGN:
        return algorithm->sign;
    case USE_VERIFY:
        return algorithm->verify;
    case USE_ENCRYPT:
        return algorithm->encrypt;
    case USE_DECRYPT:
        return algorithm->decrypt;
    default:
        return algorithm->derive;
    }
}

/* The reply ends with whether the plaintext is valid, and with its size. Neither steers the work before the very end.
 */
static enum status give_plaintext(struct library_call *call, enum status status, struct monpro_output *output)
{
    if (status != STATUS_OK || call->reply.failed) {
        return library_give_reply(call, status, output);
    }
    uint32_t *verdict = call->reply.next - 2;
    call->reply.next = verdict;
    status = library_give_reply(call, status, output);
    call->reply.next = verdict + 2;
    if (status != STATUS_OK) {
        return status;
    }
    output->size = verdict[1];
    return (enum status)(STATUS_INVALID_CIPHERTEXT * (verdict[0] ^ 1U));
}

static enum status use_key(struct library_call *call, const void *arguments)
{
    const struct usage *usage = arguments;
    enum status status = library_take_key(call, usage->key, usage->use, false);
    if (status == STATUS_OK && usage->use != USE_DERIVE) {
        status = library_take_parameters(call, usage->use, usage->parameters);
    }
    if (status != STATUS_OK) {
        return status;
    }
    const struct algorithm *algorithm = call->algorithm;
    if (usage->input.size > algorithm->input_limit || usage->signature.size > algorithm->signature_limit) {
        return usage->input.size > algorithm->input_limit ? STATUS_OUT_OF_RANGE : STATUS_INVALID_SIGNATURE;
    }
    const struct bytes input = library_put_string(&call->inputs, usage->input);
    const struct bytes signature = library_put_string(&call->inputs, usage->signature);
    call->call.input = &input;
    call->call.signature = &signature;
    const size_t longest =
        usage->use == USE_SIGN ? algorithm->signature_limit : algorithm->input_limit + LIBRARY_MOST_GROWTH;
    status = library_open_reply(call, usage->use == USE_VERIFY ? 0 : longest);
    if (status == STATUS_OK) {
        status = entry_for(algorithm, usage->use)(&call->record->key, &call->call, &call->reply);
    }
    return (usage->use == USE_DECRYPT ? give_plaintext : library_give_reply)(call, status, usage->output);
}

static enum monpro_status use(const struct monpro_key *key, enum use use, const union monpro_parameters *parameters,
                              struct monpro_bytes input, struct monpro_output *output)
{
    return library_call(use_key, &(const struct usage){key, use, parameters, input, {NULL, 0}, output}, output);
}

enum monpro_status monpro_sign(const struct monpro_key *key, const union monpro_parameters *parameters,
                               struct monpro_bytes input, struct monpro_output *signature)
{
    return use(key, USE_SIGN, parameters, input, signature);
}

enum monpro_status monpro_verify(const struct monpro_key *key, const union monpro_parameters *parameters,
                                 struct monpro_bytes input, struct monpro_bytes signature)
{
    return library_call(use_key, &(const struct usage){key, USE_VERIFY, parameters, input, signature, NULL}, NULL);
}

enum monpro_status monpro_encrypt(const struct monpro_key *key, const union monpro_parameters *parameters,
                                  struct monpro_bytes plaintext, struct monpro_output *ciphertext)
{
    return use(key, USE_ENCRYPT, parameters, plaintext, ciphertext);
}

enum monpro_status monpro_decrypt(const struct monpro_key *key, const union monpro_parameters *parameters,
                                  struct monpro_bytes ciphertext, struct monpro_output *plaintext)
{
    return use(key, USE_DECRYPT, parameters, ciphertext, plaintext);
}

enum monpro_status monpro_derive(const struct monpro_key *key, struct monpro_bytes peer, struct monpro_output *secret)
{
    return use(key, USE_DERIVE, NULL, peer, secret);
}
