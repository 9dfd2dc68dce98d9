#include "algorithms/der.h"

#include <string.h>

enum { LONG_FORM = 0x80 };

/* NULL if there is no room. */
static uint8_t *make_room(struct der_writer *der, size_t size)
{
    der->failed |= size > (size_t)(der->next - der->start);
    der->next -= der->failed ? 0 : size;
    return der->failed ? NULL : der->next;
}

void der_put(struct der_writer *der, struct bytes encoded)
{
    if (make_room(der, encoded.size) != NULL) {
        memcpy(der->next, encoded.data, encoded.size);
    }
}

void der_enclose(struct der_writer *der, enum der_tag tag, const uint8_t *mark)
{
    const size_t size = (size_t)(mark - der->next);
    uint8_t header[] = {0, LONG_FORM + 2, (uint8_t)(size >> 8u), (uint8_t)size};
    const size_t unused = (size < LONG_FORM) + (size <= UINT8_MAX);
    header[2] = unused == 1 ? LONG_FORM + 1 : header[2];
    header[unused] = (uint8_t)tag;
    der_put(der, (struct bytes){header + unused, sizeof header - unused});
}

void der_put_natural(struct der_writer *der, struct natural number)
{
    const uint8_t *mark = der->next;
    const uint32_t bits = natural_bit_length(number.words, WORDS_FOR(number.bits));
    if (make_room(der, BYTES_FOR(bits)) != NULL) {
        natural_to_bytes(der->next, BYTES_FOR(bits), number.words);
    }
    der_put(der, (struct bytes){(const uint8_t *)"", bits % 8 == 0});
    der_enclose(der, DER_INTEGER, mark);
}

bool der_take(struct bytes *rest, enum der_tag tag, struct bytes *content)
{
    if (rest->size < 2 || rest->data[0] != tag) {
        return false;
    }
    size_t size = rest->data[1], at = 2;
    if (size >= LONG_FORM) {
        const size_t end = at + size - LONG_FORM;
        if (end == at || end > 4 || end > rest->size) {
            return false;
        }
        for (size = 0; at != end; at++) {
            size = (size << 8u) | rest->data[at];
        }
    }
    if (size > rest->size - at) {
        return false;
    }
    *content = (struct bytes){rest->data + at, size};
    *rest = (struct bytes){content->data + size, rest->size - at - size};
    return true;
}

bool der_skip(struct bytes *rest, struct bytes encoded)
{
    if (rest->size < encoded.size || !bytes_equal(rest->data, encoded.data, encoded.size)) {
        return false;
    }
    *rest = (struct bytes){rest->data + encoded.size, rest->size - encoded.size};
    return true;
}

bool der_take_natural(struct bytes *rest, struct bytes *number)
{
    if (!der_take(rest, DER_INTEGER, number) || number->size == 0) {
        return false;
    }
    const size_t zeros = number->data[0] == 0;
    *number = (struct bytes){number->data + zeros, number->size - zeros};
    return true;
}
