/* What this folder gives to bare metal and to a kernel's port. */
#pragma once

/* Generated for each of them. */
extern const char system_description[];

/* Prepares the SoC, and runs the service. */
_Noreturn void soc_main(void);

/* In erase.S. */
void erase_stack(void);
