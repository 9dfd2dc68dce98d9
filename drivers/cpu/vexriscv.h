/* VexRiscv's own instructions and registers. */
#pragma once

#include <stdint.h>

/* Chooses the interrupt lines that cpu_pending_interrupts() shows, and that are taken while interrupts are on. */
static inline void cpu_watch_interrupts(uint32_t lines)
{
    __asm__ volatile("csrw 0xbc0, %0" : : "r"(lines));
}

/* The low half of the cycles since power-on. MonPro's own CPU has this counter, and LiteX's standard one does not. */
static inline uint32_t cpu_cycles(void)
{
    uint32_t cycles = 0;
    __asm__ volatile("csrr %0, mcycle" : "=r"(cycles));
    return cycles;
}

/* Needs no bus access. */
static inline uint32_t cpu_pending_interrupts(void)
{
    uint32_t lines = 0;
    __asm__ volatile("csrr %0, 0xfc0" : "=r"(lines) : : "memory");
    return lines;
}

/* The cache writes through, so this only forgets. It takes a cycle for each of the 128 lines. */
static inline void cpu_flush_data_cache(void)
{
    __asm__ volatile(".word 0x500f" : : : "memory");
}

static inline void cpu_flush_instruction_cache(void)
{
    __asm__ volatile("fence.i" : : : "memory");
}
