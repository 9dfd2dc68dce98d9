/* Joins the firmware into one object, which the kernel's own link then places. */
SECTIONS
{
    .monpro_start : { KEEP(*(.start)) }
    .text.monpro_hot : {
        INCLUDE hot_code.ld
    }
    .rodata.monpro_tables : ALIGN(4) {
        tables_start = .;
        *(.tables .tables.*)
        . = ALIGN(4);
        tables_end = .;
    }

    /* GNU ld 2.40 knows neither clang's names of extensions, nor the relocations in its debugging information. */
    /DISCARD/ : { *(.riscv.attributes .debug_* .eh_frame .llvm_addrsig .comment) }
}
