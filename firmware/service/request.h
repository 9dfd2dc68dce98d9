/* All that one request works with, from its parser down to its handler. */
#pragma once

#include "keys/record.h"
#include "link/workspace.h"
#include "message.h"
#include "store/name.h"

struct request {
    uint32_t connection; /* Not 0, and never used for another. It owns the operations and unnamed keys that it makes. */
    struct login *login; /* NULL outside `with_login`. */
    uint32_t login_id;   /* As the request gave it, so that a fault in that pointer makes it nobody's. */
    /* The one place where any key is made or used, so that its cycles do not depend on where it is kept.
     * It is zero until the request has a key, and again afterwards. */
    struct record *record;
    const struct algorithm *algorithm; /* The key's. */
    const struct workspace *workspace;
    struct writer reply;
    uint32_t progress; /* What a search last reported; 0 in any other request. */
    bool abandoned;    /* Whether a search's host has gone away. */
    /* Set by a signature or an agreement. Such a request brings no secret and removes none, and reads the generator's
     * state before changing it, so port_erase_stack() is enough. */
    bool has_only_used_key;
    bool has_secrets;   /* Set by a handler whose command is not always `secret`. */
    bool is_refused;    /* Set beside the status that says so; see request_keep_refusal(). */
    bool renews_shares; /* Whether the key is to go back to the cache of stored keys. */
    struct {
        /* Set if the store's rules have seen the request, to log how it ends. */
        enum status (*conclude)(struct request *request, enum status status);
        uint32_t action;
        uint32_t position;
        bool is_counted;
        struct petition *permit; /* The approval that it runs under. */
        struct name subject;
    } logged;
    struct call call;
};

struct command {
    enum status (*run)(struct request *request, struct reader *reader);
    bool secret;
};

/* Generated. `run` parses the fields, has the request authorised and calls its handler. It is NULL for an unknown
 * opcode. */
struct command command_find(uint32_t opcode);

/* For a search of unknown length: reports to the host, and ends with STATUS_CANCELLED once that has gone away. */
struct progress request_progress(struct request *request);

/* Gives `status`, or STATUS_FAULT if the request's key has changed during its use. Then the request has no key. */
enum status request_put_key_away(struct request *request, enum status status);

/* Erases the request's copy of its key. */
void request_drop_key(struct request *request);

/* Runs the request in the workspace and writes its reply's fields, which are none unless the status is STATUS_OK. */
enum status request_run(struct request *request);

/* The same for one that another request carries, which then erases the stack for both. */
enum status request_run_inner(struct request *request, struct reader *reader);

/* read_fields() and fields_match(), as a status. */
enum status request_parse(const struct reader *reader, const struct request_layout *layout, void *fields);

/* After a handler has signed: whether it had that key, those parameters as read a second time, and that input. */
bool request_has_used(const struct request *request, uint32_t handle, const struct bytes *parameters,
                      const struct bytes *input);

struct batch_run {
    const void *fields; /* The batch's own. */
    struct reader members;
    const uint32_t *place; /* Of the present member, found apart from `members`. */
    bool has_begun;        /* Set by the first member that is authorised. */
};

/* Runs each member of a batch in turn. Their replies become one string, in which one that has failed is an empty
 * string and then its status. The batch itself fails only if it is malformed, its first member is not authorised, or
 * its key is damaged. The request keeps the key from one member to the next, unless each use of it needs approval. */
typedef enum status batch_member(struct request *request, struct batch_run *batch);
enum status request_run_batch(struct request *request, batch_member *run, const void *fields,
                              const struct bytes *members);

/* For the status where it lies in the reply: a fault on its way there must not make a refusal look like success. */
static inline void request_keep_refusal(struct request *request, volatile uint32_t *status)
{
    if (request->is_refused && *status == STATUS_OK) {
        *status = STATUS_FAULT;
    }
    request->is_refused = false;
}
