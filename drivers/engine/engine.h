/* What the prime and binary engines share: commands, the scalar, faults and scrubbing.
 * An engine serves one caller at a time. */
#pragma once

#include "background_task.h"
#include "mmio.h"
#include "number.h"
#include "registers.h"

#include <stdbool.h>
#include <stddef.h>

/* The shared registers and the instruction format are the same in both engines. */
#ifdef PRIME_REGISTERS
#define ENGINE(name) PRIME_##name
#else
#define ENGINE(name) BINARY_##name
#endif

struct engine {
    uintptr_t registers;
    uintptr_t memory;
    /* Called while a routine runs, with the done interrupt enabled. It may sleep until then, or return earlier. */
    void (*wait)(const struct engine *engine);
};

enum engine_fault { ENGINE_SOUND, ENGINE_DAMAGED, ENGINE_OVERDUE };

/* The order in which routines take the scalar's bits. The cursor starts at `first` and moves by `stride`, and by `wrap`
 * as well when that takes it below zero. */
struct engine_scan {
    uint32_t first;
    int32_t stride;
    uint32_t wrap;
};

static inline uint32_t engine_instruction(uint32_t opcode, uint32_t target, uint32_t left, uint32_t right,
                                          uint32_t immediate)
{
    return (opcode << ENGINE(OPCODE_SHIFT)) | (target << ENGINE(TARGET_SHIFT)) | (left << ENGINE(LEFT_SHIFT)) |
           (right << ENGINE(RIGHT_SHIFT)) | (immediate << ENGINE(IMMEDIATE_SHIFT));
}

/* An engine scrubs itself for about 2,050 cycles after reset, and meanwhile drops operands and commands without a
 * sign. So every use starts with this, by way of prime_lay_out() or binary_enter(). */
void engine_await_idle(const struct engine *engine);

/* Runs one instruction, and polls until it is done. */
void engine_execute(const struct engine *engine, uint32_t instruction);

/* The same for each of `count` instructions, in their order. Products that need nothing of each other overlap. */
void engine_execute_all(const struct engine *engine, const uint32_t *instructions, size_t count);

/* Runs a short routine, and polls until it is done. */
static inline void engine_run_briefly(const struct engine *engine, uint32_t routine, uint32_t rounds)
{
    mmio_write(engine->registers + ENGINE(COUNT_OFFSET), rounds);
    engine_execute(engine, routine);
}

/* Runs a routine, given by its RUN_ constant, with `rounds` for its loop, and the background task, if any, beside it.
 * That takes at least one step. */
void engine_run_beside(const struct engine *engine, uint32_t routine, uint32_t rounds,
                       const struct background_task *task);

static inline void engine_run(const struct engine *engine, uint32_t routine, uint32_t rounds)
{
    engine_run_beside(engine, routine, rounds, NULL);
}

/* Writes the low `bits` bits of a scalar, with zeros above its length, at the engine's SCALAR_START. */
void engine_write_scalar(const struct engine *engine, uintptr_t start, struct natural scalar, uint32_t bits);

void engine_set_scan(const struct engine *engine, struct engine_scan scan);

static inline void engine_set_option(const struct engine *engine, bool option)
{
    mmio_write(engine->registers + ENGINE(OPTION_OFFSET), option);
}

/* The engine's own count for its last command, from start to done. */
static inline uint32_t engine_cycles(const struct engine *engine)
{
    return mmio_read(engine->registers + ENGINE(CYCLES_OFFSET));
}

/* Whether the bits taken since the scan was set, XORed in their places in a word, are `fold`, and the cursor is at
 * `end`. Only a fault makes them differ from what was written. */
static inline bool engine_has_taken(const struct engine *engine, uint32_t fold, uint32_t end)
{
    return mmio_read(engine->registers + ENGINE(TALLY_OFFSET)) == (fold ^ (end % (1u << ENGINE(CURSOR_BITS))));
}

/* For an interrupt handler. A needless call is harmless. */
static inline void engine_acknowledge(const struct engine *engine)
{
    mmio_write(engine->registers + ENGINE(EV_PENDING_OFFSET), ENGINE(EV_PENDING_DONE_MASK));
}

/* A fault stays until the next scrub, and spoils every result since the last one. */
enum engine_fault engine_fault(const struct engine *engine);

/* Stops the engine, and zeroes its operands and its scalar. */
void engine_scrub(const struct engine *engine);
