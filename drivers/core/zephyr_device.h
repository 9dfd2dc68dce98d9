/* The kernel objects that each core has, and the definition of its device. */
#pragma once

#include <monpro/core.h>
#include <zephyr/irq.h>

#include "core/result.h"

/* The first member of a device's data. */
struct core_device {
    struct k_mutex lock;
    struct k_sem event;
};

enum core_kind { CORE_PRIME, CORE_BINARY, CORE_DES, CORE_AES, CORE_PACKETS, CORE_KINDS };

/* A core's `config` is the address of its kind's entry, so it is told from any other device without reading more. */
extern const uint8_t core_kinds[CORE_KINDS];

/* False for NULL too, and for a device that is not ready. Only if true may its data be used. */
bool core_device_is(const struct device *dev, enum core_kind kind);

void core_device_init(struct core_device *core);

/* Releases the core, and returns the result as 0 or a negative errno. */
int core_device_finish(const struct device *dev, enum operation_result result);

/* Zephyr's crypto API calls through any device that it is given, so a core without that API has one that refuses. */
#ifdef CONFIG_CRYPTO
extern const struct crypto_driver_api core_refusing_api;
#define CORE_NO_API (&core_refusing_api)
#else
#define CORE_NO_API NULL
#endif

#define CORE_DEVICE_REGISTERS(instance) DT_INST_REG_ADDR_BY_NAME(instance, registers)
#define CORE_DEVICE_MEMORY(instance) DT_INST_REG_ADDR_BY_NAME(instance, memory)

/* For an instance of DT_DRV_COMPAT. `state` is its data. */
#define CORE_DEVICE_DEFINE(instance, kind, state, handler)                                                             \
    CORE_DEVICE_DEFINE_WITH_API(instance, kind, state, handler, CORE_NO_API)
#define CORE_DEVICE_DEFINE_WITH_API(instance, kind, state, handler, api)                                               \
    static int init_##instance(const struct device *dev)                                                               \
    {                                                                                                                  \
        core_device_init(dev->data);                                                                                   \
        IRQ_CONNECT(DT_INST_IRQN(instance), DT_INST_IRQ(instance, priority), handler, DEVICE_DT_INST_GET(instance),    \
                    0);                                                                                                \
        irq_enable(DT_INST_IRQN(instance));                                                                            \
        return 0;                                                                                                      \
    }                                                                                                                  \
    DEVICE_DT_INST_DEFINE(instance, init_##instance, NULL, &state, &core_kinds[kind], POST_KERNEL,                     \
                          CONFIG_KERNEL_INIT_PRIORITY_DEVICE, api);
