/* Who has sent a request. */
#pragma once

#include "service/request.h"

/* 0 without a finished login. */
uint32_t role_of(const struct request *request);

bool sender_has_name(const struct request *request, struct bytes name);
