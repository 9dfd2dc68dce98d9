#include "lattice/lattice.h"

#include "number.h"

#ifdef LATTICE_REGISTERS

static uint32_t status_of(const struct lattice *engine)
{
    return mmio_read(engine->registers + LATTICE_STATUS_OFFSET);
}

static void issue(const struct lattice *engine, uint32_t opcode, uint32_t fields)
{
    const uintptr_t registers = engine->registers;
    while ((mmio_read(registers + LATTICE_STATUS_OFFSET) & LATTICE_STATUS_FULL_MASK) != 0) {
    }
    mmio_write(registers + LATTICE_COMMAND_OFFSET, LATTICE_FIELD(OPCODE, opcode) | fields);
}

void lattice_acknowledge(const struct lattice *engine)
{
    mmio_write(engine->registers + LATTICE_EV_PENDING_OFFSET, LATTICE_EV_PENDING_DONE_MASK);
}

void lattice_wait(const struct lattice *engine)
{
    lattice_acknowledge(engine);
    mmio_write(engine->registers + LATTICE_EV_ENABLE_OFFSET, 1);
    while ((status_of(engine) & LATTICE_STATUS_BUSY_MASK) != 0) {
        engine->wait(engine);
    }
    mmio_write(engine->registers + LATTICE_EV_ENABLE_OFFSET, 0);
}

bool lattice_is_sound(const struct lattice *engine)
{
    lattice_wait(engine);
    return (status_of(engine) & (LATTICE_STATUS_DAMAGED_MASK | LATTICE_STATUS_OVERDUE_MASK)) == 0;
}

enum lattice_result lattice_finish_into(const struct lattice *engine, enum lattice_result result, void *output,
                                        size_t size)
{
    if (!lattice_is_sound(engine)) {
        result = (status_of(engine) & LATTICE_STATUS_OVERDUE_MASK) != 0 ? LATTICE_HUNG : LATTICE_FAULT;
    }
    mmio_write(engine->registers + LATTICE_SCRUB_OFFSET, 1);
    lattice_erase_words(output, result == LATTICE_DONE ? 0 : (uint32_t)(size + 3) / 4);
    lattice_wait(engine);
    return result;
}

static uintptr_t await_place(const struct lattice *engine, uint32_t place)
{
    lattice_wait(engine);
    return engine->memory + ((uintptr_t)place * 4u);
}

void lattice_write(const struct lattice *engine, uint32_t place, const void *words, uint32_t count)
{
    uintptr_t address = await_place(engine, place);
    for (const aliased_word *word = words, *end = word + count; word != end; word++, address += 4u) {
        mmio_write(address, *word);
    }
}

void lattice_read(const struct lattice *engine, void *words, uint32_t place, uint32_t count)
{
    uintptr_t address = await_place(engine, place);
    for (aliased_word *word = words, *end = word + count; word != end; word++, address += 4u) {
        *word = mmio_read(address);
    }
}

uint32_t lattice_difference(const struct lattice *engine, uint32_t place, const void *words, uint32_t count)
{
    uintptr_t address = await_place(engine, place);
    uint32_t difference = 0;
    for (const aliased_word *word = words, *end = word + count; word != end; word++, address += 4u) {
        difference |= *word ^ mmio_read(address);
    }
    return difference;
}

void lattice_set(const struct lattice *engine, uint32_t setting, uint32_t value)
{
    issue(engine, LATTICE_OPCODE_SET, LATTICE_FIELD(SETTING, setting) | value);
}

void lattice_start_count(const struct lattice *engine)
{
    lattice_set(engine, LATTICE_SETTING_PASSED, 0);
}

uint32_t lattice_count(const struct lattice *engine)
{
    lattice_wait(engine);
    return mmio_read(engine->registers + LATTICE_PASSED_OFFSET);
}

void lattice_set_modulus(const struct lattice *engine, uint32_t modulus)
{
    enum { WIDE_MODULUS = 8380417, WIDE_RECIPROCAL = (int)((1ULL << 46u) / WIDE_MODULUS) };
    lattice_set(engine, LATTICE_SETTING_MODULUS, modulus);
    lattice_set(engine, LATTICE_SETTING_RECIPROCAL, modulus == WIDE_MODULUS ? WIDE_RECIPROCAL : (1u << 24u) / modulus);
}

void lattice_read_at(const struct lattice *engine, uint32_t place)
{
    lattice_set(engine, LATTICE_SETTING_READ_AT, place);
}

void lattice_write_at(const struct lattice *engine, uint32_t place)
{
    lattice_set(engine, LATTICE_SETTING_WRITE_AT, place);
}

void lattice_map(const struct lattice *engine, uint32_t step)
{
    issue(engine, LATTICE_OPCODE_MAP, step);
}

void lattice_scale(const struct lattice *engine, uint32_t step, uint32_t factor, uint32_t offset)
{
    lattice_set(engine, LATTICE_SETTING_FACTOR, factor);
    lattice_set(engine, LATTICE_SETTING_OFFSET, offset);
    lattice_map(engine, step);
}

static uint32_t butterflies(uint32_t slot)
{
    return LATTICE_INTO(slot) | LATTICE_PLUS(slot) | LATTICE_OF(slot) | LATTICE_TIMES_ROOT;
}

void lattice_forward(const struct lattice *engine, uint32_t slot)
{
    issue(engine, LATTICE_OPCODE_FORWARD, butterflies(slot));
}

void lattice_inverse(const struct lattice *engine, uint32_t slot)
{
    issue(engine, LATTICE_OPCODE_INVERSE, butterflies(slot));
}

void lattice_shuffle(const struct lattice *engine, uint32_t slot, uint32_t first)
{
    lattice_set(engine, LATTICE_SETTING_INDEX, first);
    issue(engine, LATTICE_OPCODE_SHUFFLE, LATTICE_INTO(slot) | LATTICE_PLUS(slot) | LATTICE_FROM(SPONGE, 8));
}

void lattice_hash_start(const struct lattice *engine, uint32_t rate, uint32_t place, uint32_t count)
{
    lattice_set(engine, LATTICE_SETTING_RATE, rate);
    lattice_hash_more(engine, place, count);
}

void lattice_hash_more(const struct lattice *engine, uint32_t place, uint32_t count)
{
    lattice_read_at(engine, place);
    issue(engine, LATTICE_OPCODE_ABSORB, count);
}

void lattice_hash_end(const struct lattice *engine, uint32_t last)
{
    issue(engine, LATTICE_OPCODE_PAD, last);
}

void lattice_squeeze(const struct lattice *engine, uint32_t place, uint32_t count)
{
    lattice_write_at(engine, place);
    issue(engine, LATTICE_OPCODE_SQUEEZE, count);
}

void lattice_hash_end_with(const struct lattice *engine, const struct monpro_string *strings, size_t count,
                           uint32_t place, uint32_t room)
{
    const uintptr_t start = await_place(engine, place);
    uint32_t word = 0, shift = 0, filled = 0;
    for (const struct monpro_string *string = strings; string != strings + count; string++) {
        for (size_t i = 0; i < string->size; i++) {
            word |= (uint32_t)((const uint8_t *)string->data)[i] << shift;
            shift = (shift + 8u) % 32u;
            if (shift == 0) {
                mmio_write(start + ((uintptr_t)filled++ * 4u), word);
                word = 0;
            }
            if (filled == room) {
                lattice_hash_more(engine, place, room);
                lattice_wait(engine);
                filled = 0;
            }
        }
    }
    mmio_write(start + ((uintptr_t)filled * 4u), word | (uint32_t)LATTICE_SHAKE_SUFFIX << shift);
    lattice_read_at(engine, place);
    issue(engine, LATTICE_OPCODE_ABSORB, LATTICE_FIELD(LAST, 1) | (filled + 1));
}

void lattice_copy_words(void *to, const void *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ((volatile aliased_word *)to)[i] = ((const aliased_word *)from)[i];
    }
}

void lattice_erase_words(void *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ((volatile aliased_word *)words)[i] = 0;
    }
}

uint32_t lattice_compare_words(const void *first, const void *second, uint32_t count)
{
    uint32_t difference = 0;
    for (uint32_t i = 0; i < count; i++) {
        difference |= ((const volatile aliased_word *)first)[i] ^ ((const aliased_word *)second)[i];
    }
    return difference;
}

#endif
