/* Joins the lattice engine's driver, compiled for this machine, to the core bench's library. */
#include "lattice/ml_dsa_signing.h"

#ifdef LATTICE_REGISTERS

uint32_t bench_read_csr(void *bench, uint32_t address);
void bench_write_csr(void *bench, uint32_t address, uint32_t value);
bool bench_transfer(void *bench, uint32_t address, uint32_t *words, uint32_t count, uint8_t write, uint8_t select);
void bench_run(void *bench, uint64_t cycles);

void *bench;
/* If set, this sees each instruction, and gives the one that the engine gets. */
uint32_t (*on_instruction)(uint32_t instruction);

uint32_t bench_mmio_read(uintptr_t address)
{
    uint32_t word = 0;
    if (address < LATTICE_MEMORY) {
        return bench_read_csr(bench, (uint32_t)address / 4);
    }
    bench_transfer(bench, (uint32_t)(address - LATTICE_MEMORY) / 4, &word, 1, 0, 0xf);
    return word;
}

void bench_mmio_write(uintptr_t address, uint32_t value)
{
    if (address >= LATTICE_MEMORY) {
        bench_transfer(bench, (uint32_t)(address - LATTICE_MEMORY) / 4, &value, 1, 1, 0xf);
    } else {
        const bool is_watched = address == LATTICE_COMMAND_OFFSET && on_instruction != NULL;
        bench_write_csr(bench, (uint32_t)address / 4, is_watched ? on_instruction(value) : value);
    }
}

static void keep_polling(const struct lattice *lattice)
{
    (void)lattice;
}

const struct lattice engine = {0, LATTICE_MEMORY, keep_polling};

/* A true key makes c t0 too long once in some ten million signatures. With a lower limit that is common. */
bool sign_with_low_limit(const struct monpro_ml_dsa_key *key, const void *mu, uint32_t limit, uint32_t *signature)
{
    static const uint32_t zeros[8];
    struct ml_dsa_set set = *ml_dsa_find_set(key->set);
    set.low_limit = limit;
    return dsa_sign(&engine, &set, key, mu, zeros, signature);
}

#endif
