/* The rest of what the algorithms need, for the library alone. That may be on any LiteX SoC. */
#include "cpu/vexriscv.h"
#include "port.h"
#include "ports/hosted/kernel.h"
#include "registers.h"

void port_keep_alive(void)
{
}

uint32_t port_milliseconds(void)
{
    return monpro_kernel_milliseconds();
}

void port_invalidate_data_cache(void)
{
#ifndef SOC_COHERENT_DMA
    cpu_flush_data_cache();
#endif
}
