/* Each user's own key, which seals their record's secrets and their stored keys.
 *
 * It is agreed between the scalar from their PIN and the admins' scalar, so either side can derive it, and it changes
 * when either does. The user's voucher enters too. Only they and the admins know that, so whoever can merely write the
 * flash cannot give them a key of his own choice. */
#pragma once

#include "store/users.h"

struct opened_user {
    struct user user;
    struct user_secrets secrets;
    struct aead_key voucher, key;
};

/* For a record of format 2 that has been read into `it`. An admin's `secrets.role_key` is then the charter's scalar. */
enum status owners_open_with_pin(struct opened_user *it, const struct aead_key *unwrapping_key);

/* With the admins' keys if they are in the vault, and otherwise with the user's own login. */
enum status owners_open(unsigned slot, struct opened_user *it);

/* These need the admins' keys. The first fills in the voucher and what the role is given, and the second derives the
 * key that the user has with a scalar of the admins. */
void owners_grant(struct opened_user *it);
enum status owners_new_key(const struct opened_user *it, const struct aead_key *scalar, struct aead_key *key);

/* The pad of an offer, from the user's key with the scalar that is offered. */
struct aead_key owners_offer_pad(const struct aead_key *next_key);

enum status owners_write(unsigned slot, const struct opened_user *it);

/* What seals the keys of an owner who had no sound record when the store was migrated. It needs the admins' keys. */
struct aead_key owners_orphans_key(uint32_t owner);

/* What the stored keys of an owner are sealed under. Some may still be under the previous key, if there is one. */
struct owner_keys {
    struct aead_key current, previous;
};

enum status owners_keys(uint32_t owner, struct owner_keys *keys);
