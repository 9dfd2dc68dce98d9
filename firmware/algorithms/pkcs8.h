/* A key as wrapping holds it: a secret key's bytes, or a private key's PKCS #8. */
#pragma once

#include "algorithms/algorithm.h"

/* For a key that is private and not in shares. */
enum status pkcs8_write(const struct key *key, struct der_writer *der);

/* Writes the parts of a key of `key->kind`, for algorithm_load_key(), and sets a private key's domain and note. `parts`
 * has room for `plain` and PKCS8_PARTS_OVERHEAD more bytes. */
enum status pkcs8_read(struct key *key, struct bytes plain, struct writer *parts);

enum { PKCS8_PARTS_OVERHEAD = 64 };

/* For an algorithm's own pkcs8.c: puts the first string that its `save` writes, or else its `identity`. */
void pkcs8_put_part(const struct key *key, bool is_secret, struct der_writer *der);

/* The two entries for a key of RFC 8410, which is one string. `name` is its object identifier. */
enum status pkcs8_write_string(const struct key *key, struct bytes name, struct der_writer *der);
enum status pkcs8_read_string(struct bytes name, struct bytes identifier, struct bytes content, struct writer *parts);
