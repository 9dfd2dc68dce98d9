/* The requests that wait for admins to agree. They are only in RAM, and each step enters the log. */
#pragma once

#include "store/batches.h"

/* A petition is TAKEN while its request runs. It is OPEN for a backup or a restore, which take many. */
enum standing { STANDING_NONE, STANDING_EXPIRED, STANDING_WAITING, STANDING_TAKEN, STANDING_OPEN };

/* What is asked for. `binding` is a hash of the rest, and of the arguments that `detail` does not show. */
struct plea {
    uint32_t user_id, action;
    struct name subject;
    struct detail detail;
    struct aead_key binding;
};

struct petition {
    uint32_t id; /* The sequence number of its entry in the log. */
    uint32_t made_at;
    uint8_t standing, needed, count;
    uint8_t approvers[WIRE_MOST_APPROVALS]; /* Users' slots. */
    struct plea plea;
};

/* For indices below WIRE_WAITING_REQUESTS. NULL unless one waits there. */
const struct petition *approvals_waiting(unsigned index);
uint32_t approvals_seconds_left(const struct petition *petition);

/* Takes the petition if enough admins have agreed to it. Otherwise it waits, and the status says why. */
enum status approvals_ask(const struct login *login, const struct plea *plea, uint32_t needed, struct petition **taken);

/* The user's latest for that action that is open, or NULL. */
struct petition *approvals_find_open(uint32_t user_id, uint32_t action);

/* For one that has been taken. The hour starts anew. */
void approvals_open(struct petition *petition);
void approvals_end(struct petition *petition);

enum status approvals_approve(const struct login *login, uint32_t id);
enum status approvals_reject(const struct login *login, uint32_t id);

bool approvals_are_overdue(uint32_t now);
void approvals_expire_overdue(void);

/* When a user is deleted or has a new PIN: what they have asked for, or agreed to, counts no longer. */
void approvals_forget_user(unsigned slot);
void approvals_forget_all(void);
