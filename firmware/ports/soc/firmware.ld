INCLUDE memory.ld
ENTRY(start)

SECTIONS
{
    .text : {
        KEEP(*(.start))
        /* The instruction cache is direct-mapped, so functions that call each other in turn lie together. */
        *(.text.sha_* .text.hash_* .text.hmac_* .text.set_short_key .text.load_key .text.next_value .text.stir)
        *(.text.draw .text.drbg_*)
        *(.text.multiply_unrolled .text.montgomery_reduce_once .text.session_multiply)
        *(.text.memset .text.memcpy .text.copy_upwards)
        *(.text.polynomial_* .text.reduce_by_*)
        *(.text.natural_*)
        *(.text.prime_set_modulus* .text.lay_out_digits .text.write_shifted .text.prime_set_r_squared)
        *(.text.copy_reversed .text.publish .text.combine .text.prime_completes_point)
        *(.text.prime_load .text.prime_write .text.prime_read .text.prime_multiply .text.prime_store .text.prime_add)
        *(.text.engine_* .text.wait_for_* .text.prime_read_result .text.modular_load* .text.modular_store)
        *(.text.run_on_argument* .text.prepare_half .text.modular_*)
        *(.text.near)
        EXCLUDE_FILE(*.system.o) *(.text .text.*)
        EXCLUDE_FILE(*.system.o) *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
        tables_start = .;
        *(.tables .tables.*)
        . = ALIGN(4);
        tables_end = .;
    } > rom

    /* The stack comes first: overflowing it is a bus fault, and spoils no key. With a size of 0 it takes all that data
     * leaves. */
    .stack (NOLOAD) : {
        ram_start = .;
        . += STACK_SIZE != 0 ? STACK_SIZE : (LENGTH(ram) - SIZEOF(.data) - SIZEOF(.bss) - 64) & ~63;
        stack_top = .;
    } > ram

    .data : ALIGN(32) {
        data_start = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(32);
        data_end = .;
    } > ram AT > rom
    data_image = LOADADDR(.data);

    /* Bare metal, which another system replaces. It has no data. */
    .system : ALIGN(64) {
        KEEP(*(.system_hooks))
        *.system.o(.text .text.* .rodata .rodata.* .srodata .srodata.*)
    } > rom

    .bss (NOLOAD) : ALIGN(32) {
        __global_pointer$ = . + 1K;
        *(.sbss .sbss.* .bss .bss.*)
        data_limit = .;
    } > ram

    rom_start = ORIGIN(rom);
    ram_end = ORIGIN(ram) + LENGTH(ram);

    /DISCARD/ : { *(.eh_frame) }
}
