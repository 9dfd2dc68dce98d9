/* The part of `authorise` that concerns users and stored keys. */
#pragma once

#include "service/intent.h"
#include "service/store/sender.h"
#include "store/store.h"
#include "store/stored_keys.h"

static inline bool concerns_store(const struct intent *intent)
{
    return intent->access != ACCESS_ANYONE || intent->use >= USE_LOOK_UP ||
           (store_is_in_charge() && (intent->name != NULL || is_stored_handle(intent->handle)));
}

static inline bool names_stored_key(const struct intent *intent)
{
    return store_is_in_charge() && intent->name->size != 0;
}

/* Whether the user may send this. If it uses a stored key, the request then has that, or for a use of the entry alone
 * its description. */
enum status rules_admit(struct request *request, const struct intent *intent);

/* Decides again, on a request that has been admitted. */
enum status rules_confirm(struct request *request, enum use use, uint32_t access, const struct bytes *name);
