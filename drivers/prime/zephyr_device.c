#define DT_DRV_COMPAT monpro_prime

#include <errno.h>
#include <monpro/prime.h>

#include "engine/zephyr_device.h"
#include "prime/operations.h"

static void erase(const struct device *dev)
{
    operate_prime_erase(engine_of(dev));
}

static const struct engine *claim(const struct device *dev)
{
    return engine_device_claim(dev, erase);
}

int monpro_prime_prepare(const struct device *dev, const struct monpro_modulus *modulus)
{
    if (!core_device_is(dev, CORE_PRIME)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_prime_prepare(claim(dev), modulus));
}

int monpro_prime_multiply(const struct device *dev, uint32_t *out, const uint32_t *left, const uint32_t *right,
                          const struct monpro_modulus *modulus)
{
    if (!core_device_is(dev, CORE_PRIME)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_prime_multiply(claim(dev), out, left, right, modulus));
}

int monpro_prime_power(const struct device *dev, uint32_t *out, const uint32_t *base, struct monpro_number exponent,
                       const struct monpro_modulus *modulus)
{
    if (!core_device_is(dev, CORE_PRIME)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_prime_power(claim(dev), out, base, exponent, modulus));
}

int monpro_prime_point_multiply(const struct device *dev, uint32_t *out, struct monpro_number scalar,
                                const uint32_t *point, const struct monpro_prime_curve *curve)
{
    if (!core_device_is(dev, CORE_PRIME)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_prime_point_multiply(claim(dev), out, scalar, point, curve));
}

int monpro_prime_erase(const struct device *dev)
{
    if (!core_device_is(dev, CORE_PRIME)) {
        return -ENODEV;
    }
    operate_prime_erase(claim(dev));
    return core_device_finish(dev, OPERATION_DONE);
}

#define PRIME_DEVICE_DEFINE(instance) ENGINE_DEVICE_DEFINE(instance, CORE_PRIME)

DT_INST_FOREACH_STATUS_OKAY(PRIME_DEVICE_DEFINE)
