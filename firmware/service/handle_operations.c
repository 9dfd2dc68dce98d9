/* Requests that use a key once. By now they are authorised, and have the key, its algorithm and the parameters. */
#include "commands.h"

static enum status use_key(struct request *request, algorithm_use *entry, const struct bytes *input)
{
    request->call.input = input;
    return input->size <= request->algorithm->input_limit
               ? entry(&request->record->key, &request->call, &request->reply)
               : STATUS_OUT_OF_RANGE;
}

enum status handle_public_key(struct request *request, const struct public_key_fields *fields)
{
    (void)fields;
    uint32_t *parts = write_open(&request->reply);
    const enum status status = request->algorithm->identity(&request->record->key, &request->reply);
    write_close(&request->reply, parts);
    return status;
}

enum status handle_sign(struct request *request, const struct sign_fields *fields)
{
    request->has_only_used_key = true;
    return use_key(request, request->algorithm->sign, &fields->input);
}

enum status handle_verify(struct request *request, const struct verify_fields *fields)
{
    request->call.signature = &fields->signature;
    return fields->signature.size <= request->algorithm->signature_limit
               ? use_key(request, request->algorithm->verify, &fields->input)
               : STATUS_INVALID_SIGNATURE;
}

enum status handle_encrypt(struct request *request, const struct encrypt_fields *fields)
{
    return use_key(request, request->algorithm->encrypt, &fields->input);
}

enum status handle_decrypt(struct request *request, const struct decrypt_fields *fields)
{
    return use_key(request, request->algorithm->decrypt, &fields->input);
}

enum status handle_derive(struct request *request, const struct derive_fields *fields)
{
    request->has_only_used_key = true;
    return use_key(request, request->algorithm->derive, &fields->input);
}

enum status handle_decapsulate(struct request *request, const struct decapsulate_fields *fields)
{
    request->has_only_used_key = true;
    return use_key(request, request->algorithm->derive, &fields->input);
}
