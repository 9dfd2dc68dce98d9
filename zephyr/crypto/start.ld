/* The link key, and the code that erases all RAM before the kernel starts. */
KEEP(*(.monpro_start))
. = ALIGN(16);
ASSERT(ABSOLUTE(monpro_internal_start) == __rom_region_start, "MonPro's start must be first in the ROM");
