/* The service's thread: its sleep, its watchdog and its end. */
#include <monpro/service.h>
#include <zephyr/fatal.h>

#include "../simulator/simulator.h"
#include "core/zephyr_device.h"
#include "ports/hosted/kernel.h"
#include "system/system.h"

#define UART DT_NODELABEL(uart0)
#define PACKETS DT_NODELABEL(packet_buffer)

/* The watchdog waits for 2^24 cycles. */
#define FEEDING_PERIOD K_CYC(1 << 22)

static const struct system system_control = {DT_REG_ADDR(DT_NODELABEL(system))};
static K_SEM_DEFINE(input, 0, 1);
static k_tid_t service;

static void watch_links(bool is_on)
{
    core_set_interrupt(DT_IRQN(UART), is_on);
#if DT_NODE_EXISTS(PACKETS)
    core_set_interrupt(DT_IRQN(PACKETS), is_on);
#endif
}

/* A link's line stays high until the service has read its input. */
static void on_input(const void *unused)
{
    ARG_UNUSED(unused);
    watch_links(false);
    k_sem_give(&input);
}

void monpro_kernel_await_input(uint32_t milliseconds)
{
    watch_links(true);
    if (IS_ENABLED(CONFIG_MONPRO_SIMULATOR_RESTS_WITH_SERVICE)) {
        monpro_simulator_await(&input, milliseconds);
    } else {
        k_sem_take(&input, K_MSEC(milliseconds));
    }
    watch_links(false);
}

/* While the service runs it feeds the watchdog itself. So that ends a service or a kernel that hangs, and no other
 * thread can cost the keys by taking its time. */
static void feed_for_service(struct k_timer *timer)
{
    ARG_UNUSED(timer);
    if (k_current_get() != service) {
        system_feed_watchdog(&system_control);
    }
}

/* Nothing in RAM can be trusted any more: start afresh. */
void k_sys_fatal_error_handler(unsigned int reason, const struct arch_esf *frame)
{
    ARG_UNUSED(reason);
    ARG_UNUSED(frame);
    system_restart(&system_control, SYSTEM_CAUSE_TRAP);
}

void monpro_service_run(void)
{
    static struct k_timer feeding;
    IRQ_CONNECT(DT_IRQN(UART), DT_IRQ(UART, priority), on_input, NULL, 0);
#if DT_NODE_EXISTS(PACKETS)
    IRQ_CONNECT(DT_IRQN(PACKETS), DT_IRQ(PACKETS, priority), on_input, NULL, 0);
#endif
    if (!IS_ENABLED(CONFIG_MONPRO_SIMULATOR_RESTS_WITH_SERVICE)) {
        service = k_current_get();
        k_timer_init(&feeding, feed_for_service, NULL);
        k_timer_start(&feeding, FEEDING_PERIOD, FEEDING_PERIOD);
    }
    monpro_hosted_serve();
}
