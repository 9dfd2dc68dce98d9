#include <zephyr/device.h>
#include <zephyr/kernel.h>

const struct device *unready_device;
const struct device device_uart = {.config = "another driver's", .data = "its data"};
const struct device device_without_data;
int locks_taken, locks_held;

bool device_is_ready(const struct device *dev)
{
    return dev != NULL && dev != unready_device;
}

int k_mutex_lock(struct k_mutex *mutex, k_timeout_t timeout)
{
    mutex->depth++;
    locks_taken++;
    locks_held++;
    return 0;
}

int k_mutex_unlock(struct k_mutex *mutex)
{
    mutex->depth--;
    locks_held--;
    return 0;
}
