/* Requests for the store's identity key, and for its statements about keys. */
#include "commands.h"

#include "store/audit.h"
#include "store/charter.h"
#include "store/store.h"
#include "store/stored_keys.h"

enum status handle_identity(struct request *request)
{
    struct writer *reply = &request->reply;
    if (store_state != STORE_READY || !charter_is_there()) {
        return store_state != STORE_READY ? store_status() : STATUS_NOT_MIGRATED;
    }
    const struct log_key_text text = signer_log_key_text(charter.log_point);
    write_string(reply, (struct bytes){(const uint8_t *)&text, sizeof text});
    write_string(reply, (struct bytes){charter.log_point_signature, sizeof charter.log_point_signature});
    signer_write_info(write_space(reply, SIGNER_INFO_BYTES), charter.identity_point);
    return STATUS_OK;
}

/* All that it says is associated data of the key's envelope, so whoever can only write the flash has no say in it. */
enum status handle_attest(struct request *request, const struct attest_fields *fields)
{
    struct writer *reply = &request->reply;
    const unsigned slot = stored_slot(request->record->handle);
    struct key_entry entry, again;
    enum status status = stored_read_entry(slot, &entry);
    if (status != STATUS_OK || entry.kind == 0) {
        return status != STATUS_OK ? status : STATUS_WRONG_KEY_KIND;
    }
    const struct name owner = users_name(users_with_id(entry.owner));
    uint32_t *text = write_open(reply);
    signer_write_title(reply, WIRE_STATEMENT_TITLE);
    const uint32_t numbers[] = {charter.serial, audit_last_sequence(), entry.kind, entry.domain,
                                entry.note,     entry.policy};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_number(reply, numbers[i]);
    }
    write_string(reply, name_text(&entry.name));
    write_string(reply, name_text(&owner));
    write_string(reply, fields->challenge);
    status = stored_write_public(slot, &again, reply);
    write_close(reply, text);
    if (status != STATUS_OK || !bytes_equal(&entry, &again, sizeof entry)) {
        return status != STATUS_OK ? status : STATUS_FAULT;
    }
    return signer_sign(&vault_admin()->root, (struct bytes){(const uint8_t *)(text + 1), *text},
                       write_space(reply, SIGNER_SIGNATURE_BYTES));
}
