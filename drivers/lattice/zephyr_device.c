#define DT_DRV_COMPAT monpro_lattice

#include <errno.h>
#include <monpro/lattice.h>

#include "core/zephyr_device.h"
#include "lattice/ml_dsa.h"
#include "lattice/ml_kem.h"

struct lattice_device {
    struct core_device core;
    struct lattice engine;
};

static const struct lattice *engine_of(const struct device *dev)
{
    const struct lattice_device *state = dev->data;
    return &state->engine;
}

/* `addresses` is the OR of those that must be aligned. */
static int claim(const struct device *dev, uintptr_t addresses)
{
    if (!core_device_is(dev, CORE_LATTICE)) {
        return -ENODEV;
    }
    return addresses % 4 == 0 ? monpro_claim(dev) : -EINVAL;
}

static int claim_to_load(const struct device *dev, const struct monpro_lattice_parts *parts)
{
    if (!core_device_is(dev, CORE_LATTICE)) {
        return -ENODEV;
    }
    return claim(dev,
                 (uintptr_t)parts->public_key.data | (uintptr_t)parts->seed.data | (uintptr_t)parts->expanded.data);
}

static int finish(const struct device *dev, enum lattice_result result)
{
    static const int errors[] = {
        [LATTICE_REFUSED] = -EINVAL,  [LATTICE_INCONSISTENT] = -EBADMSG,
        [LATTICE_INVALID] = -EBADMSG, [LATTICE_FAULT] = -EIO,
        [LATTICE_HUNG] = -EIO,
    };
    monpro_release(dev);
    return errors[result];
}

int monpro_ml_dsa_load(const struct device *dev, struct monpro_ml_dsa_key *key,
                       const struct monpro_lattice_parts *parts)
{
    const int error = claim_to_load(dev, parts);
    return error != 0 ? error : finish(dev, ml_dsa_load(engine_of(dev), key, parts));
}

int monpro_ml_kem_load(const struct device *dev, struct monpro_ml_kem_key *key,
                       const struct monpro_lattice_parts *parts)
{
    const int error = claim_to_load(dev, parts);
    return error != 0 ? error : finish(dev, ml_kem_load(engine_of(dev), key, parts));
}

int monpro_ml_dsa_sign(const struct device *dev, const struct monpro_ml_dsa_key *key, struct monpro_string context,
                       struct monpro_string message, const void *random, void *signature)
{
    uint32_t mu[MONPRO_ML_DSA_MU_BYTES / 4];
    const int error = claim(dev, (uintptr_t)random | (uintptr_t)signature);
    if (error != 0) {
        return error;
    }
    const enum lattice_result result = ml_dsa_digest(engine_of(dev), key, context, message, mu);
    return finish(dev, result != LATTICE_DONE ? result : ml_dsa_sign(engine_of(dev), key, mu, random, signature));
}

int monpro_ml_dsa_verify(const struct device *dev, const struct monpro_ml_dsa_key *key, struct monpro_string context,
                         struct monpro_string message, struct monpro_string signature)
{
    uint32_t mu[MONPRO_ML_DSA_MU_BYTES / 4];
    const int error = claim(dev, (uintptr_t)signature.data);
    if (error != 0) {
        return error;
    }
    const enum lattice_result result = ml_dsa_digest(engine_of(dev), key, context, message, mu);
    return finish(dev, result != LATTICE_DONE ? result : ml_dsa_verify(engine_of(dev), key, mu, signature));
}

int monpro_ml_kem_encapsulate(const struct device *dev, const struct monpro_ml_kem_key *key, const void *random,
                              void *secret, void *ciphertext)
{
    const int error = claim(dev, (uintptr_t)random | (uintptr_t)secret | (uintptr_t)ciphertext);
    return error != 0 ? error : finish(dev, ml_kem_encapsulate(engine_of(dev), key, random, secret, ciphertext));
}

int monpro_ml_kem_decapsulate(const struct device *dev, const struct monpro_ml_kem_key *key,
                              struct monpro_string ciphertext, void *secret)
{
    const int error = claim(dev, (uintptr_t)ciphertext.data | (uintptr_t)secret);
    return error != 0 ? error : finish(dev, ml_kem_decapsulate(engine_of(dev), key, ciphertext, secret));
}

/* The engine's own watchdog ends every instruction, so the interrupt always comes. */
static void wait_for_engine(const struct lattice *engine)
{
    struct lattice_device *state = CONTAINER_OF(engine, struct lattice_device, engine);
    k_sem_take(&state->core.event, K_FOREVER);
}

static void on_interrupt(const struct device *dev)
{
    struct lattice_device *state = dev->data;
    lattice_acknowledge(&state->engine);
    k_sem_give(&state->core.event);
}

#define LATTICE_DEVICE_DEFINE(instance)                                                                                \
    static struct lattice_device state_##instance = {                                                                  \
        .engine = {CORE_DEVICE_REGISTERS(instance), CORE_DEVICE_MEMORY(instance), wait_for_engine}};                   \
    CORE_DEVICE_DEFINE(instance, CORE_LATTICE, state_##instance, on_interrupt)

DT_INST_FOREACH_STATUS_OKAY(LATTICE_DEVICE_DEFINE)
