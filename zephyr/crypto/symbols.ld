/* What firmware/ports/hosted/ takes from the kernel and from the devicetree. */
monpro_kernel_start = __start;
monpro_kernel_trap = _isr_wrapper;
monpro_internal_rom_start = __rom_region_start;
monpro_internal_ram_end = DT_REG_ADDR(DT_CHOSEN(zephyr_sram)) + DT_REG_SIZE(DT_CHOSEN(zephyr_sram));

#define MONPRO_PLACE(label, name) DT_REG_ADDR_BY_NAME(DT_NODELABEL(label), name)

monpro_entropy_registers = MONPRO_PLACE(entropy_source, registers);
monpro_sha_memory = MONPRO_PLACE(entropy_source, hash);

#if DT_NODE_HAS_STATUS_OKAY(DT_NODELABEL(prime_engine))
monpro_prime_registers = MONPRO_PLACE(prime_engine, registers);
monpro_prime_memory = MONPRO_PLACE(prime_engine, memory);
#endif

#if DT_NODE_HAS_STATUS_OKAY(DT_NODELABEL(binary_engine))
monpro_binary_registers = MONPRO_PLACE(binary_engine, registers);
monpro_binary_memory = MONPRO_PLACE(binary_engine, memory);
#endif

#if DT_NODE_HAS_STATUS_OKAY(DT_NODELABEL(des_engine))
monpro_des_registers = MONPRO_PLACE(des_engine, registers);
monpro_des_memory = MONPRO_PLACE(des_engine, memory);
#endif

#if DT_NODE_HAS_STATUS_OKAY(DT_NODELABEL(aes_engine))
monpro_aes_registers = MONPRO_PLACE(aes_engine, registers);
monpro_aes_memory = MONPRO_PLACE(aes_engine, memory);
#endif

#if DT_NODE_HAS_STATUS_OKAY(DT_NODELABEL(lattice_engine))
monpro_lattice_registers = MONPRO_PLACE(lattice_engine, registers);
monpro_lattice_memory = MONPRO_PLACE(lattice_engine, memory);
#endif
