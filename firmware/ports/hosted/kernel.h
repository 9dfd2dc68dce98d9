/* The seam between the archive that clang makes of the firmware, and the kernel that hosts it. zephyr/crypto/ is the
 * kernel's side. Its linker script also gives the symbols that cores.c and the assembly sources name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's side. What may block is called on the thread's own stack, with no secret in any register. */

/* False in an interrupt handler, and before threads run. */
bool monpro_kernel_may_block(void);

/* Waits until the calling thread has the engines, the hash core and the entropy source to itself. True if another
 * thread had them last. */
bool monpro_kernel_take_cores(void);
void monpro_kernel_release_cores(void);

/* Whether a thread waits for one of them. */
bool monpro_kernel_cores_are_wanted(void);

/* Sleeps until the core with that line of registers.h is done, or else gives false after a tick or two. */
bool monpro_kernel_await_core(unsigned irq);

/* How often a core is polled before the thread sleeps. */
extern const uint32_t monpro_kernel_polls;

/* Sleeps until a link has input, or for that long. */
void monpro_kernel_await_input(uint32_t milliseconds);

uint64_t monpro_kernel_cycles(void);
uint32_t monpro_kernel_milliseconds(void);

_Noreturn void monpro_kernel_panic(void);

/* The library's working memory: zeros, which share no line of the data cache with anything else. */
extern uint32_t monpro_kernel_buffer[];
extern const size_t monpro_kernel_buffer_size;

/* The archive's side. The first two are for a thread that has that engine, and has not taken the cores. */
void monpro_hosted_erase_prime(void);
void monpro_hosted_erase_binary(void);

_Noreturn void monpro_hosted_serve(void);
