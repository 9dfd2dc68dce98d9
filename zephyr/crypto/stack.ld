SECTION_PROLOGUE(monpro_stack, (NOLOAD),)
{
    *(.monpro_stack)
} GROUP_NOLOAD_LINK_IN(RAMABLE_REGION, RAMABLE_REGION)

#ifdef CONFIG_DT_HAS_MONPRO_SYSTEM_ENABLED
/* The SoC tells how deep it was used, by the lowest address that was written. */
ASSERT(ADDR(monpro_stack) == DT_REG_ADDR(DT_CHOSEN(zephyr_sram)), "MonPro's stack must be first in the RAM")
#endif
