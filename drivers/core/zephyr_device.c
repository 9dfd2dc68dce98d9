#include "core/zephyr_device.h"

#include <errno.h>

const uint8_t core_kinds[CORE_KINDS] = {0};

bool core_device_is(const struct device *dev, enum core_kind kind)
{
    return device_is_ready(dev) && dev->config == &core_kinds[kind];
}

/* NULL for any other device. */
static struct core_device *core_of(const struct device *dev)
{
    for (enum core_kind kind = 0; kind != CORE_KINDS; kind++) {
        if (core_device_is(dev, kind)) {
            return dev->data;
        }
    }
    return NULL;
}

void core_device_init(struct core_device *core)
{
    k_mutex_init(&core->lock);
    k_sem_init(&core->event, 0, 1);
}

int monpro_claim(const struct device *dev)
{
    struct core_device *core = core_of(dev);
    return core != NULL ? k_mutex_lock(&core->lock, K_FOREVER) : -ENODEV;
}

int monpro_release(const struct device *dev)
{
    struct core_device *core = core_of(dev);
    return core != NULL ? k_mutex_unlock(&core->lock) : -ENODEV;
}

bool monpro_await(const struct device *dev, k_timeout_t timeout)
{
    struct core_device *core = core_of(dev);
    return core != NULL && k_sem_take(&core->event, timeout) == 0;
}

int core_device_finish(const struct device *dev, enum operation_result result)
{
    static const int errors[] = {
        [OPERATION_REFUSED] = -EINVAL, [OPERATION_AT_INFINITY] = -EDOM, [OPERATION_FAULT] = -EIO};
    monpro_release(dev);
    return errors[result];
}

#ifdef CONFIG_CRYPTO
#include <zephyr/crypto/crypto.h>

static int refuse_query(const struct device *dev)
{
    ARG_UNUSED(dev);
    return -ENODEV;
}

static int refuse_begin(const struct device *dev, struct cipher_ctx *ctx, enum cipher_algo algo, enum cipher_mode mode,
                        enum cipher_op direction)
{
    ARG_UNUSED(ctx);
    ARG_UNUSED(algo);
    ARG_UNUSED(mode);
    ARG_UNUSED(direction);
    return refuse_query(dev);
}

static int refuse_free(const struct device *dev, struct cipher_ctx *ctx)
{
    ARG_UNUSED(ctx);
    return refuse_query(dev);
}

/* Not a DEVICE_API, so that DEVICE_API_IS() does not take these cores for ciphers. */
const struct crypto_driver_api core_refusing_api = {
    .query_hw_caps = refuse_query,
    .cipher_begin_session = refuse_begin,
    .cipher_free_session = refuse_free,
};
#endif
