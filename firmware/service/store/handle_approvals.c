/* Requests that set the quorum, and that show and answer those that wait for it. */
#include "commands.h"

#include "service/store/pages.h"
#include "store/approvals.h"
#include "store/charter.h"

enum { ROWS_IN_PAGE = 4 };

enum status handle_set_quorum(struct request *request, const struct set_quorum_fields *fields)
{
    (void)request;
    if (fields->quorum == 0 || fields->quorum > WIRE_MOST_APPROVALS) {
        return STATUS_OUT_OF_RANGE;
    }
    if (fields->quorum > users_count_admins(NO_USER)) {
        return STATUS_TOO_FEW_ADMINS;
    }
    const struct admin_keys keys = *vault_admin();
    struct charter changed = charter;
    changed.quorum = fields->quorum;
    return charter_write(changed, &keys);
}

static void write_user(struct writer *reply, unsigned slot)
{
    const struct name name = users_name(slot);
    write_string(reply, name_text(&name));
}

static void write_row(struct writer *reply, const struct petition *it)
{
    write_number(reply, it->id);
    write_number(reply, it->plea.action);
    write_number(reply, it->needed);
    write_number(reply, approvals_seconds_left(it));
    write_user(reply, users_with_id(it->plea.user_id));
    write_string(reply, name_text(&it->plea.subject));
    write_string(reply, (struct bytes){it->plea.detail.bytes, it->plea.detail.size});
    uint32_t *approvers = write_open(reply);
    for (unsigned i = 0; i != it->count; i++) {
        write_user(reply, it->approvers[i]);
    }
    write_close(reply, approvers);
}

enum status handle_list_requests(struct request *request, const struct list_requests_fields *fields)
{
    uint32_t *page = write_open(&request->reply);
    uint32_t index = fields->cursor;
    for (unsigned rows = 0; index < WIRE_WAITING_REQUESTS && rows != ROWS_IN_PAGE; index++) {
        if (approvals_waiting(index) != NULL) {
            write_row(&request->reply, approvals_waiting(index));
            rows++;
        }
    }
    page_end(&request->reply, page, index < WIRE_WAITING_REQUESTS ? index : 0);
    return STATUS_OK;
}

enum status handle_approve(struct request *request, const struct approve_fields *fields)
{
    return approvals_approve(request->login, fields->id);
}

enum status handle_reject(struct request *request, const struct reject_fields *fields)
{
    return approvals_reject(request->login, fields->id);
}
