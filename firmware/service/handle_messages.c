/* Requests for Ed25519, which takes a whole message, in one request or as a stream. An error ends a stream. */
#include "commands.h"

#include "algorithms/ed25519/streams.h"
#include "domains.h"
#include "link/exchange.h"

/* NULL for any other kind. */
static const struct ed25519_key *key_of(const struct request *request)
{
    const struct key *key = &request->record->key;
    return HAS_ED25519 && key->kind == KEY_ED25519 ? &key->material.ed25519 : NULL;
}

static enum status close_unless_ok(struct stream *stream, enum status status)
{
    if (status != STATUS_OK) {
        stream_close(stream);
    }
    return status;
}

static enum status open_stream(struct request *request, bool is_signing, struct stream **stream)
{
    if (key_of(request) == NULL) {
        return STATUS_WRONG_KEY_KIND;
    }
    *stream = stream_open(request->connection, request->record->handle, is_signing);
    if (*stream == NULL) {
        exchange_reclaim();
        *stream = stream_open(request->connection, request->record->handle, is_signing);
    }
    if (*stream == NULL) {
        return STATUS_STREAMS_FULL;
    }
    write_number(&request->reply, (*stream)->handle);
    return STATUS_OK;
}

enum status handle_start_signing(struct request *request, const struct start_signing_fields *fields)
{
    (void)fields;
    struct stream *stream = NULL;
    const enum status status = open_stream(request, true, &stream);
    if (status == STATUS_OK) {
        ed25519_start_signing(&stream->signing, key_of(request));
    }
    return status;
}

enum status handle_start_verifying(struct request *request, const struct start_verifying_fields *fields)
{
    struct stream *stream = NULL;
    const enum status status = open_stream(request, false, &stream);
    if (!HAS_ED25519 || status != STATUS_OK) {
        return status;
    }
    return close_unless_ok(stream, ed25519_start_verifying(&stream->verifying, key_of(request), fields->signature));
}

enum status handle_add_piece(struct request *request, const struct add_piece_fields *fields)
{
    struct stream *stream = stream_find(request->connection, fields->stream);
    if (!HAS_ED25519 || stream == NULL) {
        return STATUS_STALE_HANDLE;
    }
    if (fields->message.size == 0 || fields->message.size % PIECES_BLOCK_SIZE != 0) {
        return close_unless_ok(stream, STATUS_PARTIAL_BLOCK);
    }
    if (stream->is_signing) {
        ed25519_add_to_signing(&stream->signing, fields->message);
    } else {
        pieces_add(&stream->verifying.challenge, fields->message);
    }
    return STATUS_OK;
}

enum status handle_end_first_pass(struct request *request, const struct end_first_pass_fields *fields)
{
    struct stream *stream = stream_find(request->connection, fields->stream);
    if (!HAS_ED25519 || stream == NULL) {
        return STATUS_STALE_HANDLE;
    }
    const bool is_due = stream->is_signing && !stream->signing.is_second_pass;
    return close_unless_ok(stream,
                           is_due ? ed25519_end_first_pass(&stream->signing, fields->message) : STATUS_MALFORMED);
}

enum status handle_close_stream(struct request *request, const struct close_stream_fields *fields)
{
    struct stream *stream = stream_find(request->connection, fields->stream);
    if (stream == NULL) {
        return STATUS_STALE_HANDLE;
    }
    stream_close(stream);
    return STATUS_OK;
}

/* Each pass goes back to the request's own field. */
static enum status sign_whole(const struct ed25519_key *key, const volatile struct bytes *message, struct writer *reply)
{
    struct ed25519_signing signing;
    ed25519_start_signing(&signing, key);
    enum status status = ed25519_end_first_pass(&signing, *message);
    if (status == STATUS_OK) {
        status = ed25519_sign(&signing, key, *message, reply);
    }
    return status == STATUS_MESSAGE_CHANGED ? STATUS_FAULT : status;
}

enum status handle_sign_message(struct request *request, const struct sign_message_fields *fields)
{
    const struct ed25519_key *key = key_of(request);
    if (!HAS_ED25519 || key == NULL) {
        return STATUS_WRONG_KEY_KIND;
    }
    if (fields->stream == 0) {
        return sign_whole(key, &fields->message, &request->reply);
    }
    struct stream *stream = stream_find(request->connection, fields->stream);
    if (stream == NULL) {
        return STATUS_STALE_HANDLE;
    }
    const bool is_due =
        stream->is_signing && stream->signing.is_second_pass && stream->key_handle == request->record->handle;
    const enum status status =
        is_due ? ed25519_sign(&stream->signing, key, fields->message, &request->reply) : STATUS_MALFORMED;
    stream_close(stream);
    return status;
}

enum status handle_verify_message(struct request *request, const struct verify_message_fields *fields)
{
    const struct ed25519_key *key = key_of(request);
    if (!HAS_ED25519 || key == NULL) {
        return STATUS_WRONG_KEY_KIND;
    }
    if (fields->stream == 0) {
        struct ed25519_verifying verifying;
        const enum status status = ed25519_start_verifying(&verifying, key, fields->signature);
        return status != STATUS_OK ? status : ed25519_verify(&verifying, key, fields->message);
    }
    struct stream *stream = stream_find(request->connection, fields->stream);
    if (stream == NULL) {
        return STATUS_STALE_HANDLE;
    }
    const bool is_due = !stream->is_signing && fields->signature.size == 0;
    const enum status status = is_due ? ed25519_verify(&stream->verifying, key, fields->message) : STATUS_MALFORMED;
    stream_close(stream);
    return status;
}
