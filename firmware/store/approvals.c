#include "store/approvals.h"

#include "store/clock.h"
#include "store/users.h"

static struct petition petitions[WIRE_WAITING_REQUESTS];

static uint32_t forgotten_up_to; /* The log's last entry when all were forgotten. */
static uint32_t due_at;          /* No petition expires before this, unless it is 0. */

#define END (petitions + WIRE_WAITING_REQUESTS)

static void record(const struct login *login, uint32_t action, const struct petition *it, enum result result)
{
    const struct deed deed = {login, action, name_text(&it->plea.subject)};
    struct detail detail = {it->id, 1, {(uint8_t)it->plea.action}};
    batches_record_detail(&deed, result, &detail);
}

static void start_hour(struct petition *it, enum standing standing)
{
    it->standing = (uint8_t)standing;
    it->made_at = clock_seconds();
    due_at = due_at != 0 ? due_at : it->made_at + WIRE_APPROVAL_SECONDS;
}

uint32_t approvals_seconds_left(const struct petition *petition)
{
    const uint32_t age = clock_seconds() - petition->made_at;
    return age < WIRE_APPROVAL_SECONDS ? WIRE_APPROVAL_SECONDS - age : 0;
}

void approvals_end(struct petition *petition)
{
    bytes_erase(petition, sizeof *petition);
}

static void expire(struct petition *it)
{
    if (it->standing == STANDING_WAITING) {
        record(NULL, EVENT_EXPIRE, it, RESULT_FAILED);
        it->standing = STANDING_EXPIRED;
    } else if (it->standing == STANDING_OPEN) {
        approvals_end(it);
    }
}

bool approvals_are_overdue(uint32_t now)
{
    return due_at != 0 && now >= due_at;
}

void approvals_expire_overdue(void)
{
    due_at = 0;
    for (struct petition *it = petitions; it != END; it++) {
        const uint32_t end = it->made_at + WIRE_APPROVAL_SECONDS;
        if (approvals_seconds_left(it) == 0) {
            expire(it);
        } else if (it->standing > STANDING_EXPIRED && (due_at == 0 || end < due_at)) {
            due_at = end;
        }
    }
}

const struct petition *approvals_waiting(unsigned index)
{
    return petitions[index].standing == STANDING_WAITING ? &petitions[index] : NULL;
}

/* A user who has all the places that they may gives up their oldest. Else a free one, or the longest expired. */
static struct petition *find_place(uint32_t user_id)
{
    struct petition *own = NULL, *spare = NULL;
    unsigned count = 0;
    for (struct petition *it = petitions; it != END; it++) {
        if (it->standing <= STANDING_EXPIRED) {
            spare = spare == NULL || it->id < spare->id ? it : spare;
        } else if (it->plea.user_id == user_id && it->standing != STANDING_TAKEN) {
            count++;
            own = own == NULL || it->id < own->id ? it : own;
        }
    }
    return count >= WIRE_WAITING_PER_USER || spare == NULL ? own : spare;
}

static enum status add(const struct login *login, const struct plea *plea, uint32_t needed, enum status status)
{
    struct petition *place = find_place(plea->user_id);
    if (place == NULL) {
        return STATUS_REQUESTS_FULL;
    }
    expire(place);
    struct detail detail = plea->detail;
    detail.request = plea->action;
    batches_record_detail(&(struct deed){login, EVENT_REQUEST, name_text(&plea->subject)}, RESULT_OK, &detail);
    if (medium_status() != STATUS_OK) {
        return medium_status();
    }
    *place = (struct petition){.id = audit_last_sequence(), .needed = (uint8_t)needed, .plea = *plea};
    start_hour(place, STANDING_WAITING);
    return status;
}

enum status approvals_ask(const struct login *login, const struct plea *plea, uint32_t needed, struct petition **taken)
{
    enum status status = STATUS_APPROVAL_NEEDED;
    approvals_expire_overdue();
    for (struct petition *it = petitions; it != END; it++) {
        if (it->plea.user_id != plea->user_id || it->plea.action != plea->action || it->standing > STANDING_WAITING) {
            continue;
        }
        if (!bytes_equal(&it->plea.binding, &plea->binding, sizeof plea->binding)) {
            const bool misleads = it->standing == STANDING_WAITING && it->count != 0;
            status = misleads && status == STATUS_APPROVAL_NEEDED ? STATUS_APPROVAL_CHANGED : status;
        } else if (it->standing == STANDING_EXPIRED) {
            status = STATUS_APPROVAL_EXPIRED;
            approvals_end(it);
        } else if (it->count < needed) {
            it->needed = (uint8_t)needed;
            batches_count(&(struct deed){login, plea->action, name_text(&plea->subject)}, 0, RESULT_DENIED);
            return STATUS_APPROVAL_NEEDED;
        } else {
            it->standing = STANDING_TAKEN;
            *taken = it;
            return STATUS_OK;
        }
    }
    return add(login, plea, needed, status);
}

struct petition *approvals_find_open(uint32_t user_id, uint32_t action)
{
    approvals_expire_overdue();
    for (struct petition *it = petitions; it != END; it++) {
        if (it->standing == STANDING_OPEN && it->plea.user_id == user_id && it->plea.action == action) {
            return it;
        }
    }
    return NULL;
}

void approvals_open(struct petition *petition)
{
    struct petition *earlier = approvals_find_open(petition->plea.user_id, petition->plea.action);
    if (earlier != NULL) {
        approvals_end(earlier);
    }
    start_hour(petition, STANDING_OPEN);
}

static bool was_forgotten(uint32_t id)
{
    struct checked_occurrence checked;
    if (id == 0 || id > forgotten_up_to) {
        return false;
    }
    struct audit_reader reader = audit_reader_after(id - 1);
    return audit_read_next(&reader, &checked) && checked.sequence == id && checked.occurrence.action == EVENT_REQUEST;
}

static enum status find(uint32_t id, struct petition **found)
{
    approvals_expire_overdue();
    for (struct petition *it = petitions; it != END; it++) {
        if (it->id == id && (it->standing == STANDING_WAITING || it->standing == STANDING_EXPIRED)) {
            *found = it;
            return it->standing == STANDING_WAITING ? STATUS_OK : STATUS_REQUEST_EXPIRED;
        }
    }
    return was_forgotten(id) ? STATUS_REQUEST_RESET : STATUS_UNKNOWN_REQUEST;
}

__attribute__((noinline)) static enum status may_approve(const volatile struct petition *it, const struct login *login)
{
    const unsigned slot = users_with_id(login->user_id);
    for (unsigned i = 0; i != it->count; i++) {
        if (it->approvers[i] == slot) {
            return STATUS_APPROVED_ALREADY;
        }
    }
    return it->plea.user_id == login->user_id ? STATUS_OWN_REQUEST : STATUS_OK;
}

/* The approver is checked before the entry in the log and after it, so that one fault lets nobody count twice. */
enum status approvals_approve(const struct login *login, uint32_t id)
{
    struct petition *it = NULL;
    enum status status = find(id, &it);
    if (status != STATUS_OK) {
        return status;
    }
    status = may_approve(it, login);
    if (status != STATUS_OK) {
        batches_count(&(struct deed){login, OPCODE_APPROVE, BYTES_OF_TEXT("")}, 0, RESULT_DENIED);
        return status;
    }
    record(login, OPCODE_APPROVE, it, RESULT_OK);
    status = medium_status() != STATUS_OK ? medium_status() : may_approve(it, login);
    if (status == STATUS_OK && it->id == id && it->count < WIRE_MOST_APPROVALS) {
        it->approvers[it->count++] = (uint8_t)users_with_id(login->user_id);
    }
    return status;
}

enum status approvals_reject(const struct login *login, uint32_t id)
{
    struct petition *it = NULL;
    const enum status status = find(id, &it);
    if (status != STATUS_OK) {
        return status;
    }
    record(login, OPCODE_REJECT, it, RESULT_OK);
    approvals_end(it);
    return medium_status();
}

void approvals_forget_user(unsigned slot)
{
    for (struct petition *it = petitions; it != END; it++) {
        if (it->plea.user_id == users_id(slot)) {
            expire(it);
        }
        for (unsigned i = it->count; i-- != 0;) {
            it->approvers[i] = it->approvers[i] == slot ? it->approvers[--it->count] : it->approvers[i];
        }
    }
}

void approvals_forget_all(void)
{
    bytes_erase(petitions, sizeof petitions);
    forgotten_up_to = audit_last_sequence();
    due_at = 0;
}
