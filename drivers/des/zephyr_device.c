#define DT_DRV_COMPAT monpro_des

#include <errno.h>
#include <monpro/des.h>

#include "core/zephyr_device.h"
#include "cpu/vexriscv.h"
#include "des/operations.h"

struct des_device {
    struct core_device core;
    struct des engine;
    bool bypasses_cache;
};

int monpro_des_run(const struct device *dev, void *data, size_t size, const struct monpro_des_cipher *cipher)
{
    if (!core_device_is(dev, CORE_DES)) {
        return -ENODEV;
    }
    const struct des_device *state = dev->data;
    monpro_claim(dev);
    const enum operation_result result = operate_des(&state->engine, data, size, cipher);
    if (state->bypasses_cache) {
        cpu_flush_data_cache();
    }
    return core_device_finish(dev, result);
}

static void wait_for_job(const struct des *engine)
{
    struct des_device *state = CONTAINER_OF(engine, struct des_device, engine);
    k_sem_take(&state->core.event, K_FOREVER);
}

static void on_interrupt(const struct device *dev)
{
    struct des_device *state = dev->data;
    des_acknowledge(&state->engine);
    k_sem_give(&state->core.event);
}

#define DES_DEVICE_DEFINE(instance)                                                                                    \
    static struct des_device state_##instance = {                                                                      \
        .engine = {CORE_DEVICE_REGISTERS(instance), CORE_DEVICE_MEMORY(instance), wait_for_job},                       \
        .bypasses_cache = DT_INST_PROP(instance, bypasses_vexriscv_cache)};                                            \
    CORE_DEVICE_DEFINE(instance, CORE_DES, state_##instance, on_interrupt)

DT_INST_FOREACH_STATUS_OKAY(DES_DEVICE_DEFINE)
