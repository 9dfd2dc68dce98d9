/* A parked key is a blob as the store packs it, in an envelope whose associated data is its connection. */
#include "commands.h"

#include "keys/table.h"
#include "random/random.h"
#include "service/authorise.h"
#include "service/slots.h"
#include "service/store/parking.h"
#include "store/key_blob.h"

static struct {
    struct aead_key key;
    bool has_key;
} parking;

void parking_end_all(void)
{
    bytes_erase(&parking, sizeof parking);
}

static struct bytes connection_of(const struct request *request)
{
    return (struct bytes){(const uint8_t *)&request->connection, sizeof request->connection};
}

enum status handle_park_key(struct request *request, const struct park_key_fields *fields)
{
    struct writer *reply = &request->reply;
    enum status status = authorise_second(request, fields->second, PARK_KEY_SECOND_USE);
    if (status == STATUS_OK && request->record->name_size != 0) {
        status = STATUS_STALE_HANDLE;
    }
    if (status == STATUS_OK && (size_t)(reply->end - reply->next - 1) * 4 < sizeof(struct key_blob)) {
        status = STATUS_REPLY_TOO_LONG;
    }
    if (status == STATUS_OK && !parking.has_key) {
        status = random_fill(&parking.key, sizeof parking.key);
        parking.has_key = status == STATUS_OK;
    }
    if (status != STATUS_OK) {
        return status;
    }
    /* It is made where it will lie, after its size. A failure erases what the reply has claimed. */
    struct key_blob *blob = (struct key_blob *)(reply->next + 1);
    size_t size = 0;
    status = blob_pack(blob, &size, request->record);
    write_space(reply, size + ENVELOPE_OVERHEAD);
    return status != STATUS_OK ? status : envelope_seal(&parking.key, connection_of(request), (uint32_t *)blob, size);
}

static enum status unpack(struct request *request, struct bytes parked)
{
    struct key_blob *blob = (struct key_blob *)parked.data; /* The request's own memory, opened in place. */
    const size_t size = parked.size - ENVELOPE_OVERHEAD;
    if (parked.size < ENVELOPE_OVERHEAD + sizeof blob->entry || size % 4 != 0) {
        return STATUS_MALFORMED;
    }
    if (!parking.has_key || !envelope_open(&parking.key, connection_of(request), (uint32_t *)blob, size) ||
        !blob_is_sound(blob, size)) {
        return STATUS_STALE_HANDLE;
    }
    const enum status status = slots_make_room(request);
    if (status != STATUS_OK) {
        return status;
    }
    struct record *record = request->record;
    blob_describe(record, blob);
    record->handle = keys_next_handle();
    record->policy &= ~(uint32_t)POLICY_PRIVATE;
    return blob_unpack(record, blob, size);
}

enum status handle_unpark_key(struct request *request, const struct unpark_key_fields *fields)
{
    struct record *record = request->record;
    const enum status status = unpack(request, fields->parked);
    if (status == STATUS_OK) {
        const uint32_t numbers[] = {record->handle, record->key.kind, record->key.domain, record->key.is_private,
                                    record->key.note};
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
            write_number(&request->reply, numbers[i]);
        }
        record_seal(record);
        keys_add(record);
    }
    request_drop_key(request);
    keys_scrub();
    return status;
}
