/* What holds for the engines and the packet buffer alike.
 *
 * Every function is for threads in supervisor mode, not for interrupt handlers. Threads take turns on a core's mutex,
 * and sleep while it works. The results are:
 *   0        done
 *   -EINVAL  an argument breaks the function's contract
 *   -ENODEV  the device is another kind of core, no core at all, or not ready. Nothing was touched
 *   -EDOM    the product is the point at infinity
 *   -EIO     the engine found a parity error or hung. The output is zeroed, and the engine works again */
#pragma once

#include <zephyr/device.h>
#include <zephyr/kernel.h>

/* Keeps other threads from the core, across several calls or for the register-level drivers. Claims nest.
 * What the functions here or the library left in the core is erased before another thread gets it. What you write to
 * its registers yourself is yours to erase. Do not call the library while you hold a claim. */
int monpro_claim(const struct device *dev);
int monpro_release(const struct device *dev);

/* Sleeps until the core's interrupt; false after `timeout`, or if it is no core. May return early, so look at the core
 * afterwards. */
bool monpro_await(const struct device *dev, k_timeout_t timeout);
