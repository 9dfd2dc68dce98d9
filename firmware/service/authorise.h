/* The one step that decides whether a request may run. Every request takes it, between its parser and its handler. */
#pragma once

#include "service/intent.h"

/* After STATUS_OK a request that uses a key has it, with its algorithm, and that has the entry for the use. */
enum status authorise(struct request *request, const struct intent *intent);

/* The same decision for users and stored keys once more, after the caller has acted on the first. It shares neither
 * an instruction nor the intent with that, so that one fault cannot turn a refusal into consent. */
enum status authorise_again(struct request *request, enum use use, enum access access, const struct bytes *name);
