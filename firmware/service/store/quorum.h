/* The part of `authorise` that is two-person control. */
#pragma once

#include "service/intent.h"

/* If not, the request needs no approval. */
static inline bool quorum_may_govern(const struct request *request, enum use use, uint32_t access)
{
    return ((access & ACCESS_WITH_QUORUM) | (use & (USE_EXPORT | USE_ERASE)) |
            (request->record->policy & POLICY_APPROVALS)) != 0;
}

/* For a request that the rules have admitted. If it runs under an approval, that is then its `logged.permit`. */
enum status quorum_admit(struct request *request, const struct intent *intent);

/* Decides again, from the intent's use, access and name alone. */
enum status quorum_confirm(const struct request *request, const struct intent *intent);

/* For an item of a restore that runs under a permit: whether it is the next of those that were approved. */
enum status quorum_count_item(const struct request *request, enum item kind);

/* Makes this the last request of its backup or restore. */
void quorum_close(const struct request *request);

/* Uses the permit up, unless the request's second key has yet to be approved. */
void quorum_conclude(const struct request *request, enum status status);

/* Whether the status says that the request waits, which has been logged. */
static inline bool quorum_defers(enum status status)
{
    return status == STATUS_APPROVAL_NEEDED || status == STATUS_APPROVAL_EXPIRED || status == STATUS_APPROVAL_CHANGED;
}

static inline uint32_t approvals_in(uint32_t policy)
{
    return (policy & POLICY_APPROVALS) / (POLICY_APPROVALS & -POLICY_APPROVALS);
}
