/* What the PKCS #8 of ML-DSA and ML-KEM share. A private key there is its seed, its expanded form, or both. */
#pragma once

#include "algorithms/pkcs8.h"

/* An algorithm's object identifiers differ only in their last byte, which counts up with the parameter sets. */
struct lattice_names {
    uint8_t arc, first;
    uint16_t sets[3];
};

/* Puts the seed. If that is empty, it gives the aligned room for an expanded key instead, and otherwise NULL. */
void *lattice_write_pkcs8(const struct lattice_names *names, uint32_t set, struct bytes seed, size_t expanded_size,
                          struct der_writer *der);

enum status lattice_read_pkcs8(const struct lattice_names *names, struct key *key, struct bytes identifier,
                               struct bytes content, struct writer *parts);
