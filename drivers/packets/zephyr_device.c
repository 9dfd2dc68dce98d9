#define DT_DRV_COMPAT monpro_packets

#include <errno.h>
#include <monpro/packets.h>

#include "core/zephyr_device.h"
#include "packets/packets.h"
#include "registers.h"

struct packets_device {
    struct core_device core;
    struct packets buffer;
};

int monpro_packets_receive(const struct device *dev, uint8_t *data, size_t capacity, struct monpro_peer *sender,
                           k_timeout_t timeout)
{
    if (!core_device_is(dev, CORE_PACKETS)) {
        return -ENODEV;
    }
    const struct packets_device *state = dev->data;
    while (!packets_are_waiting(&state->buffer)) {
        packets_enable_interrupt(&state->buffer);
        if (!monpro_await(dev, timeout)) {
            return -EAGAIN;
        }
    }
    const size_t size = packets_receive(&state->buffer, data, capacity, sender);
    return size != 0 ? (int)size : -EMSGSIZE;
}

int monpro_packets_send(const struct device *dev, const uint8_t *data, size_t size, struct monpro_peer receiver)
{
    if (!core_device_is(dev, CORE_PACKETS)) {
        return -ENODEV;
    }
    const struct packets_device *state = dev->data;
    if (size == 0 || size > PACKETS_LARGEST) {
        return -EINVAL;
    }
    monpro_claim(dev);
    packets_send(&state->buffer, data, size, receiver);
    return core_device_finish(dev, OPERATION_DONE);
}

/* The interrupt lasts as long as input waits, so the handler masks it and the thread enables it again. */
static void on_interrupt(const struct device *dev)
{
    struct packets_device *state = dev->data;
    packets_disable_interrupt(&state->buffer);
    k_sem_give(&state->core.event);
}

#define PACKETS_DEVICE_DEFINE(instance)                                                                                \
    static struct packets_device state_##instance = {.buffer = {CORE_DEVICE_REGISTERS(instance)}};                     \
    CORE_DEVICE_DEFINE(instance, CORE_PACKETS, state_##instance, on_interrupt)

DT_INST_FOREACH_STATUS_OKAY(PACKETS_DEVICE_DEFINE)
