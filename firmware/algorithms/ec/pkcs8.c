/* Keys on a named curve in PKCS #8 (RFC 5915). */
#include "algorithms/pkcs8.h"

#include "curve_names.h"
#include "entries.h"

#define EC_PUBLIC_KEY BYTES_OF_TEXT("\x06\x07\x2A\x86\x48\xCE\x3D\x02\x01")
#define VERSION BYTES_OF_TEXT("\x02\x01\x01")

enum { CURVE_NAMES = sizeof curve_names / sizeof *curve_names };

enum status ec_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    pkcs8_put_part(key, false, der);
    der_put(der, BYTES_OF_TEXT("\0")); /* No bits are unused. */
    der_enclose(der, DER_BIT_STRING, der->end);
    der_enclose(der, DER_EXPLICIT + 1, der->end);
    const uint8_t *mark = der->next;
    pkcs8_put_part(key, true, der);
    der_enclose(der, DER_OCTET_STRING, mark);
    der_put(der, VERSION);
    der_enclose(der, DER_SEQUENCE, der->end);
    der_enclose(der, DER_OCTET_STRING, der->end);

    mark = der->next;
    der_put(der, der_value(curve_names[key->domain]));
    der_put(der, EC_PUBLIC_KEY);
    der_enclose(der, DER_SEQUENCE, mark);
    return STATUS_OK;
}

enum status ec_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    if (!der_skip(&identifier, EC_PUBLIC_KEY)) {
        return STATUS_OTHER_ALGORITHM;
    }
    for (key->domain = 0;
         curve_names[key->domain][0] == 0 || !der_skip(&identifier, der_value(curve_names[key->domain]));) {
        if (++key->domain == CURVE_NAMES) {
            return STATUS_UNSUPPORTED_CURVE;
        }
    }
    struct bytes fields, scalar, field, point;
    if (!der_take(&content, DER_SEQUENCE, &fields) || !der_skip(&fields, VERSION) ||
        !der_take(&fields, DER_OCTET_STRING, &scalar)) {
        return STATUS_BAD_KEY;
    }
    (void)der_take(&fields, DER_EXPLICIT, &field);
    /* The point is computed anyway. One that is stated, and not compressed, must agree. */
    const bool has_point = der_take(&fields, DER_EXPLICIT + 1, &field) && der_take(&field, DER_BIT_STRING, &point) &&
                           der_skip(&point, BYTES_OF_TEXT("\0")) && point.size != 0 && point.data[0] == 4;
    write_string(parts, has_point ? point : BYTES_OF_TEXT(""));
    write_string(parts, scalar);
    return STATUS_OK;
}
