/* LiteX's interrupt controller turns interrupts on before the kernel has a stack for them. So a first tick that comes
 * before the main thread crashes, as it does with fast ticks or painted stacks. That thread starts with them on. */
#include <zephyr/init.h>
#include <zephyr/irq.h>

static int lock_until_threads_run(void)
{
    (void)irq_lock();
    return 0;
}

SYS_INIT(lock_until_threads_run, PRE_KERNEL_1, 99);
