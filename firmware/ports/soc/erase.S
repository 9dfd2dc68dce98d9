/* Erases what finished calls left behind; see port.h. */
#include "registers.h"

#define CACHE_SIZE 4096
#define CACHE_LINE 32

    .text
/* Zeroes the stack below the caller, as far down as it has been written since the last call or the reset. */
    .global erase_stack
erase_stack:
#ifdef HOSTED
    /* An interrupt would put them on the stack again. */
    .irp register, a0, a1, a2, a3, a4, a5, a6, a7, t1, t2, t3, t4, t5
    li \register, 0
    .endr
#endif
    la t0, ram_start
#ifdef SYSTEM_REGISTERS
    li t1, SYSTEM_REGISTERS
    lw t2, SYSTEM_LOWEST_STORE_OFFSET(t1)
    andi t2, t2, -16 /* The ABI aligns sp likewise. */
    add t2, t2, t0
#else
    mv t2, t0 /* Another SoC does not tell how far. */
#endif
    bgeu t2, sp, 2f
    sub t3, sp, t2
    andi t3, t3, 16
    beqz t3, 1f
    addi t2, t2, -16
    j 3f
1:  .irp offset, 0, 4, 8, 12
    sw zero, \offset(t2)
    .endr
3:  .irp offset, 16, 20, 24, 28
    sw zero, \offset(t2)
    .endr
    addi t2, t2, 32
    bltu t2, sp, 1b
2:
#ifdef SYSTEM_REGISTERS
    sub t2, sp, t0
    sw t2, SYSTEM_LOWEST_STORE_OFFSET(t1)
#endif
    ret

    .global port_erase_stale_data
port_erase_stale_data:
    mv t6, ra
    call erase_stack

    /* A flush only forgets the data cache's lines. Reading as much of the ROM overwrites them. */
    la t0, rom_start
    li t1, CACHE_SIZE
    add t1, t1, t0
2:  lw t2, 0(t0)
    addi t0, t0, CACHE_LINE
    bltu t0, t1, 2b
    j 3f

    .global port_erase_stack
port_erase_stack:
    mv t6, ra
    call erase_stack
3:  mv ra, t6
    .irp register, a0, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
    li \register, 0
    .endr
    ret
