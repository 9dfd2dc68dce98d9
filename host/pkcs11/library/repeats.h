/* A program that signs again as it just did need not wait for C_SignInit, whose answer can only be the same.
 * Call these in the connection's turn. */
#pragma once

#include <stdbool.h>

#include "message.h"

/* Whether the request is such a C_SignInit. The daemon must then hear of it before the next request. */
bool repeats_take(const struct message *request);

/* For every other request. */
void repeats_note(const struct message *request, const struct message *reply);

void repeats_forget(void);
