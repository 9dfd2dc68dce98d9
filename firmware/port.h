/* What the service needs from the system beneath it. ports/soc/ defines it, with ports/baremetal/ or
 * ports/hosted/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "packets/include/monpro/peer.h"

/* The calls in the other direction, which the service defines. The first is optional, and comes at once after a reset.
 * The second waits until the tamper input is low. */
void service_prepare(bool was_tampered_with);
_Noreturn void service_run(void);
void service_heartbeat(void);

/* The cores. */
extern const struct sha sha_core;
extern const struct entropy entropy_core;
extern const struct flash flash_chip; /* Only with FLASH_REGISTERS. */
extern const struct des des_engine;   /* Only with DES_REGISTERS, and the next two likewise. */
extern const struct aes aes_engine;
extern const struct inverter inverter_core;

/* A JSON object that describes this build. */
const char *port_description(void);

/* The engines, in a SoC that has them. */
extern const struct engine prime_engine;
extern const struct engine binary_engine;
extern const struct lattice lattice_engine; /* Its driver scrubs it after each use. */

/* Moves up to `capacity` received bytes to `data` and returns their number. Never waits. */
size_t port_uart_read(uint8_t *data, size_t capacity);

/* Returns once every byte is queued. */
void port_uart_write(const uint8_t *data, size_t size);

/* The two above do this themselves. */
void port_feed_watchdog(void);

/* Sends what is queued, and changes to WIRE_FAST_BAUD_RATE until the host speaks at the slow rate again. */
void port_uart_speed_up(void);

/* Takes the oldest datagram and returns its size, or 0 if none waits. Empty ones, and those over `capacity`, are
 * dropped. Never waits. Without Ethernet nothing ever arrives. */
size_t port_packet_receive(uint8_t *data, size_t capacity, struct monpro_peer *sender);

/* Queues a datagram of 1 to 1472 bytes. It is dropped if the network has stalled. */
void port_packet_send(const uint8_t *data, size_t size, struct monpro_peer receiver);

enum { PORT_LINK_KEY_SIZE = 32 };

/* The override, else the key that was put into the firmware's image. NULL if that is all zeros. */
const uint8_t *port_link_key(void);

/* `key` must last, and NULL is none. From the first call on, Ethernet is off while there is no link key. */
void port_override_link_key(const uint8_t *key);

/* The MAC and IP addresses. 0 stands for the bitstream's. */
void port_override_addresses(uint64_t station, uint32_t address);

/* Clock cycles since power-on. */
uint64_t port_cycles(void);

/* Time for time-outs; wraps after 49 days. In a simulator this is wall time, however slowly the cycles pass. */
uint32_t port_milliseconds(void);

/* Sleeps until a link has input or `milliseconds` have passed. May return earlier. */
void port_idle(uint32_t milliseconds);

/* Puts the CPU's caches and the heartbeat timer in one fixed state, so that equal work takes equal cycles.
 * Under a kernel, other threads may use the engines and the hash core during this call and during port_idle(). */
void port_begin_request(void);

/* Calls service_heartbeat() once in every WIRE_HEARTBEAT_CYCLES after port_begin_request(), and otherwise costs a few
 * cycles. Waiting for an engine does this already; long work on the CPU calls it in its outer loop. */
void port_keep_alive(void);

/* Forgets every line, as is needed after a DMA master has written to RAM that the cache may hold. */
void port_invalidate_data_cache(void);

/* Erases the memory and the registers of every engine. */
void port_scrub_engines(void);

/* Erases what finished calls left behind: the stack below the caller, the data cache and the CPU's scratch registers.
 */
void port_erase_stale_data(void);

/* The same without the data cache. That is written through, so a line goes stale only when it is invalidated: this is
 * enough if every secret that was in the cache at that time is still in RAM, or has been read again since. */
void port_erase_stack(void);

/* Resets the whole SoC. Starting up erases all RAM. */
_Noreturn void port_reset(void);

enum reset_cause { RESET_POWER, RESET_REQUESTED, RESET_TRAP, RESET_BUS_FAULT, RESET_WATCHDOG, RESET_TAMPER };

/* Why the firmware last started. */
enum reset_cause port_reset_cause(void);
