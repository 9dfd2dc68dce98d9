/* As much of Zephyr's device model as the drivers use. Each driver has one instance, `device_` and its compatible. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct device {
    const void *config;
    const void *api;
    void *data;
};

bool device_is_ready(const struct device *dev);

#define CONTAINER_OF(member, type, name) ((type *)((char *)(member)-offsetof(type, name)))
#define DEVICE_NAMED(compatible) DEVICE_JOINED(compatible)
#define DEVICE_JOINED(compatible) device_##compatible
#define DT_INST_FOREACH_STATUS_OKAY(define) define(0)
#define DT_INST_REG_ADDR_BY_NAME(instance, name) 0
#define DT_INST_PROP(instance, name) 0
#define DEVICE_DT_INST_DEFINE(instance, init, power, state, settings, level, priority, functions)                      \
    const struct device DEVICE_NAMED(DT_DRV_COMPAT) = {.config = settings, .api = functions, .data = state}
