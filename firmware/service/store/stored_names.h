/* What the requests that make and list named keys do on a device with a store. */
#pragma once

#include "service/request.h"

/* Gives the request's key a stored handle, the user as its owner, and what a host may choose of a policy. The key is
 * new, or if it has a handle the copy of one without a name. */
enum status stored_names_claim(struct request *request, uint32_t policy);

/* The reply to `list_keys`. */
enum status stored_names_list(struct writer *reply);
