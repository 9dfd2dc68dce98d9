#pragma once

#include <zephyr/kernel.h>

/* Takes the semaphore, or returns once the kernel is idle after that much wall time. For one thread. */
void monpro_simulator_await(struct k_sem *semaphore, uint32_t milliseconds);
