#include "entries.h"

#include "algorithms/rsa/generate.h"
#include "algorithms/rsa/padding.h"

size_t rsa_on_size(const struct key *key)
{
    return rsa_key_extent(&key->material.rsa);
}

enum status rsa_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_key_parts *given = &parts->rsa;
    const struct rsa_parts all = {given->n, given->e, given->d, given->p, given->q, given->dp, given->dq, given->qinv};
    const enum status status = key->is_private ? rsa_load_private(rsa, &all) : rsa_load_public(rsa, all.n, all.e);
    key->domain = rsa->bits;
    return status;
}

enum status rsa_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    struct rsa_new_key made;
    /* The first candidate may take long, and the host must know to keep in touch. */
    (void)progress->report(progress->context, 0);
    const enum status status = rsa_generate(&key->material.rsa, &made, key->domain, progress);
    if (status == STATUS_OK && secret != NULL) {
        const struct rsa_parts *parts = &made.parts;
        const struct bytes secrets[] = {parts->d, parts->p, parts->q, parts->dp, parts->dq, parts->q_inverse};
        for (size_t i = 0; i < sizeof secrets / sizeof *secrets; i++) {
            write_string(secret, secrets[i]);
        }
    }
    bytes_erase(&made, sizeof made);
    return status;
}

enum status rsa_on_identity(const struct key *key, struct writer *reply)
{
    const struct rsa_key *rsa = &key->material.rsa;
    uint8_t *n = write_space(reply, rsa_size(rsa));
    rsa_export_public(rsa, n, write_space(reply, BYTES_FOR(rsa->e_bits)));
    return STATUS_OK;
}

static bool is_any_or(uint32_t required, uint32_t asked)
{
    return required == 0 || required == asked;
}

/* An RSA-PSS key is only for PSS, and for its own hashes and salts if it names any. */
static bool keeps_to_pss(uint32_t note, enum use use, const struct rsa_parameters *asked)
{
    const uint32_t least_salt_plus_one = use == USE_SIGN ? RSA_NOTE_PSS_SALT(note) : 0;
    return asked->scheme == RSA_SCHEME_PSS && is_any_or(RSA_NOTE_PSS_HASH(note), asked->hash) &&
           is_any_or(RSA_NOTE_PSS_MASK_HASH(note), asked->mask_hash) &&
           (least_salt_plus_one == 0 || asked->salt_size >= least_salt_plus_one - 1);
}

static bool suits(uint32_t scheme, enum use use)
{
    if ((use & (USE_SIGN | USE_VERIFY)) != 0) {
        return scheme == RSA_SCHEME_PKCS1 || scheme == RSA_SCHEME_PSS || scheme == RSA_SCHEME_PKCS1_INFO;
    }
    return scheme == RSA_SCHEME_OAEP || (scheme == RSA_SCHEME_PKCS1 && use == USE_DECRYPT);
}

enum status rsa_on_rules(const struct key *key, enum use use, const union parameters *parameters)
{
    if (RSA_NOTE_PSS_ONLY(key->note) && !keeps_to_pss(key->note, use, &parameters->rsa)) {
        return STATUS_FORBIDDEN;
    }
    return suits(parameters->rsa.scheme, use) ? STATUS_OK : STATUS_WRONG_KEY_KIND;
}

static enum status check_hashes(const struct rsa_parameters *parameters, struct bytes digest)
{
    if (parameters->scheme == RSA_SCHEME_PKCS1_INFO) {
        return STATUS_OK;
    }
    return hash_size((enum hash_id)parameters->mask_hash) == 0 ? STATUS_UNSUPPORTED_HASH
                                                               : algorithm_check_digest(parameters->hash, digest);
}

static struct rsa_scheme scheme_of(const struct rsa_parameters *parameters)
{
    return (struct rsa_scheme){
        .hash = (enum hash_id)parameters->hash,
        .mask_hash = (enum hash_id)parameters->mask_hash,
        .pss = parameters->scheme == RSA_SCHEME_PSS,
        .has_info = parameters->scheme == RSA_SCHEME_PKCS1_INFO,
        .salt_size = parameters->salt_size,
    };
}

static struct rsa_oaep oaep_of(const struct rsa_parameters *parameters)
{
    return (struct rsa_oaep){(enum hash_id)parameters->hash, (enum hash_id)parameters->mask_hash,
                             parameters->label_digest};
}

/* It goes back to the request's own fields. */
struct request_witness {
    struct rsa_witness witness;
    const struct rsa_key *key;
    const struct call *call;
};

static bool has_input(const struct rsa_witness *witness, const uint32_t *input)
{
    const struct request_witness *request = (const struct request_witness *)witness;
    const struct rsa_scheme scheme = scheme_of(&request->call->parameters.rsa);
    return rsa_is_encoding(request->key, &scheme, *request->call->input, input, witness->signature);
}

enum status rsa_on_sign(struct key *key, const struct call *call, struct writer *reply)
{
    const enum status status = check_hashes(&call->parameters.rsa, *call->input);
    if (status != STATUS_OK) {
        return status;
    }
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_scheme scheme = scheme_of(&call->parameters.rsa);
    uint8_t *signature = write_space(reply, rsa_size(rsa));
    const struct request_witness request = {{has_input, written_last(reply, rsa_size(rsa))}, rsa, call};
    return rsa_sign(rsa, &scheme, *call->input, signature, &request.witness);
}

enum status rsa_on_verify(struct key *key, const struct call *call, struct writer *reply)
{
    (void)reply;
    const struct rsa_scheme scheme = scheme_of(&call->parameters.rsa);
    const enum status status = check_hashes(&call->parameters.rsa, *call->input);
    return status != STATUS_OK ? status : rsa_verify(&key->material.rsa, &scheme, *call->input, *call->signature);
}

enum status rsa_on_encrypt(struct key *key, const struct call *call, struct writer *reply)
{
    const struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_oaep oaep = oaep_of(&call->parameters.rsa);
    const enum status status = check_hashes(&call->parameters.rsa, oaep.label_digest);
    return status != STATUS_OK ? status : rsa_encrypt(rsa, &oaep, *call->input, write_space(reply, rsa_size(rsa)));
}

enum status rsa_on_decrypt(struct key *key, const struct call *call, struct writer *reply)
{
    struct rsa_key *rsa = &key->material.rsa;
    const struct rsa_oaep oaep = oaep_of(&call->parameters.rsa);
    struct rsa_plaintext plaintext = {1, 0};
    uint8_t *padded = write_space(reply, rsa_size(rsa));
    enum status status = STATUS_OK;
    if (call->parameters.rsa.scheme == RSA_SCHEME_PKCS1) {
        status = rsa_decrypt_pkcs1(rsa, *call->input, padded, &plaintext.size);
    } else {
        plaintext.valid = 0;
        status = check_hashes(&call->parameters.rsa, oaep.label_digest);
        status = status != STATUS_OK ? status : rsa_decrypt(rsa, &oaep, *call->input, padded, &plaintext);
    }
    write_number(reply, plaintext.valid);
    write_number(reply, plaintext.size);
    return status;
}

void rsa_on_save(const struct key *key, struct writer *secret)
{
    for (enum rsa_secret part = 0; part != RSA_SECRETS; part++) {
        const struct natural number = rsa_secret(&key->material.rsa, part);
        natural_to_bytes(write_space(secret, BYTES_FOR(number.bits)), BYTES_FOR(number.bits), number.words);
    }
}

enum status rsa_on_restore(struct key *key, const union key_parts *public_parts, struct reader *secret)
{
    struct rsa_key *rsa = &key->material.rsa;
    const enum status status = rsa_load_public(rsa, public_parts->rsa.n, public_parts->rsa.e);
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
