/* The part of port.h that is the same on bare metal and under a kernel. */
#include "port.h"

#include "cpu/vexriscv.h"
#include "packets/packets.h"
#include "ports/soc/soc.h"
#include "registers.h"
#include "system/system.h"
#include "uart/uart.h"

static const struct system system_control = {SYSTEM_REGISTERS};
static const struct uart uart = {UART_REGISTERS};

#ifdef PACKETS_REGISTERS
static const struct packets packet_buffer = {PACKETS_REGISTERS};
static const struct packets *const packets = &packet_buffer;
#else
static const struct packets *const packets = NULL;
#endif
enum { TAMPER_POLL_MILLISECONDS = 100 };

/* In start.S. */
extern const uint8_t link_key[PORT_LINK_KEY_SIZE];

const char *port_description(void)
{
    return system_description;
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

uint32_t port_milliseconds(void)
{
    return system_milliseconds(&system_control);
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
