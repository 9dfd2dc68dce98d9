INCLUDE memory.ld
ENTRY(start)

SECTIONS
{
    .text : {
        KEEP(*(.start))
        INCLUDE hot_code.ld
        *(.text)
        INCLUDE signing_code.ld
        *(.text.*)
        *(.rodata .rodata.* .srodata .srodata.*)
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

    .bss (NOLOAD) : ALIGN(32) {
        /* The data cache is direct-mapped, and here a request's key meets none of the stack that it uses. */
        *(.bss.key_in_use*)
        __global_pointer$ = . + 2K;
        *(.bss..L_MergedGlobals*) /* The compiler's groups of small variables. */
        *(.sbss .sbss.* .bss .bss.*)
        data_limit = .;
    } > ram

    rom_start = ORIGIN(rom);
    ram_end = ORIGIN(ram) + LENGTH(ram);

    /DISCARD/ : { *(.eh_frame) }
}
