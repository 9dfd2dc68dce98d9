/* Requests that use a key. By now they are authorised, and have the key and its algorithm. */
#include "commands.h"

#include "hash/hash.h"

static enum status check_digest(uint32_t hash, uint32_t mask_hash, struct bytes digest)
{
    size_t size = hash_size((enum hash_id)hash);
    if (size == 0 || hash_size((enum hash_id)mask_hash) == 0) {
        return STATUS_UNSUPPORTED_HASH;
    }
    return digest.size == size ? STATUS_OK : STATUS_OUT_OF_RANGE;
}

static enum status check_signed(uint32_t scheme, uint32_t hash, uint32_t mask_hash, struct bytes digest)
{
    return scheme == SCHEME_PKCS1_INFO ? STATUS_OK : check_digest(hash, mask_hash, digest);
}

enum status handle_public_key(struct request *request, const struct public_key_fields *fields)
{
    (void)fields;
    return request->algorithm->public_key(&request->record->key, &request->reply);
}

enum status handle_sign(struct request *request, const struct sign_fields *fields)
{
    const enum status status = check_signed(fields->scheme, fields->hash, fields->mask_hash, fields->digest);
    request->has_only_used_key = true;
    return status != STATUS_OK ? status : request->algorithm->sign(&request->record->key, fields, &request->reply);
}

enum status handle_verify(struct request *request, const struct verify_fields *fields)
{
    const enum status status = check_signed(fields->scheme, fields->hash, fields->mask_hash, fields->digest);
    return status != STATUS_OK ? status : request->algorithm->verify(&request->record->key, fields);
}

enum status handle_encrypt(struct request *request, const struct encrypt_fields *fields)
{
    const enum status status = check_digest(fields->hash, fields->mask_hash, fields->digest);
    return status != STATUS_OK ? status : request->algorithm->encrypt(&request->record->key, fields, &request->reply);
}

enum status handle_decrypt(struct request *request, const struct decrypt_fields *fields)
{
    const enum status status = check_digest(fields->hash, fields->mask_hash, fields->digest);
    return status != STATUS_OK ? status : request->algorithm->decrypt(&request->record->key, fields, &request->reply);
}

enum status handle_decrypt_pkcs1(struct request *request, const struct decrypt_pkcs1_fields *fields)
{
    return request->algorithm->decrypt_pkcs1(&request->record->key, fields->ciphertext, &request->reply);
}

enum status handle_derive(struct request *request, const struct derive_fields *fields)
{
    request->has_only_used_key = true;
    return request->algorithm->derive(&request->record->key, fields->peer, &request->reply);
}
