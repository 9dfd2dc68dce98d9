/* The fields of requests and replies: little-endian 32-bit numbers, and strings padded to whole words. */
#pragma once

#include "bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fields are read in place");

struct reader {
    const uint32_t *next;
    const uint32_t *end;
    bool failed;
};

/* Starts on zeroed words. A field that does not fit fails it, and nothing is ever written past `end`. */
struct writer {
    uint32_t *start;
    uint32_t *next;
    uint32_t *end;
    bool failed;
};

/* For the fields that a string holds. */
static inline struct reader reader_of(struct bytes string)
{
    const uint32_t *words = (const uint32_t *)string.data;
    return (struct reader){words, words + (string.size / 4), string.size % 4 != 0};
}

/* A field that is missing or too long reads as 0 or empty, and fails the reader. Strings are word-aligned. */
uint32_t read_number(struct reader *fields);
struct bytes read_string(struct reader *fields, size_t limit);

/* Whether every field was there, with nothing after the last. */
bool read_all(const struct reader *fields);

/* Where a command's `struct NAME_fields` has each field. A number has the limit 0. */
struct request_layout {
    uint8_t opcode, count;
    const struct field_place {
        uint16_t offset, limit;
    } * places;
};

/* Reads all fields of a request, which follow its opcode, and leaves `request` as it was. Gives read_all(). */
bool read_fields(const struct reader *request, const struct request_layout *layout, void *fields);

/* Whether the request is that command, and `fields` still are its fields. It shares no code with reading them, so it
 * is false after a fault in that. */
bool fields_match(const struct reader *request, const struct request_layout *layout, const void *fields);

/* The same for one string, whose size is the word at `place`. */
static inline bool string_matches(const volatile struct bytes *string, const volatile uint32_t *place)
{
    return string->size == *place && string->data == (const volatile uint8_t *)(place + 1);
}

/* What follows the string at `place`, which has been read before. */
static inline const uint32_t *after_string(const uint32_t *place)
{
    return place + 1 + ((*(const volatile uint32_t *)place + 3) / 4);
}

/* Handlers write their fields in the order of spec/wire.py. What one wrote before it fails is erased, not sent. */
void write_number(struct writer *reply, uint32_t number);
void write_string(struct writer *reply, struct bytes string);

/* The fields that are written between these two become one string. */
static inline uint32_t *write_open(struct writer *reply)
{
    write_number(reply, 0);
    return reply->next - 1;
}

static inline size_t written_since(const struct writer *reply, const uint32_t *opened)
{
    return (size_t)(reply->next - opened - 1) * 4;
}

static inline void write_close(const struct writer *reply, uint32_t *opened)
{
    *opened = (uint32_t)written_since(reply, opened);
}

/* Where the bytes of the last string lie, which has `size` of them. It is found afresh, so that a result can be checked
 * without trusting the pointer that wrote it. */
static inline uint8_t *written_last(const volatile struct writer *reply, size_t size)
{
    return (uint8_t *)(reply->next - ((size + 3) / 4));
}

/* Adds a string of `size` zero bytes, word-aligned, for the caller to fill. One that the writer could not hold even
 * when empty is a trap. */
uint8_t *write_space(struct writer *reply, size_t size);
