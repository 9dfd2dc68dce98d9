/* See gate.h. */
#define MSTATUS_MIE 0x8
#define MSTATUS_RETURN_TO_MACHINE_WITH_INTERRUPTS 0x1880
#define FREE_TOP 0
#define THREAD_SP 4

/* First in the RAM of MonPro's SoC, where overflowing it is a bus fault. */
    .section .monpro_stack, "aw", @nobits
    .balign 32
    .global ram_start, stack_top
ram_start:
    .zero STACK_SIZE
stack_top:

    .section .data.gate, "aw"
    .balign 8
stacks:
    .word stack_top /* All below is free. While the service sleeps, its frames are above. */
    .word 0         /* Where the tenant left its thread's own stack. */

/* Keeps sp at `keep`, and continues at `to` with another trap handler. No interrupt sees the one without the other. */
.macro cross keep, to, handler
    la t1, stacks
    la t2, \handler
    csrrci t0, mstatus, MSTATUS_MIE
    sw sp, \keep(t1)
    mv sp, \to
    csrw mtvec, t2
    andi t0, t0, MSTATUS_MIE
    csrs mstatus, t0
.endm

.macro each operation, registers:vararg
    .set offset, 0
    .irp register, \registers
    \operation \register, offset(sp)
    .set offset, offset + 4
    .endr
.endm

    .section .text.gate_enter, "ax"
    .global gate_enter
gate_enter:
    addi sp, sp, -16
    each sw, ra, s0, s1
    lw s0, stacks + FREE_TOP
    mv s1, sp
    cross THREAD_SP, s0, gate_trap
    mv t0, a0
    mv a0, a1
    jalr t0
    call port_erase_stale_data
    cross FREE_TOP, s1, monpro_kernel_trap
    each lw, ra, s0, s1
    addi sp, sp, 16
    ret

    .section .text.gate_leave, "ax"
    .global gate_leave
gate_leave:
    addi sp, sp, -64
    each sw, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    .irp register, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
    li \register, 0
    .endr
    mv s0, sp
    lw s1, stacks + THREAD_SP
    cross FREE_TOP, s1, monpro_kernel_trap
    mv ra, a0
    mv a0, a1
    jalr ra
    cross THREAD_SP, s0, gate_trap
    each lw, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    addi sp, sp, 64
    ret

    .section .text.gate_trap, "ax"
    .option push
    .option norelax
    .balign 4
    .option pop
gate_trap:
    addi sp, sp, -80
    each sw, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    csrr t0, mcause
    bltz t0, 1f
    tail trap
1:  csrr t0, mepc
    sw t0, 64(sp)
    la a0, admit_interrupts
    li a1, 0
    call gate_leave
    lw t0, 64(sp)
    csrw mepc, t0
    li t0, MSTATUS_RETURN_TO_MACHINE_WITH_INTERRUPTS
    csrs mstatus, t0
    each lw, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    addi sp, sp, 80
    mret

/* The line is still high, so the kernel takes the interrupt here, and may run other threads. */
admit_interrupts:
    csrsi mstatus, MSTATUS_MIE
1:  csrr t0, mip
    csrr t1, mie
    and t0, t0, t1
    bnez t0, 1b
    csrci mstatus, MSTATUS_MIE
    ret

#ifndef WITH_SERVICE
/* A fault. The service has start.S instead, which resets the SoC. */
    .section .text.trap, "ax"
    .global trap
trap:
    csrci mstatus, MSTATUS_MIE
    la sp, stack_top
    .irp register, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    li \register, 0
    .endr
    call port_erase_stale_data
    la a0, monpro_kernel_panic
    tail gate_leave
#endif
