#include "entries.h"

#include "algorithms/rsa/generate.h"
#include "algorithms/rsa/load.h"
#include "algorithms/rsa/padding.h"

size_t rsa_on_size(const struct key *key)
{
    return rsa_key_extent(&key->material.rsa);
}

enum status rsa_on_load(struct key *key, const struct load_rsa_fields *fields)
{
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_parts parts = {fields->n, fields->e,  fields->d,  fields->p,
                                    fields->q, fields->dp, fields->dq, fields->qinv};
    const enum status status = key->is_private ? rsa_load_private(rsa, &parts) : rsa_load_public(rsa, parts.n, parts.e);
    key->domain = rsa->bits;
    return status;
}

enum status rsa_on_generate(struct key *key, bool exported, const struct progress *progress, struct writer *reply)
{
    struct rsa_new_key made;
    /* The first candidate may take long, and the host must know to keep in touch. */
    (void)progress->report(progress->context, 0);
    const enum status status = rsa_generate(&key->material.rsa, &made, key->domain, progress);
    if (status == STATUS_OK) {
        const struct rsa_parts *parts = &made.parts;
        const struct bytes secrets[] = {parts->d, parts->p, parts->q, parts->dp, parts->dq, parts->q_inverse};
        write_number(reply, made.primality_tests[0]);
        write_number(reply, made.primality_tests[1]);
        for (size_t i = 0; i < sizeof secrets / sizeof *secrets; i++) {
            write_string(reply, (struct bytes){secrets[i].data, exported ? secrets[i].size : 0});
        }
    }
    bytes_erase(&made, sizeof made);
    return status;
}

enum status rsa_on_public_key(const struct key *key, struct writer *reply)
{
    const struct rsa_key *rsa = &key->material.rsa;
    uint8_t *n = write_space(reply, rsa_size(rsa));
    rsa_export_public(rsa, n, write_space(reply, BYTES_FOR(rsa->e_bits)));
    return STATUS_OK;
}

static struct rsa_scheme scheme_of(uint32_t scheme, uint32_t hash, uint32_t mask_hash, uint32_t salt_size)
{
    return (struct rsa_scheme){
        .hash = (enum hash_id)hash,
        .mask_hash = (enum hash_id)mask_hash,
        .pss = scheme == SCHEME_PSS,
        .has_info = scheme == SCHEME_PKCS1_INFO,
        .salt_size = salt_size,
    };
}

/* It goes back to the request's own fields. */
struct request_witness {
    struct rsa_witness witness;
    const struct rsa_key *key;
    const struct sign_fields *fields;
};

static bool has_input(const struct rsa_witness *witness, const uint32_t *input)
{
    const struct request_witness *request = (const struct request_witness *)witness;
    const struct sign_fields *fields = request->fields;
    const struct rsa_scheme scheme = scheme_of(fields->scheme, fields->hash, fields->mask_hash, fields->salt_size);
    return rsa_is_encoding(request->key, &scheme, fields->digest, input, witness->signature);
}

enum status rsa_on_sign(struct key *key, const struct sign_fields *fields, struct writer *reply)
{
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_scheme scheme = scheme_of(fields->scheme, fields->hash, fields->mask_hash, fields->salt_size);
    uint8_t *signature = write_space(reply, rsa_size(rsa));
    const struct request_witness request = {{has_input, written_last(reply, rsa_size(rsa))}, rsa, fields};
    return rsa_sign(rsa, &scheme, fields->digest, signature, &request.witness);
}

enum status rsa_on_verify(const struct key *key, const struct verify_fields *fields)
{
    const struct rsa_scheme scheme = scheme_of(fields->scheme, fields->hash, fields->mask_hash, fields->salt_size);
    return rsa_verify(&key->material.rsa, &scheme, fields->digest, fields->signature);
}

enum status rsa_on_encrypt(const struct key *key, const struct encrypt_fields *fields, struct writer *reply)
{
    const struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_oaep oaep = {(enum hash_id)fields->hash, (enum hash_id)fields->mask_hash, fields->digest};
    return rsa_encrypt(rsa, &oaep, fields->message, write_space(reply, rsa_size(rsa)));
}

enum status rsa_on_decrypt(struct key *key, const struct decrypt_fields *fields, struct writer *reply)
{
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_oaep oaep = {(enum hash_id)fields->hash, (enum hash_id)fields->mask_hash, fields->digest};
    struct rsa_plaintext plaintext = {0, 0};
    const enum status status =
        rsa_decrypt(rsa, &oaep, fields->ciphertext, write_space(reply, rsa_size(rsa)), &plaintext);
    write_number(reply, plaintext.valid);
    write_number(reply, plaintext.size);
    return status;
}

enum status rsa_on_decrypt_pkcs1(struct key *key, struct bytes ciphertext, struct writer *reply)
{
    struct rsa_key *rsa = &key->material.rsa;
    uint32_t size = 0;
    const enum status status = rsa_decrypt_pkcs1(rsa, ciphertext, write_space(reply, rsa_size(rsa)), &size);
    write_number(reply, size);
    return status;
}

void rsa_on_save(const struct key *key, struct writer *secret)
{
    for (enum rsa_secret part = 0; part != RSA_SECRETS; part++) {
        const struct natural number = rsa_secret(&key->material.rsa, part);
        natural_to_bytes(write_space(secret, BYTES_FOR(number.bits)), BYTES_FOR(number.bits), number.words);
    }
}

enum status rsa_on_restore(struct key *key, const struct public_fields *fields, struct reader *secret)
{
    struct rsa_key *rsa = &key->material.rsa;
    const enum status status = rsa_load_public(rsa, fields->value, fields->e);
    key->domain = rsa->bits;
    if (status != STATUS_OK || !key->is_private) {
        return status;
    }
    struct bytes parts[RSA_SECRETS];
    for (enum rsa_secret part = 0; part != RSA_SECRETS; part++) {
        parts[part] = read_string(secret, RSA_MAX_BYTES);
    }
    return rsa_restore_secrets(rsa, parts);
}

enum status rsa_on_share(struct key *key)
{
    return rsa_share(&key->material.rsa);
}
