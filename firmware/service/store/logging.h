/* What the audit log says of a request. */
#pragma once

#include "service/intent.h"

/* Logs the decision. A request whose entry cannot be written does not run. */
enum status logging_decision(struct request *request, const struct intent *intent, enum status decision);

/* For a handler that logs its request itself, as `request->logged` describes it: writes the entry. That is settled
 * when the request ends, or before by the second function, which gives `status` back. */
enum status logging_announce(struct request *request, enum remark remark);
enum status logging_conclude(struct request *request, enum status status);

/* For a request whose use of a key has been counted: counts one more. */
enum status logging_count_again(struct request *request);
