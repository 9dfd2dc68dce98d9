/* Requests that use a key. */
#include "commands.h"

#include "protocol/ecdh.h"
#include "protocol/ecdsa.h"
#include "protocol/rsa_padding.h"
#include "service/slots.h"

static enum status open_private(uint32_t handle, struct slot **slot)
{
    enum status status = slot_open(handle, slot);
    return status == STATUS_OK && !(*slot)->is_private ? STATUS_NOT_PRIVATE : status;
}

static enum status check_digest(uint32_t hash, uint32_t mask_hash, struct bytes digest)
{
    size_t size = hash_size((enum hash_id)hash);
    if (size == 0 || hash_size((enum hash_id)mask_hash) == 0) {
        return STATUS_UNSUPPORTED_HASH;
    }
    return digest.size == size ? STATUS_OK : STATUS_OUT_OF_RANGE;
}

static bool suits(const struct slot *slot, uint32_t scheme)
{
    if (scheme == SCHEME_ECDSA) {
        return slot->kind == KEY_EC;
    }
    return slot->kind == KEY_RSA && (scheme == SCHEME_PKCS1 || scheme == SCHEME_PSS);
}

static struct rsa_scheme scheme_of(uint32_t scheme, uint32_t hash, uint32_t mask_hash, uint32_t salt_size)
{
    return (struct rsa_scheme){
        .hash = (enum hash_id)hash,
        .mask_hash = (enum hash_id)mask_hash,
        .pss = scheme == SCHEME_PSS,
        .salt_size = salt_size,
    };
}

static enum status open_for_oaep(enum status (*open)(uint32_t, struct slot **), uint32_t handle,
                                 const struct rsa_oaep *oaep, struct slot **slot)
{
    enum status status = check_digest(oaep->hash, oaep->mask_hash, oaep->label_digest);
    if (status == STATUS_OK) {
        status = open(handle, slot);
    }
    return status == STATUS_OK && (*slot)->kind != KEY_RSA ? STATUS_WRONG_KEY_KIND : status;
}

enum status handle_sign(const struct sign_request *request, struct writer *reply)
{
    struct slot *slot = NULL;
    enum status status = check_digest(request->hash, request->mask_hash, request->digest);
    if (status == STATUS_OK) {
        status = open_private(request->handle, &slot);
    }
    if (status != STATUS_OK) {
        return status;
    }
    if (!suits(slot, request->scheme)) {
        return STATUS_WRONG_KEY_KIND;
    }
    if (slot->kind == KEY_EC) {
        uint8_t *signature = write_space(reply, 2 * ec_order_size(slot->ec.curve));
        return ecdsa_sign(&slot->ec, (enum hash_id)request->hash, request->digest, signature);
    }
    struct rsa_scheme scheme = scheme_of(request->scheme, request->hash, request->mask_hash, request->salt_size);
    return rsa_sign(&slot->rsa, &scheme, request->digest, write_space(reply, rsa_size(&slot->rsa)));
}

enum status handle_verify(const struct verify_request *request, struct writer *reply)
{
    (void)reply;
    struct slot *slot = NULL;
    enum status status = check_digest(request->hash, request->mask_hash, request->digest);
    if (status == STATUS_OK) {
        status = slot_open(request->handle, &slot);
    }
    if (status != STATUS_OK) {
        return status;
    }
    if (!suits(slot, request->scheme)) {
        return STATUS_WRONG_KEY_KIND;
    }
    if (slot->kind == KEY_EC) {
        return ecdsa_verify(&slot->ec, request->digest, request->signature);
    }
    struct rsa_scheme scheme = scheme_of(request->scheme, request->hash, request->mask_hash, request->salt_size);
    return rsa_verify(&slot->rsa, &scheme, request->digest, request->signature);
}

enum status handle_encrypt(const struct encrypt_request *request, struct writer *reply)
{
    struct slot *slot = NULL;
    struct rsa_oaep oaep = {(enum hash_id)request->hash, (enum hash_id)request->mask_hash, request->digest};
    enum status status = open_for_oaep(slot_open, request->handle, &oaep, &slot);
    if (status != STATUS_OK) {
        return status;
    }
    return rsa_encrypt(&slot->rsa, &oaep, request->message, write_space(reply, rsa_size(&slot->rsa)));
}

enum status handle_decrypt(const struct decrypt_request *request, struct writer *reply)
{
    struct slot *slot = NULL;
    struct rsa_oaep oaep = {(enum hash_id)request->hash, (enum hash_id)request->mask_hash, request->digest};
    enum status status = open_for_oaep(open_private, request->handle, &oaep, &slot);
    if (status != STATUS_OK) {
        return status;
    }
    struct rsa_plaintext plaintext = {0, 0};
    status = rsa_decrypt(&slot->rsa, &oaep, request->ciphertext, write_space(reply, rsa_size(&slot->rsa)), &plaintext);
    write_number(reply, plaintext.valid);
    write_number(reply, plaintext.size);
    return status;
}

enum status handle_derive(const struct derive_request *request, struct writer *reply)
{
    struct slot *slot = NULL;
    enum status status = open_private(request->handle, &slot);
    if (status != STATUS_OK) {
        return status;
    }
    switch (slot->kind) {
    case KEY_EC:
        return ecdh_derive(&slot->ec, request->peer, write_space(reply, ec_field_size(slot->ec.curve)));
    case KEY_X25519:
        return x25519_derive(&slot->x25519, request->peer, write_space(reply, X25519_BYTES));
    case KEY_DH:
        return dh_derive(&slot->dh, request->peer, write_space(reply, dh_size(&slot->dh)));
    default:
        return STATUS_WRONG_KEY_KIND;
    }
}
