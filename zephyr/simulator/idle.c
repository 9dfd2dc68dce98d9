/* The simulator stops the clock while the system core says that the CPU only waits for input. */
#include <timeout_q.h>
#include <zephyr/kernel.h>

#include "cpu/vexriscv.h"
#include "simulator.h"
#include "system/system.h"

/* The kernel says "never" by a count of ticks that differs between its releases. Each is above this one. */
#define NEVER (1U << 30)

static const struct system system_control = {DT_REG_ADDR(DT_NODELABEL(system))};
static struct k_sem *awaited;
static uint32_t deadline;

void monpro_simulator_await(struct k_sem *semaphore, uint32_t milliseconds)
{
    deadline = system_milliseconds(&system_control) + milliseconds;
    awaited = semaphore;
    k_sem_take(semaphore, K_FOREVER);
    awaited = NULL;
}

static int32_t milliseconds_left(void)
{
    return awaited != NULL ? (int32_t)(deadline - system_milliseconds(&system_control)) : INT32_MAX;
}

/* Returns at an interrupt, or when the time is over. */
static void rest(uint32_t milliseconds)
{
    system_set_idle(&system_control, milliseconds);
    while (system_is_idle(&system_control) && cpu_pending_interrupts() == 0) {
    }
    system_set_idle(&system_control, 0);
}

void arch_cpu_idle(void)
{
    const int32_t left = milliseconds_left();
    if (awaited != NULL) {
        system_feed_watchdog(&system_control);
    }
    if (left > 0 && (uint32_t)z_get_next_timeout_expiry() >= NEVER) {
        rest((uint32_t)left);
    } else if (left > 0) {
        __asm__ volatile("wfi");
    }
    irq_unlock(MSTATUS_IEN);
    if (milliseconds_left() <= 0) {
        k_sem_give(awaited);
    }
}
