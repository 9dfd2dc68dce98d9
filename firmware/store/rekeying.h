/* Gives a user a new key, and seals their stored keys anew.
 *
 * The user's record is written first, with the previous key in it, and again without that at the end. So after a power
 * cut every stored key opens, and the next login goes on. */
#pragma once

#include "store/owners.h"

/* Finds whose each stored key is. The functions below but the last two need that done in the same request. */
void rekeying_survey(void);

/* `it` has the new record, and still the previous key. That must be the only one that its stored keys are under. */
enum status rekeying_start(unsigned slot, struct opened_user *it, const struct aead_key *new_key);

/* Does nothing unless the record has a previous key. */
enum status rekeying_finish(unsigned slot, struct opened_user *it);

/* Seals the keys of a user who has no sound record, or for NO_USER of nobody, so that only the admins can open them. */
enum status rekeying_set_aside(unsigned slot, const struct aead_key *master_key);

/* Writes the record of a new or restored user, who takes over any keys that were set aside. It needs the admins' keys.
 */
enum status rekeying_enrol(unsigned slot, const struct identity *identity, const struct pin *pin,
                           const struct aead_key *pad);

/* Also forgets their wrong PINs. */
enum status rekeying_change_pin(unsigned slot, const struct credential *credential);
