/* Access to the 32-bit registers and memories of a core. The CPU neither caches nor reorders these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef MONPRO_BUS_HOOKS
/* With that macro the program defines the bus, as a test bench or a host with a bridge does. The last function tells
 * where a core's master finds `size` bytes at `data`, or gives false if it cannot reach them. */
uint32_t monpro_bus_read(uintptr_t address);
void monpro_bus_write(uintptr_t address, uint32_t value);
bool monpro_bus_locate(const void *data, size_t size, uint32_t *address);

#define mmio_read monpro_bus_read
#define mmio_write monpro_bus_write
#define mmio_locate monpro_bus_locate
#else
static inline uint32_t mmio_read(uintptr_t address)
{
    return *(const volatile uint32_t *)address;
}

static inline void mmio_write(uintptr_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}

/* A core's master sees the first 4 GiB as the CPU does, and nothing above them. */
static inline bool mmio_locate(const void *data, size_t size, uint32_t *address)
{
    *address = (uint32_t)(uintptr_t)data;
    return sizeof data == sizeof *address || (uint64_t)(uintptr_t)data + size <= (uint64_t)UINT32_MAX + 1;
}
#endif
