/* From reset to the start of the service, or of the kernel that hosts it. */
#include "registers.h"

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
#ifndef HOSTED
    la gp, __global_pointer$
#endif
    .option pop
    la t0, trap
    csrw mtvec, t0

    /* A reset does not clear block RAM, nor the register file. */
    .irp register, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    li \register, 0
    .endr
    la sp, ram_end
    call port_erase_stale_data

#ifdef HOSTED
    tail monpro_kernel_start
#else
    la sp, stack_top
    la a0, data_start
    la a1, data_image
    la a2, data_end
    sub a2, a2, a0
    call memcpy
    tail baremetal_main
#endif

/* A fault. Nothing in RAM can be trusted any more: start afresh. */
    .balign 4
    .global trap
trap:
    li t0, SYSTEM_REGISTERS + SYSTEM_RESTART_OFFSET
    li t1, SYSTEM_CAUSE_TRAP
    sw t1, 0(t0)
    j trap
