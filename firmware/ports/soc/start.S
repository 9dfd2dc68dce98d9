/* From reset to the system's start, and what else cannot be written in C. */
#include "registers.h"

#define CACHE_SIZE 4096
#define CACHE_LINE 32

    .section .start, "ax"
    .global start
start:
    .option push
    .option norelax
    .option norvc /* The link key lies at byte 4. */
    j 1f

    /* All zeros, for no key, until the build patches the finished image. */
    .global link_key
link_key:
    .zero 32

1:
    la gp, __global_pointer$
    .option pop
    la t0, trap
    csrw mtvec, t0

    /* A reset does not clear block RAM, nor the register file. */
    .irp register, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    li \register, 0
    .endr
    la sp, ram_end
    call port_erase_stale_data
    la sp, stack_top

    la a0, data_start
    la a1, data_image
    la a2, data_end
    sub a2, a2, a0
    call memcpy
    la t0, system_hooks
    lw t0, 0(t0)
    jr t0

    .global soc_run_service
soc_run_service:
    la sp, stack_top
    tail soc_main

/* Interrupts are off, so a trap is a fault. Nothing in RAM can be trusted any more: start afresh. */
    .balign 4
    .global trap
trap:
    li t0, SYSTEM_REGISTERS + SYSTEM_RESTART_OFFSET
    li t1, SYSTEM_CAUSE_TRAP
    sw t1, 0(t0)
    j trap

    .text
/* Zeroes the stack below the caller, as far down as it has been written since the last call or the reset. */
    .global erase_stack
erase_stack:
    la t0, ram_start
    li t1, SYSTEM_REGISTERS
    lw t2, SYSTEM_LOWEST_STORE_OFFSET(t1)
    andi t2, t2, -16 /* The ABI aligns sp likewise. */
    add t2, t2, t0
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
2:  sub t2, sp, t0
    sw t2, SYSTEM_LOWEST_STORE_OFFSET(t1)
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

/* An operating system copies registers to its own memory, which is never erased. So it gets only zeros. */
    .global call_without_secrets
call_without_secrets:
    addi sp, sp, -64
    .set offset, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    sw \register, offset(sp)
    li \register, 0
    .set offset, offset + 4
    .endr
    .irp register, a1, a2, a3, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5, t6
    li \register, 0
    .endr
    jalr a0
    .set offset, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    lw \register, offset(sp)
    .set offset, offset + 4
    .endr
    addi sp, sp, 64
    ret
