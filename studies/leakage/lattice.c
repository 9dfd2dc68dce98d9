/* ML-KEM and ML-DSA in their driver. The public matrix takes its own time to sample, so every secret gets the same
 * public key, which loading would refuse. */
#include "algorithms/lattice_parts.h"
#include "lattice/ml_dsa_signing.h"
#include "lattice/ml_kem.h"
#include "port.h"
#include "random/random.h"
#include "routine.h"

#include <string.h>

static union {
    struct monpro_ml_kem_key kem;
    struct monpro_ml_dsa_key dsa;
} key;
static struct bytes input;

/* `words` gets the public key and then the secret, as the driver keeps them. */
static enum status take_key(uint32_t *words, size_t room, struct reader *given, struct reader *secret)
{
    const struct bytes public_key = read_string(given, room), own = read_string(secret, room - public_key.size);
    memcpy(words, public_key.data, public_key.size);
    memcpy((uint8_t *)words + public_key.size, own.data, own.size);
    input = read_string(given, WIRE_BULK_BYTES);
    return STATUS_OK;
}

static enum status take_kem_key(struct reader *given, struct reader *secret)
{
    key.kem.set = read_number(given);
    key.kem.is_private = true;
    memset(key.kem.hash, 0, sizeof key.kem.hash);
    return take_key(key.kem.words, sizeof key.kem.words, given, secret);
}

static enum status decapsulate(struct writer *reply)
{
    void *secret = write_space(reply, MONPRO_ML_KEM_SECRET_BYTES);
    return lattice_check_status(ml_kem_decapsulate(&lattice_engine, &key.kem, string_of(input), secret));
}

const struct routine routine_decapsulate = {take_kem_key, decapsulate, NULL};

static enum status take_dsa_key(struct reader *given, struct reader *secret)
{
    key.dsa.set = read_number(given);
    return ml_dsa_find_set(key.dsa.set) != NULL ? take_key(key.dsa.words, sizeof key.dsa.words, given, secret)
                                                : STATUS_UNSUPPORTED_SIZE;
}

/* Gives how many coefficients of z and r0 are short enough. */
static enum status attempt(struct writer *reply)
{
    const struct ml_dsa_set *set = ml_dsa_find_set(key.dsa.set);
    uint32_t random[MONPRO_ML_DSA_RANDOM_BYTES / 4];
    const enum status status = random_fill(random, sizeof random);
    dsa_start_signing(&lattice_engine, set, &key.dsa, input.data, random);
    dsa_try_masks(&lattice_engine, set, 0);
    const uint32_t count = lattice_count(&lattice_engine);
    write_string(reply, (struct bytes){(const uint8_t *)&count, sizeof count});
    const enum lattice_result result = lattice_finish_into(&lattice_engine, LATTICE_DONE, NULL, 0);
    return status != STATUS_OK ? status : lattice_check_status(result);
}

const struct routine routine_attempt = {take_dsa_key, attempt, NULL};
