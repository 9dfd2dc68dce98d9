/* The cores' instances, at the addresses of the devicetree. The kernel's linker script gives those. A core that has no
 * node is the library's alone, and stays where registers.h has it. */
#include <stdint.h>

#include "registers.h"

extern char monpro_sha_memory[], monpro_entropy_registers[];
#undef SHA_MEMORY
#undef ENTROPY_REGISTERS
#define SHA_MEMORY ((uintptr_t)monpro_sha_memory)
#define ENTROPY_REGISTERS ((uintptr_t)monpro_entropy_registers)

#ifdef PRIME_REGISTERS
extern char monpro_prime_registers[], monpro_prime_memory[];
#undef PRIME_REGISTERS
#undef PRIME_MEMORY
#define PRIME_REGISTERS ((uintptr_t)monpro_prime_registers)
#define PRIME_MEMORY ((uintptr_t)monpro_prime_memory)
#endif

#ifdef BINARY_REGISTERS
extern char monpro_binary_registers[], monpro_binary_memory[];
#undef BINARY_REGISTERS
#undef BINARY_MEMORY
#define BINARY_REGISTERS ((uintptr_t)monpro_binary_registers)
#define BINARY_MEMORY ((uintptr_t)monpro_binary_memory)
#endif

#ifdef LATTICE_REGISTERS
extern char monpro_lattice_registers[], monpro_lattice_memory[];
#undef LATTICE_REGISTERS
#undef LATTICE_MEMORY
#define LATTICE_REGISTERS ((uintptr_t)monpro_lattice_registers)
#define LATTICE_MEMORY ((uintptr_t)monpro_lattice_memory)
#endif

#ifdef DES_REGISTERS
extern char monpro_des_registers[], monpro_des_memory[];
#undef DES_REGISTERS
#undef DES_MEMORY
#define DES_REGISTERS ((uintptr_t)monpro_des_registers)
#define DES_MEMORY ((uintptr_t)monpro_des_memory)
#endif

#ifdef AES_REGISTERS
extern char monpro_aes_registers[], monpro_aes_memory[];
#undef AES_REGISTERS
#undef AES_MEMORY
#define AES_REGISTERS ((uintptr_t)monpro_aes_registers)
#define AES_MEMORY ((uintptr_t)monpro_aes_memory)
#endif

#include "ports/soc/cores.c" /* NOLINT(bugprone-suspicious-include) */
