/* What the audit log says of a request. */
#pragma once

#include "service/intent.h"

/* Logs the decision. A request whose entry cannot be written does not run. */
enum status logging_decision(struct request *request, const struct intent *intent, enum status decision);
