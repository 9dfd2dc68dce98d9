/* port.h on the SoC. Interrupt lines are polled: no handler runs at a moment that depends on the outside, so cycle
 * counts are exact. */
#include "port.h"

#include "cpu/vexriscv.h"
#include "packets/packets.h"
#include "ports/soc/links.h"
#include "ports/soc/system_hooks.h"
#include "ports/soc/wait.h"
#include "registers.h"
#include "system/system.h"
#include "timer/timer.h"
#include "uart/uart.h"
#include "wire.h"

static const struct system system_control = {SYSTEM_REGISTERS};
static const struct timer timer = {TIMER0_REGISTERS};
static const struct uart uart = {UART_REGISTERS};

#ifdef PACKETS_REGISTERS
static const struct packets packet_buffer = {PACKETS_REGISTERS};
static const struct packets *const packets = &packet_buffer;
#else
static const struct packets *const packets = NULL;
#endif
enum { HEARTBEAT_INTERRUPT = 1U << TIMER0_IRQ, TAMPER_POLL_MILLISECONDS = 100 };

/* In start.S. */
extern const uint8_t link_key[PORT_LINK_KEY_SIZE];
void erase_stack(void);
void call_without_secrets(void (*function)(void));
_Noreturn void soc_main(void);

const char *port_description(void)
{
    return system_hooks.description;
}

size_t port_uart_read(uint8_t *data, size_t capacity)
{
    system_feed_watchdog(&system_control);
    return uart_read(&uart, data, capacity);
}

void port_uart_write(const uint8_t *data, size_t size)
{
    system_feed_watchdog(&system_control);
    uart_write(&uart, data, size);
}

void port_feed_watchdog(void)
{
    system_feed_watchdog(&system_control);
}

void port_uart_speed_up(void)
{
    uart_speed_up(&uart);
}

size_t port_packet_receive(uint8_t *data, size_t capacity, struct monpro_peer *sender)
{
    return packets != NULL ? packets_receive(packets, data, capacity, sender) : 0;
}

void port_packet_send(const uint8_t *data, size_t size, struct monpro_peer receiver)
{
    if (packets != NULL)
        packets_send(packets, data, size, receiver);
}

static const uint8_t *other_link_key;

void port_override_link_key(const uint8_t *key)
{
    other_link_key = key;
    if (packets != NULL)
        packets_set_silent(packets, port_link_key() == NULL);
}

void port_override_addresses(uint64_t station, uint32_t address)
{
    if (packets != NULL)
        packets_set_addresses(packets, station, address);
}

const uint8_t *port_link_key(void)
{
    const uint8_t *key = other_link_key != NULL ? other_link_key : link_key;
    uint8_t any_bits = 0;
    for (size_t index = 0; index != sizeof link_key; index++)
        any_bits |= key[index];
    return packets != NULL && any_bits != 0 ? key : NULL;
}

uint64_t port_cycles(void)
{
    return timer_cycles(&timer);
}

uint32_t port_milliseconds(void)
{
    return system_milliseconds(&system_control);
}

void soc_wait_for_interrupt(unsigned irq)
{
    while ((cpu_pending_interrupts() & (1U << irq | HEARTBEAT_INTERRUPT)) == 0) {
    }
    port_keep_alive();
}

void port_idle(uint32_t milliseconds)
{
    system_set_busy(&system_control, false);
    system_set_idle(&system_control, milliseconds);
    call_without_secrets(system_hooks.sleep);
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

void port_invalidate_data_cache(void)
{
    cpu_flush_data_cache();
}

_Noreturn void port_reset(void)
{
    system_restart(&system_control, SYSTEM_CAUSE_REQUESTED);
}

enum reset_cause port_reset_cause(void)
{
    _Static_assert(RESET_POWER == SYSTEM_CAUSE_POWER && RESET_REQUESTED == SYSTEM_CAUSE_REQUESTED &&
                       RESET_TRAP == SYSTEM_CAUSE_TRAP && RESET_BUS_FAULT == SYSTEM_CAUSE_BUS_FAULT &&
                       RESET_WATCHDOG == SYSTEM_CAUSE_WATCHDOG && RESET_TAMPER == SYSTEM_CAUSE_TAMPER,
                   "the causes are numbered as in the gateware");
    return (enum reset_cause)system_reset_cause(&system_control);
}

__attribute__((weak)) void service_prepare(bool was_tampered_with)
{
    (void)was_tampered_with;
}

void soc_main(void)
{
    cpu_watch_interrupts(UINT32_MAX);
    uart_enable_interrupt(&uart);
    if (packets != NULL)
        packets_enable_interrupt(packets);
    /* A reset scrubs the engines' block RAM, but not the prime engine's lanes. */
    port_scrub_engines();
    service_prepare(port_reset_cause() == RESET_TAMPER || system_is_tampered_with(&system_control));
    /* The secrets are erased by now. No new ones come in while the tampering lasts. */
    while (system_is_tampered_with(&system_control)) {
        uart_discard(&uart);
        port_idle(TAMPER_POLL_MILLISECONDS);
    }
    service_run();
}
