/* What admins are asked to approve, for each kind of request. */
#pragma once

#include "fields.h"
#include "service/intent.h"
#include "store/approvals.h"

/* For a request that the rules have admitted. Fresh salts, a new PIN and an IV are no part of it. */
enum status pleas_make(struct request *request, const struct intent *intent, struct plea *plea);

/* SHA-256 of the two. */
struct aead_key pleas_hash(struct bytes first, struct bytes second);

/* A long message is approved by the SHA-512 of its last pass. One is watched at a time, and an earlier one is stale. */
void pleas_watch(uint32_t operation);
void pleas_see_piece(const struct update_fields *fields);
