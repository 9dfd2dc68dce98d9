/* Digests and random bytes. */
#include "hash/hash.h"
#include "library/call.h"
#include "random/random.h"

enum { LONGEST_MESSAGE = (1U << 29U) - 1 };

struct digesting {
    enum hash_id id;
    struct monpro_bytes message;
    struct monpro_output *output;
};

static enum status digest_message(struct library_call *call, const void *arguments)
{
    const struct digesting *digesting = arguments;
    const size_t size = hash_size(digesting->id);
    if (size == 0 || digesting->message.size > LONGEST_MESSAGE) {
        return size == 0 ? STATUS_UNSUPPORTED_HASH : STATUS_OUT_OF_RANGE;
    }
    const enum status status = library_open_reply(call, size);
    if (status == STATUS_OK) {
        struct hash hash;
        hash_choose(&hash, digesting->id);
        hash_digest(&hash, (struct bytes){digesting->message.data, digesting->message.size},
                    write_space(&call->reply, size));
    }
    return library_give_reply(call, status, digesting->output);
}

enum monpro_status monpro_digest(enum monpro_hash hash, struct monpro_bytes message, struct monpro_output *digest)
{
    return library_call(digest_message, &(const struct digesting){(enum hash_id)hash, message, digest}, digest);
}

static enum status draw(struct library_call *call, const void *arguments)
{
    (void)call;
    const struct monpro_output *output = arguments;
    return random_fill(output->data, output->capacity);
}

enum monpro_status monpro_random(void *data, size_t size)
{
    return library_call(draw, &(const struct monpro_output){data, size, 0}, NULL);
}
