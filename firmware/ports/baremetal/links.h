#pragma once

#include "registers.h"

/* The interrupt lines that are high while input waits. */
#ifdef PACKETS_REGISTERS
enum { LINK_INTERRUPTS = 1U << UART_IRQ | 1U << PACKETS_IRQ };
#else
enum { LINK_INTERRUPTS = 1U << UART_IRQ };
#endif
