/* The library takes its turn on each device like any other thread. What it leaves in an engine stays there, until the
 * device erases it for another user. */
#include <zephyr/devicetree.h>

#include "core/zephyr_device.h"
#include "ports/hosted/kernel.h"
#include "registers.h"

struct shared_engine {
    const struct device *dev;
    unsigned line; /* As the archive knows it. */
    unsigned irq;  /* As the devicetree has it. */
    void (*erase_contents)(void);
};

static void hand_over(const struct device *dev);

#define SHARED_ENGINE(name, NAME)                                                                                      \
    {                                                                                                                  \
        DEVICE_DT_GET(DT_NODELABEL(name##_engine)), NAME##_IRQ, DT_IRQN(DT_NODELABEL(name##_engine)),                  \
            monpro_hosted_erase_##name                                                                                 \
    }

static const struct shared_engine engines[] = {
#ifdef PRIME_REGISTERS
    SHARED_ENGINE(prime, PRIME),
#endif
#ifdef BINARY_REGISTERS
    SHARED_ENGINE(binary, BINARY),
#endif
    {NULL},
};

#define FOR_EACH_ENGINE(engine) for (const struct shared_engine *engine = engines; engine->dev != NULL; engine++)

/* It has the hash core too. Its mutex is taken first, and so guards all of the library's own state. */
static const struct device *const source = DEVICE_DT_GET(DT_NODELABEL(entropy_source));
static k_tid_t last_thread;

const uint32_t monpro_kernel_polls = CONFIG_MONPRO_CRYPTO_POLLS;

static void hand_over(const struct device *dev)
{
    FOR_EACH_ENGINE(engine)
    {
        if (engine->dev == dev) {
            engine->erase_contents();
            core_set_interrupt(engine->irq, true);
        }
    }
}

bool monpro_kernel_take_cores(void)
{
    core_device_take(source, engines, NULL);
    FOR_EACH_ENGINE(engine)
    {
        /* Else every routine that is polled would end with an interrupt. */
        if (core_device_take(engine->dev, engines, hand_over)) {
            core_set_interrupt(engine->irq, false);
        }
    }
    const k_tid_t previous = last_thread;
    last_thread = k_current_get();
    return previous != last_thread;
}

/* In the opposite order, as priority inheritance needs. */
void monpro_kernel_release_cores(void)
{
    for (size_t count = ARRAY_SIZE(engines) - 1; count != 0; count--) {
        core_device_release(engines[count - 1].dev);
    }
    core_device_release(source);
}

bool monpro_kernel_cores_are_wanted(void)
{
    return atomic_get(&core_device_waiters) != 0;
}

/* A core without a device is polled on. */
bool monpro_kernel_await_core(unsigned irq)
{
    bool is_done = true;
    FOR_EACH_ENGINE(engine)
    {
        if (engine->line == irq) {
            struct core_device *core = engine->dev->data;
            core_set_interrupt(engine->irq, true);
            is_done = k_sem_take(&core->event, K_TICKS(1)) == 0;
            core_set_interrupt(engine->irq, false);
        }
    }
    return is_done;
}
