/* The steps of every request that makes a key. handle_keys.c has them. */
#pragma once

#include "service/request.h"

/* Makes the request's key a new one, for its algorithm to fill. Follow with new_key_keep(), whatever the status. */
enum status new_key_start(struct request *request, struct bytes name, uint32_t policy, uint32_t kind, uint32_t domain);

/* Writes the fields that describe the request's key. */
void describe_key(struct request *request);

/* Puts the key into the store or a slot if `status` is STATUS_OK. Either way the request then has no key. */
enum status new_key_keep(struct request *request, enum status status);
