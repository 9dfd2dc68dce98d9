/* Runs what the Zephyr drivers wrap, with the CPU taking real interrupts. A flag stands where they have a semaphore.
 * A command is four words and its data, as for the exerciser; its answer is one word. */
#include "binary/operations.h"
#include "des/operations.h"
#include "entropy/operations.h"
#include "packets/packets.h"
#include "port.h"
#include "prime/operations.h"
#include "system/system.h"
#include "uart/uart.h"

enum { SLOT_WORDS = 128, SLOTS = 9, MACHINE_EXTERNAL = 11, MACHINE_CALL = 11, MACHINE_INTERRUPTS = 1 << 3 };

/* The tests' operands. */
static union {
    uint32_t slots[SLOTS][SLOT_WORDS];
    uint8_t bytes[SLOTS * SLOT_WORDS * sizeof(uint32_t)];
} store;
enum { OUT, MODULUS, R_SQUARED, LEFT, RIGHT, CURVE_A, CURVE_B, ORDER, KEY };

static volatile bool signalled[32];
static volatile uint32_t taken[32];
static volatile uint32_t calls;
static volatile uintptr_t tick_pending;

/* Interrupts are off from the look until the wait, or one between them would be waited for in vain. */
static void await(unsigned irq)
{
    __asm__ volatile("csrci mstatus, 8" : : : "memory");
    while (!signalled[irq]) {
        __asm__ volatile("wfi; csrsi mstatus, 8; nop; nop; csrci mstatus, 8" : : : "memory");
    }
    __asm__ volatile("csrsi mstatus, 8" : : : "memory");
    signalled[irq] = false;
}

static void wait_for_prime(const struct engine *engine)
{
    (void)engine;
    await(PRIME_IRQ);
}

static void wait_for_binary(const struct engine *engine)
{
    (void)engine;
    await(BINARY_IRQ);
}

static void wait_for_des(const struct des *engine)
{
    (void)engine;
    await(DES_IRQ);
}

static const struct engine prime = {PRIME_REGISTERS, PRIME_MEMORY, wait_for_prime};
static const struct engine binary = {BINARY_REGISTERS, BINARY_MEMORY, wait_for_binary};
static const struct des des = {DES_REGISTERS, DES_MEMORY, wait_for_des};
static const struct uart uart = {UART_REGISTERS};
static const struct packets packets = {PACKETS_REGISTERS};
static const struct system system_control = {SYSTEM_REGISTERS};

static void handle(unsigned irq)
{
    if (irq == PRIME_IRQ) {
        engine_acknowledge(&prime);
    } else if (irq == BINARY_IRQ) {
        engine_acknowledge(&binary);
    } else if (irq == DES_IRQ) {
        des_acknowledge(&des);
    } else if (irq == UART_IRQ) {
        uart_disable_interrupt(&uart);
    } else if (irq == PACKETS_IRQ) {
        packets_disable_interrupt(&packets);
    } else if (irq == TIMER0_IRQ) {
        *(volatile uint8_t *)tick_pending = 1;
    }
    taken[irq]++;
    signalled[irq] = true;
}

__attribute__((interrupt("machine"), aligned(4))) static void on_trap(void)
{
    uint32_t cause = 0;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause == MACHINE_CALL) {
        calls++;
        __asm__ volatile("csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0" : : : "t0");
        return;
    }
    if (cause != (1U << 31 | MACHINE_EXTERNAL)) {
        port_reset();
    }
    uint32_t lines = 0;
    __asm__ volatile("csrc mip, %1; csrr %0, 0xfc0" : "=r"(lines) : "r"(1U << MACHINE_EXTERNAL));
    for (unsigned irq = 0; lines != 0; irq++, lines >>= 1) {
        if (lines & 1) {
            handle(irq);
        }
    }
}

static void receive(void *data, size_t size)
{
    for (uint8_t *next = data; size != 0;) {
        const size_t part = uart_read(&uart, next, size);
        next += part;
        size -= part;
        if (part == 0) {
            system_set_idle(&system_control, UINT16_MAX);
            uart_enable_interrupt(&uart);
            await(UART_IRQ);
            system_set_idle(&system_control, 0);
        }
    }
}

static uint32_t echo_datagram(void)
{
    while (!packets_are_waiting(&packets)) {
        packets_enable_interrupt(&packets);
        await(PACKETS_IRQ);
    }
    struct monpro_peer peer;
    const size_t size = packets_receive(&packets, store.bytes, PACKETS_LARGEST, &peer);
    packets_send(&packets, store.bytes, size, peer);
    return size;
}

/* What Zephyr's kernel needs of the CPU besides: hart 0, the mask register read back, and ecall. */
static uint32_t try_kernel_instructions(void)
{
    uint32_t hart = 1;
    uint32_t mask = 0;
    __asm__ volatile("csrr %0, mhartid; csrr %1, 0xbc0; fence; ecall" : "=r"(hart), "=r"(mask) : : "memory");
    return hart == 0 && mask == UINT32_MAX ? calls : 0;
}

static uint32_t run(uint32_t command, uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t(*slots)[SLOT_WORDS] = store.slots;
    const struct monpro_modulus modulus = {{slots[MODULUS], first}, slots[R_SQUARED]};
    const struct monpro_number multiplier = {slots[RIGHT], second};
    const struct monpro_binary_curve curve = {
        modulus.value, {slots[ORDER], second}, slots[CURVE_A], slots[CURVE_B], slots[R_SQUARED]};
    uint32_t *out = slots[third % SLOTS];
    switch (command) {
    case 'w':
        receive(store.bytes + second, first);
        return 0;
    case 'r':
        uart_write(&uart, store.bytes + second, first);
        return 0;
    case 'i':
        return taken[first];
    case 'p':
        return operate_prime_prepare(&prime, &modulus);
    case 'm':
        return operate_prime_multiply(&prime, out, slots[LEFT], slots[RIGHT], &modulus);
    case 'x':
        return operate_prime_power(&prime, out, slots[LEFT], multiplier, &modulus);
    case 'P':
        return operate_prime_point_multiply(&prime, out, multiplier, slots[LEFT],
                                            &(struct monpro_prime_curve){modulus, slots[CURVE_A], slots[CURVE_B]});
    case 'z':
        operate_prime_erase(&prime);
        return 0;
    case 'g':
        return operate_binary_multiply(&binary, out, slots[LEFT], slots[RIGHT], modulus.value);
    case 'c':
        return operate_binary_prepare(&binary, &curve);
    case 'G':
        return operate_binary_point_multiply(&binary, out, slots[RIGHT], slots[LEFT], &curve);
    case 'd': {
        uint8_t *key = (uint8_t *)slots[KEY];
        const struct monpro_des_cipher cipher = {key, second, third & 1, third & 2 ? key + 24 : NULL};
        const enum operation_result result = operate_des(&des, store.bytes + (third >> 2), first, &cipher);
        port_invalidate_data_cache();
        return result;
    }
    case 'e':
        return operate_entropy(&entropy_core, &sha_core, store.bytes, first);
    case 'n':
        return echo_datagram();
    case 'k':
        return try_kernel_instructions();
    /* Zephyr's LiteX drivers reach narrow registers a byte at a time. */
    case 'b':
        *(volatile uint8_t *)first = (uint8_t)second;
        return 0;
    case 'B':
        return *(volatile uint8_t *)first;
    case 'l':
        mmio_write(first, second);
        return 0;
    case 'L':
        return mmio_read(first);
    case 't':
        /* The cycles that `third` ticks take, which the handler acknowledges at `first` after `second` starts them. */
        tick_pending = first;
        *(volatile uint8_t *)second = 1;
        await(TIMER0_IRQ);
        const uint32_t start = (uint32_t)port_cycles();
        for (; third != 0; third--) {
            await(TIMER0_IRQ);
        }
        *(volatile uint8_t *)second = 0;
        return (uint32_t)port_cycles() - start;
    case 'u':
        /* Takes the byte that follows the command, by way of the three registers named. */
        while (*(volatile uint8_t *)first != 0) {
        }
        const uint8_t byte = *(volatile uint8_t *)second;
        *(volatile uint8_t *)third = 1 << 1;
        return byte;
    default:
        return UINT32_MAX;
    }
}

void service_heartbeat(void)
{
}

void service_run(void)
{
    __asm__ volatile("csrw mtvec, %0; csrs mie, %1; csrs mstatus, %2"
                     :
                     : "r"(on_trap), "r"(1U << MACHINE_EXTERNAL), "r"(MACHINE_INTERRUPTS));
    for (;;) {
        uint32_t words[4];
        receive(words, sizeof words);
        /* So that the tests' probes can plan for a cycle of this command. */
        system_set_busy(&system_control, true);
        (void)port_cycles();
        const uint32_t answer = run(words[0], words[1], words[2], words[3]);
        (void)port_cycles();
        system_set_busy(&system_control, false);
        uart_write(&uart, (const uint8_t *)&answer, sizeof answer);
    }
}
