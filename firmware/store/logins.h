/* Logins. Each has the keys of its own handshake, and lasts no longer than its connection. */
#pragma once

#include "sealing/noise.h"
#include "sealing/spake2.h"
#include "wire.h"

struct login {
    uint32_t id; /* 0 while free. */
    uint32_t connection;
    uint32_t user_id; /* 0 for an envelope that is nobody's. */
    uint32_t role;    /* 0 until the login is finished. */
    uint32_t next_counter;
    uint32_t last_use;
    uint32_t time_at_reset; /* By the host's clock. */
    bool is_confirmed;      /* Before that it carries no request, which would test a PIN without counting. */
    bool is_resumed;
    union {
        struct spake2_keys unconfirmed;
        struct {
            struct noise_keys keys;
            struct aead_key owner_key;
        };
    };
};

uint32_t logins_next_id(void);

/* Keeps a copy with the next id, if need be in place of an unfinished login, or else of the longest idle. Its user has
 * not left by that, and can resume. */
void logins_add(const struct login *login);

/* NULL if it has ended, or is not at that stage. */
struct login *logins_use(uint32_t id, uint32_t connection);
struct login *logins_find_unconfirmed(uint32_t id, uint32_t connection);

/* Seconds since 1970, or 0 without a login. */
uint32_t logins_time(const struct login *login);

bool logins_have_user(uint32_t user_id);
bool logins_have_role(enum role role);

/* NULL if the user is not logged in. */
const struct aead_key *logins_owner_key(uint32_t user_id);
void logins_set_owner_key(uint32_t user_id, const struct aead_key *key);

void logins_end(struct login *login);
void logins_end_of_connection(uint32_t connection);
void logins_end_of_user(uint32_t user_id, const struct login *spared);
void logins_end_all(void);

/* What has happened since the last call: the vault may hold too much, and a user's last login has ended. */
enum { LOGINS_CHANGED = 1, LOGINS_USER_LEFT = 2 };
uint32_t logins_take_change(void);
void logins_note_change(void);
