/* Small unprotected targets for the papers' attacks. Each takes an input byte in a0, a random number in a1 and a key
 * byte in a2. They are in assembly, so that the compiler neither removes a mask nor joins two values. */

/* Lets a result leave the pipeline before the next comes, so that each meets only zeros and shows its weight. */
.macro alone instruction:vararg
    \instruction
    .rept 5
    nop
    .endr
.endm

.macro toy name
    .global \name
    .type \name, @function
\name:
    alone nop
.endm

.macro clear_and_return
    .irp register, t0, t1, t2, t3
    alone li \register, 0
    .endr
    ret
.endm

    .text
    .balign 4
    .option norvc /* toy_whiten_late counts instructions of four bytes. */
/* Calls the toy a0 for each of the a2 bytes at a1, with a word from a3 and the key a4. It stands beside the toys so that
 * it never evicts them from the instruction cache, whose refills would be noise. No toy uses a3 to a7, t4 or t5. */
    .global run_toy
    .type run_toy, @function
run_toy:
    mv t5, ra
    mv t4, a0
    mv a5, a1
    add a6, a1, a2
    j 2f
1:  lbu a0, 0(a5)
    lw a1, 0(a3)
    mv a2, a4
    addi a5, a5, 1
    addi a3, a3, 4
    jalr t4
2:  bne a5, a6, 1b
    alone jr t5 /* Or the pipeline would show the next toy's address. */

toy toy_whiten
    alone xor t0, a0, a2
    clear_and_return

/* The same under the mask in a1. */
toy toy_whiten_masked
    alone andi t0, a1, 0xff
    alone xor t1, a0, t0
    alone xor t2, t1, a2
    clear_and_return

/* Messerges's conversion of x = input ^ key from x ^ r to x - r. r is a1's low byte, and its sign gives C. */
toy toy_convert_mask
    alone srai t0, a1, 31
    alone andi t0, t0, 0xff
    alone andi t1, a1, 0xff
    alone xor t2, a0, t1
    alone xor t2, t2, a2
    alone xor t1, t1, t0
    alone xor t3, t1, t2 /* x, or its complement. */
    alone sub t3, t3, t1
    alone add t3, t3, t0
    alone xor t3, t3, t0
    clear_and_return

/* Whitens after a1 dummy cycles, of at most 256. */
toy toy_whiten_late
    la t0, 1f
    slli t1, a1, 2
    sub t0, t0, t1
    jr t0
    .rept 256
    nop
    .endr
1:  alone nop
    alone xor t2, a0, a2
    clear_and_return
