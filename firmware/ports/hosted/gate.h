/* All work on secrets happens behind a gate: on a stack of its own, in the one thread that has taken the cores.
 *
 * Interrupts stay on. But a kernel copies registers to memory that is never erased, so behind the gate every trap first
 * puts them on that stack, and lets the kernel in with zeros. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Calls `function` behind the gate, and then erases the stack, the data cache and the registers. */
void gate_enter(void (*function)(void *argument), void *argument);

/* From behind the gate, calls `function` in front of it. That may release the cores, if it takes them again. */
uint32_t gate_leave(uint32_t (*function)(uint32_t argument), uint32_t argument);

enum tenant { TENANT_NONE, TENANT_LIBRARY, TENANT_SERVICE };

/* Who has the cores. */
extern enum tenant gate_tenant;

/* These are called in front of the gate. Taking erases what another thread left in the cores. */
void gate_take_cores(enum tenant tenant);
void gate_release_cores(void);

/* Makes the waits for engines that follow independent of those before. */
void gate_restart_polling(void);
