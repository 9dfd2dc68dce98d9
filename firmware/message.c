#include "message.h"

#include <string.h>

static size_t words_for(size_t size)
{
    return (size / 4) + (size % 4 != 0);
}

uint32_t read_number(struct reader *fields)
{
    if (fields->next == fields->end) {
        fields->failed = true;
        return 0;
    }
    return *fields->next++;
}

struct bytes read_string(struct reader *fields, size_t limit)
{
    size_t size = read_number(fields);
    if (size > limit || words_for(size) > (size_t)(fields->end - fields->next)) {
        fields->failed = true;
        size = 0;
    }
    struct bytes string = {(const uint8_t *)fields->next, size};
    fields->next += words_for(size);
    return string;
}

bool read_all(const struct reader *fields)
{
    return !fields->failed && fields->next == fields->end;
}

__attribute__((noinline)) bool read_fields(const struct reader *request, const struct request_layout *layout,
                                           void *fields)
{
    struct reader reader = *request;
    const struct field_place *place = layout->places;
    for (unsigned left = layout->count; left != 0; left--, place++) {
        void *field = (uint8_t *)fields + place->offset;
        if (place->limit != 0) {
            *(struct bytes *)field = read_string(&reader, place->limit);
        } else {
            *(uint32_t *)field = read_number(&reader);
        }
    }
    return read_all(&reader);
}

__attribute__((noinline)) bool fields_match(const struct reader *request, const struct request_layout *layout,
                                            const void *fields)
{
    const uint32_t *word = request->next;
    const struct field_place *place = layout->places;
    for (unsigned left = layout->count; left != 0; left--, place++) {
        const void *field = (const uint8_t *)fields + place->offset;
        if (word >= request->end ||
            (place->limit != 0 ? !string_matches(field, word) : *(const uint32_t *)field != *word)) {
            return false;
        }
        word = place->limit != 0 ? after_string(word) : word + 1;
    }
    return word == request->end && request->next[-1] == layout->opcode;
}

/* After a failure the words overlap earlier fields, so that a caller can fill them without looking. */
static uint32_t *take_words(struct writer *reply, size_t count)
{
    if (count > (size_t)(reply->end - reply->next)) {
        if (count > (size_t)(reply->end - reply->start)) {
            __builtin_trap();
        }
        reply->failed = true;
        return reply->start;
    }
    uint32_t *words = reply->next;
    reply->next += count;
    return words;
}

/* One shared copy keeps the image small. */
__attribute__((noinline)) void write_number(struct writer *reply, uint32_t number)
{
    *take_words(reply, 1) = number;
}

__attribute__((noinline)) void write_string(struct writer *reply, struct bytes string)
{
    memcpy(write_space(reply, string.size), string.data, string.size);
}

__attribute__((noinline)) uint8_t *write_space(struct writer *reply, size_t size)
{
    uint32_t *words = take_words(reply, 1 + words_for(size));
    *words = (uint32_t)size;
    return (uint8_t *)(words + 1);
}
