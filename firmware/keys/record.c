#include "keys/record.h"

#include <string.h>

#include "number.h"
#include "weaknesses.h"

enum { UNIT_WORDS = 8 };

_Static_assert(RECORD_UNIT % (4 * UNIT_WORDS) == 0, "a record is moved in whole units");

static bool is_name_character(uint8_t character)
{
    const uint8_t lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || (character >= '0' && character <= '9') || character == '.' ||
           character == '-' || character == '_';
}

bool record_may_have_name(struct bytes name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (!is_name_character(name.data[i])) {
            return false;
        }
    }
    return name.size != 0;
}

enum status record_start(struct record *record, struct bytes name, uint32_t connection)
{
    if (name.size != 0 && !record_may_have_name(name)) {
        return STATUS_BAD_NAME;
    }
    memcpy(record->name, name.data, name.size);
    record->name_size = (uint32_t)name.size;
    record->owner = name.size == 0 ? connection : 0;
    return STATUS_OK;
}

/* Any change to one word changes the sum, at two instructions a word. */
static uint32_t sum_of(const struct record *record, size_t size)
{
    const volatile aliased_word *word = (const aliased_word *)record;
    uint32_t sum = 0;
    for (const volatile aliased_word *end = word + (size / 4); word != end; word += 4) {
        sum += word[0] + word[1] + word[2] + word[3];
    }
    return sum;
}

void record_seal(struct record *record)
{
    record_apply_policy(record);
    record->size = (uint32_t)(offsetof(struct record, key) + key_size(&record->key) + RECORD_UNIT - 1) & -RECORD_UNIT;
    record->checksum = 0;
    record->checksum = 0 - sum_of(record, record->size);
}

bool record_is_intact(const struct record *record, size_t size)
{
    return record->size == size && (WEAKENED(NO_CHECKSUM) || sum_of(record, size) == 0);
}

/* Not more at a time: like words of two shares can lie eight apart, and must not follow each other in a register. */
static inline __attribute__((always_inline)) uint32_t
transfer_four(volatile aliased_word *copy, volatile aliased_word *word, uint32_t sum, bool copies, bool erases)
{
    /* All loads first: the CPU stalls on a value that it has only just loaded. */
    const uint32_t first = word[0], second = word[1], third = word[2], fourth = word[3];
    if (copies) {
        copy[0] = first;
        copy[1] = second;
        copy[2] = third;
        copy[3] = fourth;
    }
    if (erases) {
        word[0] = 0;
        word[1] = 0;
        word[2] = 0;
        word[3] = 0;
    }
    sum += first + second + third + fourth;
    __asm__ volatile("" : "+r"(sum));
    return sum;
}

static inline __attribute__((always_inline)) bool transfer(struct record *to, const struct record *from, size_t size,
                                                           bool copies, bool erases)
{
    volatile aliased_word *word = (aliased_word *)from;
    volatile aliased_word *copy = (aliased_word *)to;
    const bool has_size = from->size == size;
    uint32_t sum = 0;
    for (const volatile aliased_word *end = word + (size / 4); word != end; word += UNIT_WORDS, copy += UNIT_WORDS) {
        sum = transfer_four(copy, word, sum, copies, erases);
        sum = transfer_four(copy + 4, word + 4, sum, copies, erases);
    }
    return has_size && (WEAKENED(NO_CHECKSUM) || sum == 0);
}

bool record_copy(struct record *to, const struct record *from, size_t size)
{
    return transfer(to, from, size, true, false);
}

bool record_move(struct record *to, struct record *from, size_t size)
{
    return transfer(to, from, size, true, true);
}

bool record_retire(struct record *record)
{
    const size_t size = record->size;
    return record_may_have_size(size) && transfer(record, record, size, false, true);
}
