/* The rest of port.h, without an operating system. Interrupt lines are polled: no handler runs at a moment that depends
 * on the outside, so cycle counts are exact. */
#include "system/system.h"

#include "cpu/vexriscv.h"
#include "port.h"
#include "ports/baremetal/links.h"
#include "ports/soc/soc.h"
#include "ports/soc/wait.h"
#include "timer/timer.h"
#include "wire.h"

enum { HEARTBEAT_INTERRUPT = 1U << TIMER0_IRQ };

static const struct system system_control = {SYSTEM_REGISTERS};
static const struct timer timer = {TIMER0_REGISTERS};

/* In registers.S. */
void call_without_secrets(void (*function)(void));

/* For start.S. */
_Noreturn void baremetal_main(void);

uint64_t port_cycles(void)
{
    return timer_cycles(&timer);
}

void soc_wait_for_interrupt(unsigned irq)
{
    while ((cpu_pending_interrupts() & (1U << irq | HEARTBEAT_INTERRUPT)) == 0) {
    }
    port_keep_alive();
}

static void poll_links(void)
{
    while (system_is_idle(&system_control) && (cpu_pending_interrupts() & LINK_INTERRUPTS) == 0)
        system_feed_watchdog(&system_control);
}

void port_idle(uint32_t milliseconds)
{
    system_set_busy(&system_control, false);
    system_set_idle(&system_control, milliseconds);
    call_without_secrets(poll_links);
    system_set_idle(&system_control, 0);
}

void port_begin_request(void)
{
    system_set_busy(&system_control, true);
    system_feed_watchdog(&system_control);
    erase_stack(); /* So that erasing it afterwards takes a time that depends on this request alone. */
    cpu_flush_data_cache();
    cpu_flush_instruction_cache();
    timer_restart(&timer, WIRE_HEARTBEAT_CYCLES);
}

void port_keep_alive(void)
{
    if (cpu_pending_interrupts() & HEARTBEAT_INTERRUPT) {
        timer_acknowledge(&timer);
        system_feed_watchdog(&system_control);
        service_heartbeat();
    }
}

void baremetal_main(void)
{
    cpu_watch_interrupts(UINT32_MAX);
    soc_main();
}
