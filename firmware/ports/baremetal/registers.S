    .text
/* Calls a function with no secret in any register. */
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
