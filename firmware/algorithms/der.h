/* As much of DER (X.690) as PKCS #8 needs. Time depends on the lengths, and an INTEGER's on its leading bits. */
#pragma once

#include "arithmetic/natural.h"
#include "message.h"

enum der_tag {
    DER_INTEGER = 0x02,
    DER_BIT_STRING = 0x03,
    DER_OCTET_STRING = 0x04,
    DER_SEQUENCE = 0x30,
    DER_IMPLICIT = 0x80, /* This and the next, plus the field's number. */
    DER_EXPLICIT = 0xA0,
};

/* It writes backwards, from `end` down to `start`, so that each length is known in time. */
struct der_writer {
    uint8_t *start, *next, *end;
    bool failed;
};

void der_put(struct der_writer *der, struct bytes encoded);

/* Puts a tag and a length in front of all that was written since `next` was `mark`. */
void der_enclose(struct der_writer *der, enum der_tag tag, const uint8_t *mark);

void der_put_natural(struct der_writer *der, struct natural number);

/* These take from the front of `rest`. If anything else is there, they give false and leave it. */
bool der_take(struct bytes *rest, enum der_tag tag, struct bytes *content);
bool der_skip(struct bytes *rest, struct bytes encoded);
bool der_take_natural(struct bytes *rest, struct bytes *number); /* Without the zero that makes it positive. */

/* A whole value, from a table whose lengths are below 128. */
static inline struct bytes der_value(const uint8_t *encoded)
{
    return (struct bytes){encoded, 2u + encoded[1]};
}
