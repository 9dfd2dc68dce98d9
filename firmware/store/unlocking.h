/* What a right PIN opens. */
#pragma once

#include "sealing/aead.h"
#include "wire.h"

/* Puts the user's secrets into the vault, finishes whatever a power cut interrupted and they can finish, and gives
 * their own key. The vault may then hold more than the logins need. */
enum status unlocking_open(unsigned slot, const struct aead_key *unwrapping_key, struct aead_key *owner_key);
