/* The device of a prime or a binary engine. */
#pragma once

#include "core/zephyr_device.h"
#include "engine/engine.h"

struct engine_device {
    struct core_device core;
    struct engine engine;
};

static inline const struct engine *engine_of(const struct device *dev)
{
    const struct engine_device *state = dev->data;
    return &state->engine;
}

static inline const struct engine *engine_device_claim(const struct device *dev, core_eraser *erase)
{
    core_device_take(dev, k_current_get(), erase);
    return engine_of(dev);
}

/* The engine's own watchdog ends every command, so the interrupt always comes. */
static inline void engine_device_wait(const struct engine *engine)
{
    struct engine_device *state = CONTAINER_OF(engine, struct engine_device, engine);
    k_sem_take(&state->core.event, K_FOREVER);
}

static inline void engine_device_interrupt(const struct device *dev)
{
    struct engine_device *state = dev->data;
    engine_acknowledge(&state->engine);
    k_sem_give(&state->core.event);
}

#define ENGINE_DEVICE_DEFINE(instance, kind)                                                                           \
    static struct engine_device state_##instance = {                                                                   \
        .engine = {CORE_DEVICE_REGISTERS(instance), CORE_DEVICE_MEMORY(instance), engine_device_wait}};                \
    CORE_DEVICE_DEFINE(instance, kind, state_##instance, engine_device_interrupt)
