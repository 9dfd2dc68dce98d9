#include "core/zephyr_device.h"

#include <errno.h>

const uint8_t core_kinds[CORE_KINDS] = {0};
atomic_t core_device_waiters;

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

bool core_device_take(const struct device *dev, const void *user, core_eraser *erase)
{
    struct core_device *core = dev->data;
    if (k_mutex_lock(&core->lock, K_NO_WAIT) != 0) {
        atomic_inc(&core_device_waiters);
        k_mutex_lock(&core->lock, K_FOREVER);
        atomic_dec(&core_device_waiters);
    }
    if (core->user == user && core->erase == erase) {
        return false;
    }
    if (core->erase != NULL) {
        core->erase(dev);
    }
    core->user = user;
    core->erase = erase;
    return true;
}

void core_device_release(const struct device *dev)
{
    struct core_device *core = dev->data;
    k_mutex_unlock(&core->lock);
}

void core_set_interrupt(unsigned irq, bool is_on)
{
    const unsigned key = irq_lock();
    if (is_on) {
        irq_enable(irq);
    } else {
        irq_disable(irq);
    }
    irq_unlock(key);
}

int monpro_claim(const struct device *dev)
{
    if (core_of(dev) == NULL) {
        return -ENODEV;
    }
    core_device_take(dev, k_current_get(), NULL);
    return 0;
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

DEVICE_API(crypto, core_refusing_api) = {
    .query_hw_caps = refuse_query,
    .cipher_begin_session = refuse_begin,
    .cipher_free_session = refuse_free,
};
#endif
