/* The store's secrets while they are in RAM. Each stays only while someone is logged in whose record has it. A user's
 * own key is with their login. */
#pragma once

#include "sealing/aead.h"
#include "wire.h"

struct admin_keys {
    struct aead_key scalar;
    struct aead_key previous_scalar; /* Until every user has a key that is agreed with the new one. */
    struct aead_key root;            /* Of the vouchers, and of the keys with which the store signs. */
};

/* False if it is not what other logins brought. */
bool vault_open_log(const struct aead_key *log_key);
void vault_open_signing(const struct aead_key *seed);
void vault_open_admin(const struct admin_keys *keys); /* With the seed that signs the log. */

/* Each is NULL if it is not here. */
const struct aead_key *vault_log_key(void);
const struct aead_key *vault_signing_seed(void);
const struct admin_keys *vault_admin(void);

/* An HMAC under a random key, which lasts as long as the log's key is here. */
enum status vault_make_ticket(struct bytes holder, struct aead_key *ticket);

/* Erases what these roles do not need. */
void vault_keep(bool has_admin, bool has_auditor, bool has_operator);
