/* What each function of the library works with. It lays a call out as the service finds a request: the inputs as
 * fields, and then room for the reply. So the algorithms' entries cannot tell the two apart. */
#pragma once

#include "keys/record.h"
#include "library/include/monpro/crypto.h"

#define LIBRARY_KEY_SIZE(material_size)                                                                                \
    ((offsetof(struct record, key.material) + (material_size) + RECORD_UNIT - 1) & -RECORD_UNIT)

_Static_assert(MONPRO_KEY_ALIGNMENT == RECORD_UNIT, "a key's memory is a record");

/* How much longer than its input a result can be, by a tag, a nonce or an encapsulated secret. */
enum { LIBRARY_MOST_GROWTH = WIRE_DIGEST_BYTES };

/* Zeros, in whole lines of the data cache. */
struct library_memory {
    uint32_t *words;
    size_t size;
};

struct library_call {
    struct writer inputs;
    struct writer reply;
    const struct monpro_key *key; /* NULL until one is taken. */
    struct record *record;        /* Its memory. */
    const struct algorithm *algorithm;
    struct call call;
};

typedef enum status library_work(struct library_call *call, const void *arguments);

/* The port's: library_run() with the cores to itself, and the stack erased afterwards. */
enum status port_call_library(library_work *work, const void *arguments);

/* Leaves the memory as it found it. */
enum status library_run(library_work *work, const void *arguments, struct library_memory memory);

/* These add a field to the inputs, or fail them. The second gives its copy. */
void library_put_number(struct writer *inputs, uint32_t number);
struct bytes library_put_string(struct writer *inputs, struct monpro_bytes string);

/* The fields that were added since `inputs->next` was `first`. */
static inline struct bytes library_fields_since(const struct writer *inputs, const uint32_t *first)
{
    return (struct bytes){(const uint8_t *)first, (size_t)(inputs->next - first) * 4};
}

/* Ends the inputs, and gives the rest of the memory to a reply whose longest string has that many bytes. */
enum status library_open_reply(struct library_call *call, size_t longest);

/* If `status` is STATUS_OK, copies the reply's strings to `output`, one after the other. */
enum status library_give_reply(struct library_call *call, enum status status, struct monpro_output *output);

/* Checks the key, and that it has `uses` among those of one call or of `is_long` ones. */
enum status library_take_key(struct library_call *call, const struct monpro_key *key, uint32_t uses, bool is_long);

/* Reads them as the service would, and asks the algorithm's rules. */
enum status library_take_parameters(struct library_call *call, uint32_t uses, const union monpro_parameters *given);

/* Erases the key's memory, the engines and the hash core. */
void library_erase_key(const struct monpro_key *key);

/* For the functions of crypto.h. `output` may be NULL. */
enum monpro_status library_call(library_work *work, const void *arguments, struct monpro_output *output);
