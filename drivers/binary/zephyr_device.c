#define DT_DRV_COMPAT monpro_binary

#include <errno.h>
#include <monpro/binary.h>

#include "binary/operations.h"
#include "engine/zephyr_device.h"

static void erase(const struct device *dev)
{
    binary_scrub(engine_of(dev));
}

static const struct engine *claim(const struct device *dev)
{
    return engine_device_claim(dev, erase);
}

int monpro_binary_multiply(const struct device *dev, uint32_t *out, const uint32_t *left, const uint32_t *right,
                           struct monpro_number polynomial)
{
    if (!core_device_is(dev, CORE_BINARY)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_binary_multiply(claim(dev), out, left, right, polynomial));
}

int monpro_binary_prepare(const struct device *dev, const struct monpro_binary_curve *curve)
{
    if (!core_device_is(dev, CORE_BINARY)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_binary_prepare(claim(dev), curve));
}

int monpro_binary_point_multiply(const struct device *dev, uint32_t *out, const uint32_t *scalar, const uint32_t *point,
                                 const struct monpro_binary_curve *curve)
{
    if (!core_device_is(dev, CORE_BINARY)) {
        return -ENODEV;
    }
    return core_device_finish(dev, operate_binary_point_multiply(claim(dev), out, scalar, point, curve));
}

int monpro_binary_erase(const struct device *dev)
{
    if (!core_device_is(dev, CORE_BINARY)) {
        return -ENODEV;
    }
    binary_scrub(claim(dev));
    return core_device_finish(dev, OPERATION_DONE);
}

#define BINARY_DEVICE_DEFINE(instance) ENGINE_DEVICE_DEFINE(instance, CORE_BINARY)

DT_INST_FOREACH_STATUS_OKAY(BINARY_DEVICE_DEFINE)
