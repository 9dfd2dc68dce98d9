/* In place of the drivers' own: accesses go to the core bench. */
#pragma once

#include <stdint.h>

uint32_t bench_mmio_read(uintptr_t address);
void bench_mmio_write(uintptr_t address, uint32_t value);

#define mmio_read bench_mmio_read
#define mmio_write bench_mmio_write
