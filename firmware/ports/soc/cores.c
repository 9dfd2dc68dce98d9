/* The instances of the cores that this SoC has. */
#include "aes/aes.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/modular.h"
#include "des/des.h"
#include "entropy/entropy.h"
#include "flash/flash.h"
#include "inverter/inverter.h"
#include "port.h"
#include "ports/soc/wait.h"
#include "registers.h"
#include "sha/sha.h"

const struct sha sha_core = {SHA_MEMORY};
const struct entropy entropy_core = {ENTROPY_REGISTERS};

#ifdef FLASH_REGISTERS
const struct flash flash_chip = {FLASH_REGISTERS, port_keep_alive};
#endif

#ifdef DES_REGISTERS
static void wait_for_des(const struct des *engine)
{
    (void)engine;
    soc_wait_for_interrupt(DES_IRQ);
}

const struct des des_engine = {DES_REGISTERS, DES_MEMORY, wait_for_des};
#endif

#ifdef AES_REGISTERS
static void wait_for_aes(const struct aes *engine)
{
    (void)engine;
    soc_wait_for_interrupt(AES_IRQ);
}

const struct aes aes_engine = {AES_REGISTERS, AES_MEMORY, wait_for_aes};
#endif

#ifdef INVERTER_REGISTERS
const struct inverter inverter_core = {INVERTER_REGISTERS};
#endif

#ifdef PRIME_REGISTERS
#include "engine/engine.h"

static void wait_for_prime(const struct engine *engine)
{
    (void)engine;
    soc_wait_for_interrupt(PRIME_IRQ);
}

const struct engine prime_engine = {PRIME_REGISTERS, PRIME_MEMORY, wait_for_prime};
#endif

#ifdef BINARY_REGISTERS
static void wait_for_binary(const struct engine *engine)
{
    (void)engine;
    soc_wait_for_interrupt(BINARY_IRQ);
}

const struct engine binary_engine = {BINARY_REGISTERS, BINARY_MEMORY, wait_for_binary};
#endif

#ifdef LATTICE_REGISTERS
#include "lattice/lattice.h"

static void wait_for_lattice(const struct lattice *engine)
{
    (void)engine;
    soc_wait_for_interrupt(LATTICE_IRQ);
}

const struct lattice lattice_engine = {LATTICE_REGISTERS, LATTICE_MEMORY, wait_for_lattice};
#endif

void port_scrub_engines(void)
{
    modular_erase();
    binary_field_erase();
}
