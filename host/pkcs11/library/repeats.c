#include "repeats.h"

#include <string.h>

/* The last C_SignInit, while no call but its own C_Sign can have changed the token. */
static struct {
    unsigned char request[256];
    size_t size; /* 0 if there is none. */
    ck_ulong session;
    bool has_signed;
} last;

/* Leaves `request` after the name. */
static bool is_call_of(struct message *request, const char *function)
{
    request->position = 0;
    const ck_ulong size = message_take_number(request);
    const void *name = message_take(request, size);
    return name != NULL && size == strlen(function) && memcmp(name, function, size) == 0;
}

static ck_ulong session_of(struct message *request)
{
    (void)message_take_number(request);
    return message_take_number(request);
}

bool repeats_take(const struct message *request)
{
    const bool repeats =
        last.has_signed && request->size == last.size && memcmp(request->data, last.request, last.size) == 0;
    last.has_signed &= !repeats;
    return repeats;
}

void repeats_note(const struct message *request, const struct message *reply)
{
    struct message asked = *request, answered = *reply;
    const bool is_done = message_take_number(&answered) == CKR_OK && answered.status == CKR_OK;
    if (is_done && is_call_of(&asked, "C_SignInit") && request->size <= sizeof last.request) {
        memcpy(last.request, request->data, request->size);
        last.size = request->size;
        last.session = session_of(&asked);
        last.has_signed = false;
    } else if (is_done && is_call_of(&asked, "C_Sign") && session_of(&asked) == last.session) {
        last.has_signed = reply->size > 2 * sizeof(ck_ulong); /* Or it has only given the size. */
    } else if (!is_done || !is_call_of(&asked, "C_GetSessionInfo")) {
        repeats_forget();
    }
}

void repeats_forget(void)
{
    last.size = 0;
    last.has_signed = false;
}
