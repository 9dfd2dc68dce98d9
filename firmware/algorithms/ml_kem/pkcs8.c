/* ML-KEM keys in PKCS #8. */
#include "entries.h"

#ifdef LATTICE_REGISTERS

#include "algorithms/lattice_pkcs8.h"
#include "lattice/ml_kem.h"

static const struct lattice_names names = {4, 1, {512, 768, 1024}};

enum status ml_kem_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    const struct ml_kem_key *own = &key->material.ml_kem;
    const struct bytes seed = {(const uint8_t *)own->seed, own->seed_size};
    void *room = lattice_write_pkcs8(&names, key->domain, seed, ml_kem_sizes_of(key->domain).expanded, der);
    if (room != NULL) {
        ml_kem_write_expanded(&own->prepared, room);
    }
    return STATUS_OK;
}

enum status ml_kem_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    return lattice_read_pkcs8(&names, key, identifier, content, parts);
}

#endif
