#include "entries.h"

#ifdef LATTICE_REGISTERS

#include <string.h>

#include "algorithms/lattice_parts.h"
#include "lattice/ml_kem.h"
#include "port.h"
#include "random/random.h"

size_t ml_kem_on_size(const struct key *key)
{
    const struct ml_kem_sizes sizes = ml_kem_sizes_of(key->domain);
    return offsetof(struct ml_kem_key, prepared.words) + sizes.public_key + (key->is_private ? sizes.secret : 0);
}

static enum lattice_result prepare(struct key *key, struct bytes public_key, struct bytes expanded)
{
    struct ml_kem_key *own = &key->material.ml_kem;
    const struct monpro_lattice_parts parts = {
        key->domain, string_of(public_key), {own->seed, own->seed_size}, string_of(expanded)};
    return ml_kem_load(&lattice_engine, &own->prepared, &parts);
}

enum status ml_kem_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    struct ml_kem_key *own = &key->material.ml_kem;
    const struct ml_kem_key_parts *given = &parts->ml_kem;
    if (key->is_private && given->seed.size == 0 && given->expanded.size == 0) {
        return STATUS_BAD_KEY;
    }
    memcpy(own->seed, given->seed.data, given->seed.size);
    own->seed_size = (uint32_t)given->seed.size;
    return lattice_status(prepare(key, given->encoded, given->expanded), STATUS_BAD_KEY);
}

/* The key is derived twice: one that a fault had set apart from its seed could never be loaded again. */
enum status ml_kem_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    struct ml_kem_key *own = &key->material.ml_kem;
    const struct bytes none = {NULL, 0};
    uint32_t words[MONPRO_ML_KEM_MAX_EXPANDED_BYTES / 4];
    const struct bytes expanded = {(const uint8_t *)words, ml_kem_sizes_of(key->domain).expanded};
    own->seed_size = sizeof own->seed;
    enum status status = random_fill(own->seed, sizeof own->seed);
    if (status == STATUS_OK) {
        status = lattice_status(prepare(key, none, none), STATUS_UNSUPPORTED_SIZE);
    }
    if (status != STATUS_OK) {
        return status;
    }
    ml_kem_write_expanded(&own->prepared, words);
    if (secret != NULL) {
        write_string(secret, (struct bytes){(const uint8_t *)own->seed, sizeof own->seed});
        write_string(secret, expanded);
    }
    return lattice_check_status(prepare(key, none, expanded));
}

enum status ml_kem_on_identity(const struct key *key, struct writer *reply)
{
    const uint8_t *encoded = (const uint8_t *)key->material.ml_kem.prepared.words;
    write_string(reply, (struct bytes){encoded, ml_kem_sizes_of(key->domain).public_key});
    return STATUS_OK;
}

enum status ml_kem_on_encrypt(struct key *key, const struct call *call, struct writer *reply)
{
    uint32_t random[MONPRO_ML_KEM_SECRET_BYTES / 4];
    const enum status status = call->input->size == 0 ? random_fill(random, sizeof random) : STATUS_WRONG_KEY_KIND;
    if (status != STATUS_OK) {
        return status;
    }
    uint8_t *secret = write_space(reply, MONPRO_ML_KEM_SECRET_BYTES + ml_kem_sizes_of(key->domain).ciphertext);
    return lattice_check_status(ml_kem_encapsulate(&lattice_engine, &key->material.ml_kem.prepared, random, secret,
                                                   secret + MONPRO_ML_KEM_SECRET_BYTES));
}

enum status ml_kem_on_derive(struct key *key, const struct call *call, struct writer *reply)
{
    return lattice_status(ml_kem_decapsulate(&lattice_engine, &key->material.ml_kem.prepared, string_of(*call->input),
                                             write_space(reply, MONPRO_ML_KEM_SECRET_BYTES)),
                          STATUS_OUT_OF_RANGE);
}

/* The seed, and without one the expanded key. The other string is empty. */
void ml_kem_on_save(const struct key *key, struct writer *secret)
{
    const struct ml_kem_key *own = &key->material.ml_kem;
    write_string(secret, (struct bytes){(const uint8_t *)own->seed, own->seed_size});
    uint8_t *expanded = write_space(secret, own->seed_size == 0 ? ml_kem_sizes_of(key->domain).expanded : 0);
    if (own->seed_size == 0) {
        ml_kem_write_expanded(&own->prepared, expanded);
    }
}

enum status ml_kem_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    union key_parts all = {.ml_kem = {.encoded = parts->ml_kem.encoded}};
    if (key->is_private) {
        all.ml_kem.seed = read_string(secret, MONPRO_ML_KEM_SEED_BYTES);
        all.ml_kem.expanded = read_string(secret, MONPRO_ML_KEM_MAX_EXPANDED_BYTES);
    }
    return ml_kem_on_load(key, &all, true);
}

#endif
