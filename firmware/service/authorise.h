/* The one step that decides whether a request may run. Every request takes it, between its parser and its handler. */
#pragma once

#include "service/intent.h"

/* After STATUS_OK a request that uses a key has it, with its algorithm, and that has the entry for the use. */
enum status authorise(struct request *request, const struct intent *intent);

/* The same decision for users and stored keys once more, after the caller has acted on the first. It shares neither
 * an instruction nor the intent with that, so that one fault cannot turn a refusal into consent. */
enum status authorise_again(struct request *request, enum use use, uint32_t access, const struct bytes *name);

/* In place of authorise(), for a batch's member that takes over the key and the parameters of the one before. It counts
 * the use, and authorise_again() must follow. */
enum status authorise_next_member(struct request *request);

/* authorise() and authorise_again(), for a handler that first has to work out which key it uses, and how. */
enum status authorise_twice(struct request *request, const struct intent *intent);

/* The same for an intent of STAGE_START. */
enum status authorise_start(struct request *request, const struct intent *intent);

/* For a request that brought its key along, and already has it. */
enum status authorise_with_own_key(struct request *request, const struct intent *intent);

/* Puts the request's key away, and takes the one of its field `second`, for the command's COMMAND_SECOND_USE. That
 * must be a key that has no owner in the store. */
enum status authorise_second(struct request *request, uint32_t handle, enum use use);
