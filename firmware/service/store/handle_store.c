/* Requests about the store as a whole, and the settings. */
#include "commands.h"

#include <string.h>

#include "flash/spi.h"
#include "keys/table.h"
#include "link/links.h"
#include "port.h"
#include "service/store/pages.h"
#include "store/blocks.h"
#include "store/charter.h"
#include "store/damage.h"
#include "store/settings.h"
#include "store/store.h"
#include "store/stored_keys.h"
#include "store/tallies.h"
#include "store/twins.h"

enum { MAC_BYTES = 6, CHECKED_AT_ONCE = 32 };

enum status handle_store_info(struct request *request)
{
    struct writer *reply = &request->reply;
    const bool is_ready = store_state == STORE_READY;
    write_number(reply, store_state);
    write_string(reply, (struct bytes){charter.facts.label, is_ready ? charter.facts.label_size : 0});
    write_number(reply, is_ready ? charter.facts.flags : 0);
    write_number(reply, is_ready ? stored_count() : 0);
    write_number(reply, is_ready || store_state == STORE_EMPTY ? stored_capacity() : 0);
    write_number(reply, layout.flash_bytes);
    write_number(reply, tallies.losses);
    write_number(reply, is_ready ? ring.format : 0);
    write_number(reply, is_ready ? charter.serial : 0);
    write_number(reply, is_ready ? charter.quorum : 0);
    write_number(reply, is_ready ? records_count_damaged() : 0);
    write_number(reply, damage_repairs());
    write_number(reply, is_ready ? twins_count_missing() : 0);
    write_number(reply, settings_are_lost());
    return STATUS_OK;
}

/* The cursor is a record's id. */
enum status handle_check_store(struct request *request, const struct check_store_fields *fields)
{
    if (store_state != STORE_READY) {
        return store_status();
    }
    uint32_t *page = write_open(&request->reply);
    unsigned id = fields->cursor;
    for (unsigned checked = 0; id < RECORD_TWINS && checked != CHECKED_AT_ONCE; id++) {
        checked += records_have(id);
        if (records_have(id) && !damage_check(id)) {
            struct name name;
            write_number(&request->reply, damage_describe(id, &name));
            write_string(&request->reply, name_text(&name));
        }
    }
    page_end(&request->reply, page, id < RECORD_TWINS ? id : 0);
    return STATUS_OK;
}

enum status handle_init(struct request *request, const struct init_fields *fields)
{
    (void)request;
    if (store_state != STORE_EMPTY) {
        return store_state == STORE_READY ? STATUS_STORE_EXISTS : store_status();
    }
    if (fields->credential.size != sizeof(struct credential) ||
        (fields->flags & ~(uint32_t)(STORE_FLAG_NO_BACKUP | STORE_FLAG_ERASE_ON_TAMPER)) != 0) {
        return STATUS_MALFORMED;
    }
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS; slot++) {
        const struct record *record = keys_in_slot(slot);
        if (record != NULL && record->name_size != 0) {
            return STATUS_KEYS_IN_RAM;
        }
    }
    struct store_facts facts = {fields->flags, (uint32_t)fields->label.size, {0}};
    memcpy(facts.label, fields->label.data, fields->label.size);
    return store_init(&facts, (const struct credential *)fields->credential.data, fields->time);
}

enum status handle_configure(struct request *request, const struct configure_fields *fields)
{
    (void)request;
    const size_t key_size = fields->link_key.size;
    if ((fields->mac.size != 0 && fields->mac.size != MAC_BYTES) ||
        (key_size != 0 && key_size != WIRE_LINK_KEY_BYTES)) {
        return STATUS_MALFORMED;
    }
    uint64_t station = 0;
    for (size_t i = 0; i < fields->mac.size; i++) {
        station = (station << 8) | fields->mac.data[i];
    }
    const enum status status = settings_change(fields->ip, station, fields->link_key);
    if (status == STATUS_OK && key_size != 0) {
        links_end_others();
    }
    return status;
}

enum status handle_factory_reset(struct request *request)
{
    (void)request;
    return stored_any_protected() ? STATUS_HAS_PROTECTED : store_destroy();
}

/* A press counts only for the connection that was waiting for it. */
enum status handle_button_reset(struct request *request)
{
    static uint32_t waiting_connection, asked_at;
    if (store_state == STORE_ABSENT || store_state == STORE_NO_FLASH) {
        return store_status();
    }
    const bool was_waiting =
        waiting_connection == request->connection && port_milliseconds() - asked_at <= WIRE_PATIENCE_MS;
    waiting_connection = request->connection;
    asked_at = port_milliseconds();
    return spi_take_press(&flash_chip) && was_waiting ? store_destroy() : STATUS_NOT_PRESSED;
}
