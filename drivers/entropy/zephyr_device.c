#define DT_DRV_COMPAT monpro_entropy

#include <errno.h>

#include "core/zephyr_device.h"
#include "entropy/operations.h"

/* The device has the SoC's one hash core, so there is one instance. */
static struct core_device state;

#ifdef CONFIG_ENTROPY_GENERATOR
#include <zephyr/drivers/entropy.h>

static const struct entropy source = {DT_INST_REG_ADDR_BY_NAME(0, registers)};
static const struct sha conditioner = {DT_INST_REG_ADDR_BY_NAME(0, hash)};

static int get_entropy(const struct device *dev, uint8_t *buffer, uint16_t length)
{
    /* The kernel may ask before it can schedule, when nothing else runs. */
    const bool shared = !k_is_pre_kernel();
    if (shared) {
        core_device_take(dev, k_current_get(), NULL);
    }
    const enum operation_result result = operate_entropy(&source, &conditioner, buffer, length);
    if (shared) {
        core_device_release(dev);
    }
    return result == OPERATION_DONE ? 0 : -EIO;
}

static DEVICE_API(entropy, entropy_api) = {.get_entropy = get_entropy};
#define API (&entropy_api)
#define PRIORITY CONFIG_ENTROPY_INIT_PRIORITY
#else
#define API NULL
#define PRIORITY CONFIG_KERNEL_INIT_PRIORITY_DEVICE
#endif

static int init(const struct device *dev)
{
    core_device_init(dev->data);
    return 0;
}

DEVICE_DT_INST_DEFINE(0, init, NULL, &state, &core_kinds[CORE_ENTROPY], PRE_KERNEL_1, PRIORITY, API);
