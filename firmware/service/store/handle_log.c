/* Requests that read the audit log. */
#include "commands.h"

#include <string.h>

#include "hash/pieces.h"
#include "service/store/logging.h"
#include "service/store/pages.h"
#include "store/batches.h"
#include "store/charter.h"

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

/* The rows end before the position `end`. Returns whether there may be more. */
static bool write_rows(struct writer *reply, const uint32_t *page, struct audit_reader *reader, uint32_t end)
{
    while (page_has_room(reply, page)) {
        struct checked_occurrence checked;
        if (!audit_read_next(reader, &checked) || checked.position >= end) {
            return false;
        }
        write_row(reply, &checked);
    }
    return true;
}

/* The cursor is a position. The rows end before a batch that is still open, whose count is not known yet. */
enum status handle_read_log(struct request *request, const struct read_log_fields *fields)
{
    struct writer *reply = &request->reply;
    const bool is_first = fields->cursor == 0;
    const uint32_t first_open = batches_settle_for_reading(is_first ? fields->patience : UINT32_MAX);
    struct audit_reader reader = is_first ? audit_reader_after(fields->since) : audit_reader_at(fields->cursor);
    uint32_t *page = write_open(reply);
    const bool has_more = write_rows(reply, page, &reader, first_open);
    page_end(reply, page, has_more ? reader.position : 0);
    return STATUS_OK;
}

/* The host keeps it between the pieces, in an envelope. So any number of exports may be under way. */
struct export_state {
    struct pieces pieces;
    struct audit_reader reader;
    uint32_t end;
    uint8_t envelope[ENVELOPE_OVERHEAD];
};

#define OPEN_STATE_BYTES offsetof(struct export_state, envelope)

/* An export ends with its own entry, so that the next one shows each export before it. */
static enum status start_export(struct request *request, uint32_t since, struct export_state *state)
{
    (void)batches_settle_for_reading(0);
    const enum status status = logging_conclude(request, logging_announce(request, REMARK_NONE));
    *state = (struct export_state){.reader = audit_reader_after(since), .end = log_span.end};
    pieces_start(&state->pieces, "", 0);
    signer_write_title(&request->reply, WIRE_LOG_TITLE);
    write_number(&request->reply, charter.serial);
    write_number(&request->reply, state->reader.sequence);
    write_number(&request->reply, state->reader.chain.words[0]);
    return status;
}

static enum status resume_export(struct bytes sealed, struct export_state *state)
{
    if (sealed.size != sizeof *state) {
        return STATUS_MALFORMED;
    }
    memcpy(state, sealed.data, sizeof *state);
    return envelope_open(vault_signing_seed(), BYTES_OF_TEXT(""), (uint32_t *)state, OPEN_STATE_BYTES)
               ? STATUS_OK
               : STATUS_MALFORMED;
}

enum status handle_export_log(struct request *request, const struct export_log_fields *fields)
{
    struct writer *reply = &request->reply;
    struct export_state state;
    if (vault_signing_seed() == NULL) {
        return STATUS_NOT_MIGRATED;
    }
    uint32_t *page = write_open(reply);
    enum status status =
        fields->state.size == 0 ? start_export(request, fields->since, &state) : resume_export(fields->state, &state);
    if (status != STATUS_OK) {
        return status;
    }
    const bool has_more = write_rows(reply, page, &state.reader, state.end);
    while (has_more && written_since(reply, page) % PIECES_BLOCK_SIZE != 0) {
        write_number(reply, 0);
    }
    write_close(reply, page);
    const struct bytes piece = {(const uint8_t *)(page + 1), *page};
    if (has_more) {
        pieces_add(&state.pieces, piece);
        status = envelope_seal(vault_signing_seed(), BYTES_OF_TEXT(""), (uint32_t *)&state, OPEN_STATE_BYTES);
        write_space(reply, 0);
    } else {
        uint32_t digest[HASH_MAX_SIZE / 4];
        pieces_finish(&state.pieces, piece, digest);
        status = signer_sign_digest(vault_signing_seed(), digest, write_space(reply, SIGNER_SIGNATURE_BYTES));
    }
    write_string(reply, (struct bytes){(const uint8_t *)&state, has_more ? sizeof state : 0});
    return status;
}
