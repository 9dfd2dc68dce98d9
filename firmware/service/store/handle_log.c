/* Requests that read the audit log. */
#include "commands.h"

#include "service/store/pages.h"
#include "store/batches.h"

static void write_row(struct writer *rows, const struct checked_occurrence *checked)
{
    const struct occurrence *it = &checked->occurrence;
    const uint32_t numbers[] = {checked->sequence,  it->time,       it->action,
                                it->result,         checked->count, checked->is_exact,
                                checked->is_intact, checked->chain, checked->detail.request};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_number(rows, numbers[i]);
    }
    write_string(rows, name_text(&it->user));
    write_string(rows, name_text(&it->subject));
    write_string(rows, (struct bytes){checked->detail.bytes, checked->detail.size});
}

/* The cursor is a position. The rows end before a batch that is still open, whose count is not known yet. */
enum status handle_read_log(struct request *request, const struct read_log_fields *fields)
{
    struct writer *reply = &request->reply;
    const bool is_first = fields->cursor == 0;
    const uint32_t first_open = batches_settle_for_reading(is_first ? fields->patience : UINT32_MAX);
    struct audit_reader reader = is_first ? audit_reader_after(fields->since) : audit_reader_at(fields->cursor);
    uint32_t *page = write_open(reply);
    bool has_more = true;
    while (has_more && page_has_room(reply, page)) {
        struct checked_occurrence checked;
        has_more = audit_read_next(&reader, &checked) && checked.position < first_open;
        if (has_more) {
            write_row(reply, &checked);
        }
    }
    page_end(reply, page, has_more ? reader.position : 0);
    return STATUS_OK;
}
