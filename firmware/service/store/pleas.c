#include "service/store/pleas.h"

#include <string.h>

#include "hash/pieces.h"
#include "keys/table.h"
#include "service/store/details.h"
#include "store/stored_keys.h"

_Static_assert(WIRE_DETAIL_BYTES == HASH_MAX_SIZE, "a detail holds a SHA-512");

static struct {
    uint32_t operation;
    struct pieces pieces;
} watched;

void pleas_watch(uint32_t operation)
{
    watched.operation = operation;
    pieces_start(&watched.pieces, "", 0);
}

void pleas_see_piece(const struct update_fields *fields)
{
    if (fields->operation != watched.operation) {
        return;
    }
    if (fields->step != STEP_ADD) {
        pleas_watch(fields->operation);
    } else if (fields->data.size % PIECES_BLOCK_SIZE != 0) {
        watched.operation = 0;
    } else if (fields->data.size != 0) {
        pieces_add(&watched.pieces, fields->data);
    }
}

struct aead_key pleas_hash(struct bytes first, struct bytes second)
{
    struct aead_key digest;
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hash_start(&hash);
    hash_update(&hash, first.data, first.size);
    hash_update(&hash, second.data, second.size);
    hash_finish(&hash, (uint8_t *)&digest);
    hash_erase();
    return digest;
}

static void bind(struct plea *plea, const void *data, size_t size)
{
    plea->binding =
        pleas_hash((struct bytes){(const uint8_t *)&plea->binding, sizeof plea->binding}, (struct bytes){data, size});
}

static void show_hash_of(struct plea *plea, struct bytes data)
{
    struct hash hash;
    hash_choose(&hash, HASH_SHA512);
    hash_digest(&hash, data, plea->detail.bytes);
    plea->detail.size = WIRE_DETAIL_BYTES;
}

/* And not a digest, which an admin must be able to tell from a message of the same bytes. */
static bool signs_message(const struct request *request)
{
    const bool has_mu = request->record->key.kind == ML_DSA_KIND;
    return has_mu ? request->call.parameters.ml_dsa.is_mu == 0 : (request->algorithm->long_uses & USE_SIGN) != 0;
}

/* Signing, decrypting, deriving and decapsulating have the same fields. */
static void show_call(const struct request *request, const struct sign_fields *fields, struct plea *plea)
{
    bind(plea, fields->parameters.data, fields->parameters.size);
    if (plea->action == OPCODE_SIGN && !signs_message(request) && fields->input.size <= WIRE_DETAIL_BYTES) {
        plea->detail.size = (uint32_t)fields->input.size;
        memcpy(plea->detail.bytes, fields->input.data, fields->input.size);
        return;
    }
    plea->action = plea->action == OPCODE_SIGN ? EVENT_SIGN_MESSAGE : plea->action;
    show_hash_of(plea, fields->input);
}

static enum status show_long_message(const struct finish_fields *fields, struct plea *plea)
{
    bind(plea, "", 0); /* As for a short one without parameters. */
    pieces_finish(&watched.pieces, fields->data, (uint32_t *)plea->detail.bytes);
    plea->detail.size = WIRE_DETAIL_BYTES;
    plea->action = EVENT_SIGN_MESSAGE;
    return fields->operation == watched.operation ? STATUS_OK : STATUS_STALE_HANDLE;
}

static enum status write_public(const struct request *request, uint32_t handle, struct name *name, struct writer *to)
{
    if (!keys_have(handle)) {
        struct key_entry entry;
        if (!is_stored_handle(handle) || !stored_has_handle(handle)) {
            return STATUS_STALE_HANDLE;
        }
        (void)stored_read_entry(stored_slot(handle), &entry);
        *name = entry.name;
        return stored_write_public(stored_slot(handle), NULL, to);
    }
    const struct record *record = keys_in_slot(handle % WIRE_KEY_SLOTS);
    if (record->name_size == 0 && record->owner != request->connection) {
        return STATUS_STALE_HANDLE;
    }
    *name = name_from(record_name(record));
    uint32_t *opened = write_open(to);
    const enum status status = algorithm_find(record->key.kind)->identity(&record->key, to);
    write_close(to, opened);
    return status;
}

/* The other key of a wrapping: the SHA-256 of its first public part, and its name. A key from a file has another handle
 * each time. The parts pass through the reply's memory, which is still empty. */
static enum status show_key(const struct request *request, uint32_t handle, struct plea *plea)
{
    struct writer scratch = {request->reply.next, request->reply.next, request->reply.end, false};
    struct name name = {0, {0}};
    const enum status status = write_public(request, handle, &name, &scratch);
    struct reader reader = {scratch.start + 1, scratch.next, false};
    if (status == STATUS_OK) {
        bind(plea, scratch.start, (size_t)(scratch.next - scratch.start) * 4);
        const struct aead_key digest = pleas_hash(BYTES_OF_TEXT(""), read_string(&reader, WIRE_PARTS_BYTES));
        memcpy(plea->detail.bytes, &digest, sizeof digest);
        memcpy(plea->detail.bytes + sizeof digest, name.text, sizeof name.text);
        plea->detail.size = (uint32_t)(sizeof digest + name_text(&name).size);
    }
    bytes_erase(scratch.start, (size_t)(scratch.next - scratch.start) * 4);
    return status;
}

static enum status add_arguments(const struct request *request, const struct intent *intent, struct plea *plea)
{
    if (intent->stage != STAGE_WHOLE) { /* A secret key's operation is approved before its data comes. */
        bind(plea, &intent->use, intent->stage == STAGE_FINISH ? 0 : sizeof intent->use);
        return intent->stage == STAGE_FINISH ? show_long_message(intent->fields, plea) : STATUS_OK;
    }
    switch (intent->opcode) {
    case OPCODE_SIGN:
    case OPCODE_DECRYPT:
    case OPCODE_DERIVE:
    case OPCODE_DECAPSULATE:
        show_call(request, intent->fields, plea);
        break;
    case OPCODE_WRAP:
    case EVENT_WRAP_WITH: {
        const struct wrap_fields *fields = intent->fields;
        bind(plea, (const uint32_t[]){fields->method, fields->aes_size}, 2 * sizeof(uint32_t));
        bind(plea, fields->oaep.data, fields->oaep.size);
        return show_key(request, intent->opcode == OPCODE_WRAP ? fields->second : fields->handle, plea);
    }
    case EVENT_UNWRAP_WITH: {
        const struct unwrap_fields *fields = intent->fields;
        bind(plea, (const uint32_t[]){fields->method, fields->kind, fields->policy}, 3 * sizeof(uint32_t));
        bind(plea, fields->name.data, fields->name.size);
        show_hash_of(plea, fields->wrapped);
        break;
    }
    case OPCODE_CONFIGURE: {
        const struct configure_fields *fields = intent->fields;
        bind(plea, fields->link_key.data, fields->link_key.size);
        break;
    }
    default:
        break;
    }
    return STATUS_OK;
}

__attribute__((noinline)) enum status pleas_make(struct request *request, const struct intent *intent,
                                                 struct plea *plea)
{
    *plea = (struct plea){
        .user_id = request->login->user_id,
        .action = intent->opcode,
        .subject = name_from(intent->name != NULL ? *intent->name : record_name(request->record)),
        .detail = details_of(request, intent),
        .binding = {{request->record->handle}},
    };
    const enum status status = add_arguments(request, intent, plea);
    bind(plea, plea, offsetof(struct plea, binding));
    return status;
}
