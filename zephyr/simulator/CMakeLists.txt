zephyr_library_sources(idle.c exit.c)
zephyr_library_include_directories(${ZEPHYR_BASE}/kernel/include ${ZEPHYR_BASE}/arch/${ARCH}/include)
zephyr_link_libraries(-Wl,--wrap=main -Wl,--wrap=_exit)
