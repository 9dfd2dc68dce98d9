/* The library's memory and time. */
#include <zephyr/kernel.h>

#include "ports/hosted/kernel.h"

enum { CACHE_LINE = 32, BUFFER_SIZE = ROUND_UP(CONFIG_MONPRO_CRYPTO_BUFFER_SIZE, CACHE_LINE) };

uint32_t monpro_kernel_buffer[BUFFER_SIZE / sizeof(uint32_t)] __aligned(CACHE_LINE);
const size_t monpro_kernel_buffer_size = BUFFER_SIZE;

bool monpro_kernel_may_block(void)
{
    return !k_is_in_isr() && !k_is_pre_kernel();
}

uint64_t monpro_kernel_cycles(void)
{
    return k_cycle_get_64();
}

uint32_t monpro_kernel_milliseconds(void)
{
    return k_uptime_get_32();
}

void monpro_kernel_panic(void)
{
    k_panic();
    CODE_UNREACHABLE;
}
