#include "store/logins.h"

#include "keys/operations.h"
#include "store/clock.h"

static struct login logins[WIRE_LOGINS];
static uint32_t last_id;
static uint32_t uses;
static uint32_t changes;

uint32_t logins_next_id(void)
{
    return last_id + 1;
}

/* The lowest gives way first. */
static uint64_t worth(const struct login *login)
{
    const uint32_t rank = (login->id != 0) + (login->role != 0);
    return ((uint64_t)rank << 32) | ~(uses - login->last_use);
}

void logins_add(const struct login *login)
{
    struct login *place = logins;
    for (struct login *other = logins; other != logins + WIRE_LOGINS; other++) {
        place = worth(other) < worth(place) ? other : place;
    }
    changes |= place->id != 0 ? LOGINS_CHANGED : 0;
    operations_end_of_login(place->id);
    *place = *login;
    place->id = ++last_id;
    place->last_use = ++uses;
}

static struct login *find(uint32_t id, uint32_t connection, bool is_confirmed)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->id == id && login->connection == connection && login->is_confirmed == is_confirmed) {
            login->last_use = ++uses;
            return login;
        }
    }
    return NULL;
}

struct login *logins_use(uint32_t id, uint32_t connection)
{
    return find(id, connection, true);
}

struct login *logins_find_unconfirmed(uint32_t id, uint32_t connection)
{
    return find(id, connection, false);
}

uint32_t logins_time(const struct login *login)
{
    return login != NULL && login->id != 0 ? login->time_at_reset + clock_seconds() : 0;
}

const struct aead_key *logins_owner_key(uint32_t user_id)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->role != 0 && login->user_id == user_id) {
            return &login->owner_key;
        }
    }
    return NULL;
}

void logins_set_owner_key(uint32_t user_id, const struct aead_key *key)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->role != 0 && login->user_id == user_id) {
            login->owner_key = *key;
        }
    }
}

bool logins_have_user(uint32_t user_id)
{
    return logins_owner_key(user_id) != NULL;
}

bool logins_have_role(enum role role)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->role == role) {
            return true;
        }
    }
    return false;
}

void logins_end(struct login *login)
{
    if (login->id != 0) {
        const uint32_t user_id = login->role != 0 ? login->user_id : 0;
        operations_end_of_login(login->id);
        bytes_erase(login, sizeof *login);
        changes |= LOGINS_CHANGED | (user_id != 0 && !logins_have_user(user_id) ? LOGINS_USER_LEFT : 0);
    }
}

void logins_end_of_connection(uint32_t connection)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->connection == connection) {
            logins_end(login);
        }
    }
}

void logins_end_of_user(uint32_t user_id, const struct login *spared)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        if (login->user_id == user_id && login != spared) {
            logins_end(login);
        }
    }
}

void logins_end_all(void)
{
    for (struct login *login = logins; login != logins + WIRE_LOGINS; login++) {
        logins_end(login);
    }
}

uint32_t logins_take_change(void)
{
    const uint32_t taken = changes;
    changes = 0;
    return taken;
}

void logins_note_change(void)
{
    changes |= LOGINS_CHANGED;
}
