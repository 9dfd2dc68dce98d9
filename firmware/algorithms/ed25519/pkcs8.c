/* Ed25519 keys in PKCS #8 (RFC 8410). */
#include "algorithms/pkcs8.h"

#include "entries.h"

static const uint8_t name[] = {0x06, 3, 0x2B, 0x65, 0x70};

enum status ed25519_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    return pkcs8_write_string(key, der_value(name), der);
}

enum status ed25519_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    key->domain = 0;
    return pkcs8_read_string(der_value(name), identifier, content, parts);
}
