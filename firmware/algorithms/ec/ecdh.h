#pragma once

#include "algorithms/ec/ec.h"

/* For a private key. Validates the peer's SEC 1 point and writes the shared x, ec_field_size() bytes. On any error
 * nothing is written. */
enum status ecdh_derive(struct ec_key *key, struct bytes peer, uint8_t *secret);
