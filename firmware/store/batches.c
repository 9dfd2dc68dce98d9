#include "store/batches.h"

#include "store/clock.h"
#include "store/users.h"

enum { BATCHES = 128 };

/* Whoever has no PIN can keep only a few batches open, and can take only a share of the newest places. All further such
 * refusals are one batch, the flood, which stays open until others have written more or someone reads the log. */
enum { MOST_OPEN_WITHOUT_LOGIN = 8, NEWEST_PLACES = 256, ANONYMOUS_SHARE = 32 };

struct kind {
    uint32_t user_id;
    uint32_t subject; /* A handle, or else the hash of a name. */
    uint8_t action, result;
    bool has_login, has_handle;
};

struct batch {
    uint32_t position; /* 0 while free. */
    uint32_t count;
    uint32_t opened_at;
    struct kind kind;
};

static struct {
    struct batch open[BATCHES];
    struct batch flood; /* It may have a count and no entry yet. */
    struct batch *latest;
    uint32_t due_at; /* When the oldest is to be closed, or 0. */
} batches;

#define END (batches.open + BATCHES)

static const struct deed various = {NULL, EVENT_VARIOUS, {(const uint8_t *)"", 0}};

static uint32_t user_of(const struct deed *deed)
{
    return deed->login != NULL ? deed->login->user_id : 0;
}

static struct occurrence occurrence_of(const struct deed *deed, enum result result)
{
    return (struct occurrence){
        .time = logins_time(deed->login),
        .action = (uint8_t)deed->action,
        .result = (uint8_t)result,
        .is_keyed = true,
        .count = 1,
        .user = users_name(user_of(deed) != 0 ? users_with_id(user_of(deed)) : NO_USER),
        .subject = name_from(deed->subject),
    };
}

static void settle(struct batch *batch)
{
    if (batch->position != 0) {
        audit_settle(batch->position, batch->count, (enum result)batch->kind.result);
    }
    *batch = (struct batch){0};
}

static uint32_t anonymous_room(void)
{
    const unsigned taken = audit_count_anonymous(NEWEST_PLACES);
    return taken < ANONYMOUS_SHARE ? ANONYMOUS_SHARE - taken : 0;
}

/* It has no key, so that it can be settled whoever is logged in by then. */
static void enter_flood(void)
{
    struct occurrence occurrence = occurrence_of(&various, RESULT_DENIED);
    occurrence.is_keyed = false;
    batches.flood.position = audit_append(occurrence, NULL);
    batches.flood.kind.result = RESULT_DENIED;
}

static void settle_flood(bool is_for_reader)
{
    if (batches.flood.count != 0 && (is_for_reader || anonymous_room() > 1)) {
        if (!audit_has(batches.flood.position)) {
            enter_flood();
        }
        settle(&batches.flood);
    }
}

static uint32_t settle_older(uint32_t seconds, bool is_for_reader)
{
    const uint32_t now = clock_seconds();
    uint32_t first_open = UINT32_MAX;
    batches.due_at = 0;
    for (struct batch *batch = batches.open; batch != END; batch++) {
        if (batch->position != 0 && now - batch->opened_at >= seconds) {
            settle(batch);
        } else if (batch->position != 0 && batch->position < first_open) {
            first_open = batch->position;
            batches.due_at = batch->opened_at + WIRE_BATCH_SECONDS;
        }
    }
    if (now - batches.flood.opened_at >= seconds) {
        settle_flood(is_for_reader);
    }
    const uint32_t flood = batches.flood.position;
    return audit_has(flood) && flood < first_open ? flood : first_open;
}

uint32_t batches_announce(const struct deed *deed, const struct detail *detail)
{
    (void)settle_older(0, false);
    return audit_append(occurrence_of(deed, RESULT_OK), detail);
}

void batches_conclude(uint32_t position, enum result result)
{
    audit_settle(position, 1, result);
}

void batches_record_detail(const struct deed *deed, enum result result, const struct detail *detail)
{
    struct occurrence occurrence = occurrence_of(deed, result);
    occurrence.is_final = true;
    (void)audit_append(occurrence, detail);
}

void batches_record(const struct deed *deed, enum result result)
{
    batches_record_detail(deed, result, NULL);
}

static bool is_same(const struct kind *a, const struct kind *b)
{
    return a->subject == b->subject && a->user_id == b->user_id && a->action == b->action && a->result == b->result &&
           a->has_login == b->has_login && a->has_handle == b->has_handle;
}

/* Two names may have one hash, so the entry decides. */
static struct batch *find(const struct kind *kind, struct bytes subject)
{
    for (struct batch *batch = batches.open; batch != END; batch++) {
        if (batch->position != 0 && is_same(&batch->kind, kind) &&
            (kind->has_handle ? audit_has(batch->position) : audit_has_subject(batch->position, subject))) {
            return batch;
        }
    }
    return NULL;
}

/* The first free one, or else the oldest. */
static struct batch *give_way(void)
{
    struct batch *oldest = batches.open;
    for (struct batch *batch = batches.open; batch != END; batch++) {
        oldest = batch->position < oldest->position ? batch : oldest;
    }
    return oldest;
}

static bool may_open_without_login(void)
{
    unsigned count = 0;
    for (const struct batch *batch = batches.open; batch != END; batch++) {
        count += batch->position != 0 && !batch->kind.has_login;
    }
    return batches.flood.count == 0 && count < MOST_OPEN_WITHOUT_LOGIN && anonymous_room() > 1;
}

static struct batch *join_flood(void)
{
    if (batches.flood.count == 0) {
        batches.flood.opened_at = clock_seconds();
        if (anonymous_room() != 0) {
            enter_flood();
        }
    }
    return &batches.flood;
}

static struct batch *open_batch(struct batch *batch, const struct deed *deed, const struct kind *kind)
{
    struct occurrence occurrence = occurrence_of(deed, (enum result)kind->result);
    occurrence.count = kind->result == RESULT_OK ? WIRE_BATCH_USES : 1;
    occurrence.flags = kind->has_login ? 0 : ENTRY_IS_ANONYMOUS;
    settle(batch);
    *batch = (struct batch){audit_append(occurrence, NULL), 0, clock_seconds(), *kind};
    batches.due_at = batches.due_at != 0 ? batches.due_at : batch->opened_at + WIRE_BATCH_SECONDS;
    return batch;
}

void batches_count(const struct deed *deed, uint32_t handle, enum result result)
{
    const struct kind kind = {
        .user_id = user_of(deed),
        .subject = handle != 0 ? handle : name_hash(deed->subject),
        .action = (uint8_t)deed->action,
        .result = (uint8_t)result,
        .has_login = deed->login != NULL && deed->login->role != 0,
        .has_handle = handle != 0,
    };
    struct batch *batch = find(&kind, deed->subject);
    if (batch == NULL) {
        batch = kind.has_login || may_open_without_login() ? open_batch(give_way(), deed, &kind) : join_flood();
    } else if (kind.has_login && batch->count == WIRE_BATCH_USES) {
        batch = open_batch(batch, deed, &kind);
    }
    batch->count += batch->count != AUDIT_MOST_COUNT;
    batches.latest = batch;
}

bool batches_count_again(void)
{
    struct batch *const latest = batches.latest;
    const bool has_room = latest->position != 0 && latest->count < WIRE_BATCH_USES;
    latest->count += has_room;
    return has_room;
}

void batches_take_back(void)
{
    batches.latest->count -= batches.latest->count != 0;
}

uint32_t batches_settle_for_reading(uint32_t seconds)
{
    return settle_older(seconds, true);
}

void batches_settle_ended(void)
{
    for (struct batch *batch = batches.open; batch != END; batch++) {
        if (batch->position != 0 && !(batch->kind.has_login && logins_have_user(batch->kind.user_id))) {
            settle(batch);
        }
    }
    settle_flood(false);
}

bool batches_are_overdue(uint32_t now)
{
    return batches.due_at != 0 && now >= batches.due_at;
}

void batches_settle_overdue(void)
{
    (void)settle_older(WIRE_BATCH_SECONDS, false);
}

void batches_forget(void)
{
    bytes_erase(&batches, sizeof batches);
    batches.latest = &batches.flood;
}
