/* Computes 3^(2^127 + 12345) modulo 2^255 - 19 on the prime engine, and prints it, most significant word first. */
#include "prime/modular.h"

enum { BITS = 255, WORDS = WORDS_FOR(BITS), BASE = PRIME_REGISTER_RESIDUES, POWER };

static const uint32_t modulus_words[WORDS] = {0xffffffed, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x7fffffff};
static const uint32_t base[] = {3};
static const uint32_t exponent[] = {12345, 0, 0, 0x80000000};

/* The driver polls. With an operating system this would sleep until PRIME_IRQ. */
static void keep_polling(const struct engine *engine)
{
    (void)engine;
}

static const struct engine engine = {PRIME_REGISTERS, PRIME_MEMORY, keep_polling};

int main(void)
{
    struct prime prime = {.engine = &engine};
    uint32_t r_squared[WORDS];
    uint32_t result[WORDS];

    prime_scrub(&prime);
    prime_prepare(&prime, (struct natural){modulus_words, BITS}, r_squared);
    prime_load(&prime, BASE, (struct natural){base, 2});
    prime_power(&prime, POWER, BASE, (struct natural){exponent, 128});
    prime_store(&prime, result, POWER);

    /* The simulation shows what is written to the scratch register, and ends with the CPU's reset. */
    if (engine_fault(&engine) == ENGINE_SOUND)
        for (int word = WORDS - 1; word >= 0; word--)
            mmio_write(CTRL_REGISTERS + CTRL_SCRATCH_OFFSET, result[word]);
    mmio_write(CTRL_REGISTERS + CTRL_RESET_OFFSET, CTRL_RESET_CPU_RST_MASK);
    return 0;
}

__attribute__((naked, section(".start"))) void _start(void)
{
    __asm__("la sp, stack_top\n"
            "call main\n"
            "1: j 1b");
}
