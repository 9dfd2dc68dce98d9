/* The kernel objects that each core has, and the definition of its device. */
#pragma once

#include <monpro/core.h>
#include <zephyr/irq.h>

#include "core/result.h"

/* Erases what a user has left in a core. */
typedef void core_eraser(const struct device *dev);

/* The first member of a device's data. */
struct core_device {
    struct k_mutex lock;
    struct k_sem event;
    const void *user; /* The last one, with its way to erase. */
    core_eraser *erase;
};

enum core_kind { CORE_PRIME, CORE_BINARY, CORE_DES, CORE_AES, CORE_PACKETS, CORE_ENTROPY, CORE_LATTICE, CORE_KINDS };

/* A core's `config` is the address of its kind's entry, so it is told from any other device without reading more. */
extern const uint8_t core_kinds[CORE_KINDS];

/* False for NULL too, and for a device that is not ready. Only if true may its data be used. */
bool core_device_is(const struct device *dev, enum core_kind kind);

void core_device_init(struct core_device *core);

/* Takes the core's mutex for `user`, a thread or the library. If the last user was another, or had another `erase`,
 * what that one left is erased first, and the result is true. `erase` is NULL for a user who leaves nothing. */
bool core_device_take(const struct device *dev, const void *user, core_eraser *erase);
void core_device_release(const struct device *dev);

/* How many threads wait for a core. */
extern atomic_t core_device_waiters;

/* Unlike irq_enable() and irq_disable() on a VexRiscv, this is safe against a handler that does the same. */
void core_set_interrupt(unsigned irq, bool is_on);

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
