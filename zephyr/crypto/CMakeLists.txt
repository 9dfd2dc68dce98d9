zephyr_include_directories(include ${MONPRO_ROOT}/firmware/library/include ${MONPRO_GENERATED}/include)
zephyr_library_include_directories(${MONPRO_ROOT}/firmware)
zephyr_library_sources(cores.c kernel.c)
zephyr_library_sources_ifdef(CONFIG_MONPRO_SERVICE service.c)

# `monpro devicetree` compiles these with MonPro's own compiler, whose output the tests check for constant time.
if(CONFIG_MONPRO_SERVICE)
  zephyr_library_import(monpro_archive ${MONPRO_GENERATED}/libmonpro_service.a)
  zephyr_linker_sources(ROM_START SORT_KEY 0x0monpro start.ld)
else()
  zephyr_library_import(monpro_archive ${MONPRO_GENERATED}/libmonpro_crypto.a)
endif()
zephyr_linker_sources(RAM_SECTIONS SORT_KEY 0x0monpro stack.ld)
zephyr_linker_sources(SECTIONS symbols.ld)
