/* Stands in for the service, so that tests can work the port and the SoC directly.
 * A command is a letter and three 32-bit arguments, little-endian; see exerciser.py. */
#include <string.h>

#include "mmio.h"
#include "port.h"
#include "registers.h"

static _Alignas(4) uint8_t workspace[8192];
static uint32_t heartbeats;
static volatile uint32_t initialised = 0x600d;

/* Meanwhile every datagram is sent back. */
static void receive(void *data, size_t size)
{
    static uint8_t datagram[PACKETS_LARGEST];
    for (size_t done = 0; (done += port_uart_read((uint8_t *)data + done, size - done)) != size;) {
        struct monpro_peer peer;
        const size_t received = port_packet_receive(datagram, sizeof datagram, &peer);
        if (received != 0)
            port_packet_send(datagram, received, peer);
        port_idle(1000);
    }
}

static void answer(uint32_t value)
{
    port_uart_write((const uint8_t *)&value, sizeof value);
}

#define SIXTY_FOUR_TIMES(instruction, address)                                                                         \
    __asm__ volatile(".rept 64\n" instruction "\n.endr" : : "r"(address) : "t0", "memory")

/* The cycles of the second round, when the code is in the cache. */
static uint32_t time_accesses(uintptr_t address, uint32_t kind)
{
    uint64_t cycles = 0;
    for (volatile int round = 0; round != 2; round++) {
        const uint64_t start = port_cycles();
        if (kind == 1)
            SIXTY_FOUR_TIMES("lw t0, 0(%0)", address);
        if (kind == 2)
            SIXTY_FOUR_TIMES("sw zero, 0(%0)", address);
        cycles = port_cycles() - start;
    }
    return (uint32_t)cycles;
}

static uint32_t work(uint32_t rounds)
{
    heartbeats = 0;
    port_begin_request();
    const uint64_t start = port_cycles();
    while (rounds-- != 0)
        port_keep_alive();
    return (uint32_t)(port_cycles() - start);
}

static uint32_t sleep(uint32_t milliseconds)
{
    const uint32_t start = port_milliseconds();
    port_idle(milliseconds);
    return port_milliseconds() - start;
}

static __attribute__((noinline)) void leave_on_stack(void)
{
    uint8_t local[256];
    receive(local, sizeof local);
}

static __attribute__((noinline)) uint32_t recurse(uint32_t depth)
{
    volatile uint32_t frame[64];
    frame[0] = depth;
    return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

static uint32_t run(uint32_t command, uint32_t first, uint32_t second, uint32_t third)
{
    switch (command) {
    case 'w':
        receive(workspace, first);
        return 0;
    case 'r':
        port_uart_write(workspace, first);
        return 0;
    case 'c':
        return (uint8_t *)memcpy(workspace + first, workspace + second, third) - workspace;
    case 'm':
        return (uint8_t *)memmove(workspace + first, workspace + second, third) - workspace;
    case 's':
        return (uint8_t *)memset(workspace + first, (int)second, third) - workspace;
    case '=':
        return (uint32_t)memcmp(workspace + first, workspace + second, third);
    case 'L':
        return mmio_read(first);
    case 'S':
        mmio_write(first, second);
        return 0;
    case 'J':
        return ((uint32_t(*)(void))first)();
    case 'i':
        return initialised++;
    case 'a':
        return time_accesses(first, second);
    case 'k':
        return work(first);
    case 'h':
        return heartbeats;
    case 'z':
        return sleep(first);
    case 'l':
        leave_on_stack();
        return 0;
    case 'e':
        port_erase_stale_data();
        return 0;
    case 'o':
        return recurse(first);
    case 'K':
        return port_link_key() != NULL ? port_link_key()[first] : 256;
    case 'R':
        port_reset();
    default:
        __builtin_trap();
    }
}

void service_heartbeat(void)
{
    heartbeats++;
}

_Noreturn void service_run(void)
{
    answer(port_reset_cause());
    for (;;) {
        uint32_t words[4];
        receive(words, sizeof words);
        answer(run(words[0], words[1], words[2], words[3]));
    }
}
