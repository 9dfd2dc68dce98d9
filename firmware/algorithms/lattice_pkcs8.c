#include "algorithms/lattice_pkcs8.h"

#include "registers.h"

#ifdef LATTICE_REGISTERS

struct lattice_name {
    uint8_t bytes[11];
};

/* Under 2.16.840.1.101.3.4. */
static struct lattice_name name_of(const struct lattice_names *names, unsigned index)
{
    return (struct lattice_name){
        {0x06, 9, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, names->arc, (uint8_t)(names->first + index)}};
}

void *lattice_write_pkcs8(const struct lattice_names *names, uint32_t set, struct bytes seed, size_t expanded_size,
                          struct der_writer *der)
{
    uint8_t *room = NULL;
    der_put(der, seed);
    if (seed.size == 0) {
        der->failed |= expanded_size > (size_t)(der->next - der->start) || (uintptr_t)der->next % 4 != 0;
        room = der->failed ? NULL : (der->next -= expanded_size);
    }
    der_enclose(der, seed.size != 0 ? DER_IMPLICIT : DER_OCTET_STRING, der->end);
    der_enclose(der, DER_OCTET_STRING, der->end);
    const uint8_t *mark = der->next;
    const struct lattice_name name = name_of(names, (set > names->sets[0]) + (set > names->sets[1]));
    der_put(der, der_value(name.bytes));
    der_enclose(der, DER_SEQUENCE, mark);
    return room;
}

enum status lattice_read_pkcs8(const struct lattice_names *names, struct key *key, struct bytes identifier,
                               struct bytes content, struct writer *parts)
{
    key->domain = 0;
    for (unsigned index = 0; index < sizeof names->sets / sizeof *names->sets; index++) {
        const struct lattice_name name = name_of(names, index);
        key->domain = der_skip(&identifier, der_value(name.bytes)) ? names->sets[index] : key->domain;
    }
    if (key->domain == 0) {
        return STATUS_OTHER_ALGORITHM;
    }
    struct bytes seed = {content.data, 0}, expanded = seed, both;
    const bool is_sound =
        der_take(&content, DER_SEQUENCE, &both)
            ? der_take(&both, DER_OCTET_STRING, &seed) && der_take(&both, DER_OCTET_STRING, &expanded)
            : der_take(&content, DER_IMPLICIT, &seed) || der_take(&content, DER_OCTET_STRING, &expanded);
    write_space(parts, 0);
    write_string(parts, seed);
    write_string(parts, expanded);
    return is_sound ? STATUS_OK : STATUS_BAD_KEY;
}

#endif
