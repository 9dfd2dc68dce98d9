/* ML-DSA keys in PKCS #8. */
#include "entries.h"

#ifdef LATTICE_REGISTERS

#include "algorithms/lattice_parts.h"
#include "algorithms/lattice_pkcs8.h"
#include "lattice/ml_dsa.h"
#include "port.h"

static const struct lattice_names names = {3, 17, {44, 65, 87}};

enum status ml_dsa_on_write_pkcs8(const struct key *key, struct der_writer *der)
{
    const struct ml_dsa_key *own = &key->material.ml_dsa;
    const struct bytes seed = {(const uint8_t *)own->seed, own->seed_size};
    void *room = lattice_write_pkcs8(&names, key->domain, seed, ml_dsa_sizes_of(key->domain).expanded, der);
    return room != NULL ? lattice_check_status(ml_dsa_write_expanded(&lattice_engine, &own->prepared, room))
                        : STATUS_OK;
}

enum status ml_dsa_on_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content, struct writer *parts)
{
    return lattice_read_pkcs8(&names, key, identifier, content, parts);
}

#endif
