#include "entries.h"

#ifdef LATTICE_REGISTERS

#include <string.h>

#include "algorithms/lattice_parts.h"
#include "lattice/ml_dsa.h"
#include "port.h"
#include "random/random.h"

enum { MU_WORDS = MONPRO_ML_DSA_MU_BYTES / 4 };

size_t ml_dsa_on_size(const struct key *key)
{
    const struct ml_dsa_sizes sizes = ml_dsa_sizes_of(key->domain);
    return offsetof(struct ml_dsa_key, prepared.words) + sizes.public_key + (key->is_private ? sizes.secret : 0);
}

static enum lattice_result prepare(struct key *key, struct bytes public_key, struct bytes expanded)
{
    struct ml_dsa_key *own = &key->material.ml_dsa;
    const struct monpro_lattice_parts parts = {
        key->domain, string_of(public_key), {own->seed, own->seed_size}, string_of(expanded)};
    return ml_dsa_load(&lattice_engine, &own->prepared, &parts);
}

enum status ml_dsa_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    struct ml_dsa_key *own = &key->material.ml_dsa;
    const struct ml_dsa_key_parts *given = &parts->ml_dsa;
    if (key->is_private && given->seed.size == 0 && given->expanded.size == 0) {
        return STATUS_BAD_KEY;
    }
    memcpy(own->seed, given->seed.data, given->seed.size);
    own->seed_size = (uint32_t)given->seed.size;
    return lattice_status(prepare(key, given->encoded, given->expanded), STATUS_BAD_KEY);
}

/* The key is derived twice: one that a fault had set apart from its seed could never be loaded again. */
enum status ml_dsa_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    struct ml_dsa_key *own = &key->material.ml_dsa;
    const struct bytes none = {NULL, 0};
    struct bytes expanded = none;
    uint32_t hash[sizeof own->prepared.hash / 4];
    own->seed_size = sizeof own->seed;
    enum status status = random_fill(own->seed, sizeof own->seed);
    if (status == STATUS_OK) {
        status = lattice_status(prepare(key, none, none), STATUS_UNSUPPORTED_SIZE);
    }
    if (status == STATUS_OK && secret != NULL) {
        write_string(secret, (struct bytes){(const uint8_t *)own->seed, sizeof own->seed});
        expanded.size = ml_dsa_sizes_of(key->domain).expanded;
        uint8_t *written = write_space(secret, expanded.size);
        expanded.data = written;
        status = lattice_check_status(ml_dsa_write_expanded(&lattice_engine, &own->prepared, written));
    }
    if (status != STATUS_OK) {
        return status;
    }
    memcpy(hash, own->prepared.hash, sizeof hash);
    status = lattice_check_status(prepare(key, none, expanded));
    return status != STATUS_OK || bytes_equal(hash, own->prepared.hash, sizeof hash) ? status : STATUS_FAULT;
}

enum status ml_dsa_on_identity(const struct key *key, struct writer *reply)
{
    const uint8_t *encoded = (const uint8_t *)key->material.ml_dsa.prepared.words;
    write_string(reply, (struct bytes){encoded, ml_dsa_sizes_of(key->domain).public_key});
    return STATUS_OK;
}

enum status ml_dsa_on_rules(const struct key *key, enum use use, const union parameters *parameters)
{
    (void)key;
    (void)use;
    return parameters->ml_dsa.is_mu != 0 && parameters->ml_dsa.context.size != 0 ? STATUS_MALFORMED : STATUS_OK;
}

static enum status find_mu(const struct key *key, const volatile struct call *call, uint32_t mu[MU_WORDS])
{
    const struct bytes input = *call->input, context = call->parameters.ml_dsa.context;
    if (call->parameters.ml_dsa.is_mu == 0) {
        return lattice_status(
            ml_dsa_digest(&lattice_engine, &key->material.ml_dsa.prepared, string_of(context), string_of(input), mu),
            STATUS_OUT_OF_RANGE);
    }
    if (input.size != MONPRO_ML_DSA_MU_BYTES) {
        return STATUS_OUT_OF_RANGE;
    }
    memcpy(mu, input.data, input.size);
    return STATUS_OK;
}

/* Without fresh bytes, the same message can be signed again and again while a fault is tried or a trace is averaged.
 * The driver verifies the signature, but of the mu that it was given. So that is found again afterwards. */
enum status ml_dsa_on_sign(struct key *key, const struct call *call, struct writer *reply)
{
    uint32_t mu[MU_WORDS], again[MU_WORDS], random[MONPRO_ML_DSA_RANDOM_BYTES / 4] = {0};
    const volatile struct call *asked = call;
    if (asked->parameters.ml_dsa.deterministic != 0 && asked->is_stored) {
        return STATUS_FORBIDDEN;
    }
    uint8_t *signature = write_space(reply, ml_dsa_sizes_of(key->domain).signature);
    enum status status = reply->failed ? STATUS_REPLY_TOO_LONG : find_mu(key, call, mu);
    if (status == STATUS_OK && (asked->parameters.ml_dsa.deterministic == 0 || asked->is_stored)) {
        status = random_fill(random, sizeof random);
    }
    if (status == STATUS_OK) {
        status =
            lattice_check_status(ml_dsa_sign(&lattice_engine, &key->material.ml_dsa.prepared, mu, random, signature));
    }
    if (status == STATUS_OK) {
        status = find_mu(key, call, again);
    }
    return status != STATUS_OK || bytes_equal(mu, again, sizeof mu) ? status : STATUS_FAULT;
}

enum status ml_dsa_on_verify(struct key *key, const struct call *call, struct writer *reply)
{
    (void)reply;
    uint32_t mu[MU_WORDS];
    const enum status status = find_mu(key, call, mu);
    if (status != STATUS_OK) {
        return status;
    }
    return lattice_check_status(
        ml_dsa_verify(&lattice_engine, &key->material.ml_dsa.prepared, mu, string_of(*call->signature)));
}

/* The seed, and without one the expanded key up to its t0. The other string is empty. */
void ml_dsa_on_save(const struct key *key, struct writer *secret)
{
    const struct ml_dsa_key *own = &key->material.ml_dsa;
    write_string(secret, (struct bytes){(const uint8_t *)own->seed, own->seed_size});
    uint8_t *abridged = write_space(secret, own->seed_size == 0 ? ml_dsa_sizes_of(key->domain).abridged : 0);
    if (own->seed_size == 0) {
        ml_dsa_write_abridged(&own->prepared, abridged);
    }
}

enum status ml_dsa_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    union key_parts all = {.ml_dsa = {.encoded = parts->ml_dsa.encoded}};
    if (key->is_private) {
        all.ml_dsa.seed = read_string(secret, MONPRO_ML_DSA_SEED_BYTES);
        all.ml_dsa.expanded = read_string(secret, WIRE_PARTS_BYTES);
    }
    return ml_dsa_on_load(key, &all, true);
}

#endif
