/* The lattice engine's instructions. docs/lattice-engine.md says what each does.
 *
 * They are queued, and run while the CPU goes on. Whatever reads or writes the buffer waits for them first.
 * Places in the buffer and sizes are in words. An engine serves one caller at a time. */
#pragma once

#include "lattice/include/monpro/lattice_keys.h"
#include "mmio.h"
#include "registers.h"

#include <stdbool.h>

struct lattice {
    uintptr_t registers;
    uintptr_t memory;
    /* Called while it works, with the done interrupt enabled. It may sleep until then, or return earlier. */
    void (*wait)(const struct lattice *engine);
};

enum lattice_result {
    LATTICE_DONE,
    LATTICE_REFUSED,      /* A size or a value is out of range. */
    LATTICE_INCONSISTENT, /* The parts of a key do not agree. */
    LATTICE_INVALID,      /* The signature is not valid. */
    LATTICE_FAULT,
    LATTICE_HUNG,
};

enum { LATTICE_COEFFICIENTS = 256, LATTICE_SHAKE_SUFFIX = 0x1f, LATTICE_SHA3_SUFFIX = 0x06 };

/* The words that a polynomial takes with so many bits for each coefficient. */
#define LATTICE_WORDS(bits) (8u * (bits))

/* A step over all coefficients is an OR of these. The slot that is added must be even if the other is odd, and the
 * reverse. With PARTNERS, both must be even or both odd. */
#define LATTICE_FIELD(name, value) ((uint32_t)(value) << LATTICE_##name##_SHIFT)
#define LATTICE_INTO_EVEN(slot) (LATTICE_FIELD(TARGET, slot) | LATTICE_FIELD(EVEN, 1))
#define LATTICE_INTO_ODD(slot) (LATTICE_FIELD(TARGET, slot) | LATTICE_FIELD(ODD, 1))
#define LATTICE_INTO(slot) (LATTICE_INTO_EVEN(slot) | LATTICE_FIELD(ODD, 1))
#define LATTICE_OF(slot) LATTICE_FIELD(RIGHT, slot)
#define LATTICE_FROM(source, bits) (LATTICE_FIELD(SOURCE, LATTICE_SOURCE_##source) | LATTICE_FIELD(WIDTH, bits))
#define LATTICE_TIMES(slot) (LATTICE_FIELD(TIMES, LATTICE_TIMES_RIGHT) | LATTICE_FIELD(RIGHT, slot))
#define LATTICE_TIMES_ROOT LATTICE_FIELD(TIMES, LATTICE_TIMES_TABLE)
#define LATTICE_PLUS(slot) (LATTICE_FIELD(ADD, 1) | LATTICE_FIELD(LEFT, slot))
#define LATTICE_PARTNERS LATTICE_FIELD(SWAP, 1)
#define LATTICE_QUOTIENT LATTICE_FIELD(QUOTIENT, 1)
#define LATTICE_PACKED(bits) (LATTICE_FIELD(PACK, 1) | LATTICE_FIELD(WIDTH, bits))
#define LATTICE_CHECKED LATTICE_FIELD(CHECK, 1)

/* Every use starts with this or a write, since the engine scrubs itself after reset and meanwhile drops instructions.
 */
void lattice_wait(const struct lattice *engine);

/* Every use ends with this. It gives the engine's fault, if it had one, or else `result`, and scrubs the engine.
 * Unless that is LATTICE_DONE, it zeroes the words that hold the `size` bytes of `output`. */
enum lattice_result lattice_finish_into(const struct lattice *engine, enum lattice_result result, void *output,
                                        size_t size);

/* Waits, and tells whether the engine has had no fault since it was scrubbed. */
bool lattice_is_sound(const struct lattice *engine);

void lattice_write(const struct lattice *engine, uint32_t place, const void *words, uint32_t count);
void lattice_read(const struct lattice *engine, void *words, uint32_t place, uint32_t count);

/* The OR of the differences between the buffer and `words`. */
uint32_t lattice_difference(const struct lattice *engine, uint32_t place, const void *words, uint32_t count);

/* How many checked results were below the bound since the last lattice_start_count(). */
void lattice_start_count(const struct lattice *engine);
uint32_t lattice_count(const struct lattice *engine);

void lattice_set(const struct lattice *engine, uint32_t setting, uint32_t value);
void lattice_set_modulus(const struct lattice *engine, uint32_t modulus);

/* Where the next step takes its words from the buffer, and from where on steps pack theirs. */
void lattice_read_at(const struct lattice *engine, uint32_t place);
void lattice_write_at(const struct lattice *engine, uint32_t place);

/* A step whose second factor is a slot or the table, and one that multiplies by `factor` and adds `offset`. */
void lattice_map(const struct lattice *engine, uint32_t step);
void lattice_scale(const struct lattice *engine, uint32_t step, uint32_t factor, uint32_t offset);

/* In place, by the modulus that is set. The inverse's result is 256 times too large, or for ML-KEM 128 times. */
void lattice_forward(const struct lattice *engine, uint32_t slot);
void lattice_inverse(const struct lattice *engine, uint32_t slot);

/* The swaps of FIPS 204's SampleInBall, from index `first` on, with bytes from the sponge. */
void lattice_shuffle(const struct lattice *engine, uint32_t slot, uint32_t first);

/* A hash is a start, any further words, an end and its output. `last` is up to two bytes and then the suffix. */
void lattice_hash_start(const struct lattice *engine, uint32_t rate, uint32_t place, uint32_t count);
void lattice_hash_more(const struct lattice *engine, uint32_t place, uint32_t count);
void lattice_hash_end(const struct lattice *engine, uint32_t last);
void lattice_squeeze(const struct lattice *engine, uint32_t place, uint32_t count);

/* Ends a SHAKE with `count` strings of any alignment. They pass through `room` words of the buffer from `place` on. */
void lattice_hash_end_with(const struct lattice *engine, const struct monpro_string *strings, size_t count,
                           uint32_t place, uint32_t room);

/* For an interrupt handler. A needless call is harmless. */
void lattice_acknowledge(const struct lattice *engine);

/* For whole words in memory. Time depends only on `count`. */
void lattice_copy_words(void *to, const void *from, uint32_t count);
void lattice_erase_words(void *words, uint32_t count);
uint32_t lattice_compare_words(const void *first, const void *second, uint32_t count);
