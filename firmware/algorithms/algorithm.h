/* Keys, and what each algorithm does with its own.
 *
 * For a module NAME of spec/algorithms/, NAME/NAME.h defines `struct NAME_key`, and NAME/entries.c defines a function
 * NAME_on_ENTRY for each entry that the module asks for. The generated "entries.h" declares them. The header of an
 * optional algorithm also defines NAME_IS_BUILT, and that of one with shares NAME_SHARING_BYTES: how much shorter than
 * the struct a key without shares is at least. */
#pragma once

#include "algorithms/progress.h"
#include "key_constants.h"
#include "key_material.h"
#include "message.h"

/* Plain data: its first key_size() bytes may be copied anywhere and used from there, by any build that has the same
 * engines. It is kept as prepared, with its Montgomery constants. */
struct key {
    uint32_t kind;
    uint32_t domain; /* The code of the curve or group, or the key's bits. */
    uint32_t is_private;
    uint32_t note;
    union key_material material;
};

/* What a request gives with a key. The strings are its own fields, and are within the algorithm's limits. */
struct call {
    union parameters parameters;
    const struct bytes *input;
    const struct bytes *signature; /* Only to verify. */
};

/* The bytes of the material that are in use. */
typedef size_t algorithm_size(const struct key *key);

/* These fill the zeroed material of a key whose other members are set. After an error the caller erases it.
 * A private key's public parts may be empty, and must otherwise be its own. `secret` is NULL unless the new key's
 * secret parts are to be written there. */
typedef enum status algorithm_load(struct key *key, const union key_parts *parts, bool has_name);
typedef enum status algorithm_generate(struct key *key, const struct progress *progress, struct writer *secret);

/* Writes the public parts, or else a fingerprint. */
typedef enum status algorithm_identity(const struct key *key, struct writer *reply);

/* STATUS_OK if this key may be used so. It is asked before anything is counted as a use. */
typedef enum status algorithm_rules(const struct key *key, enum use use, const union parameters *parameters);

/* Answers the command of the entry's name. The key is private where that needs it, and then gets new shares, if it has
 * any. */
typedef enum status algorithm_use(struct key *key, const struct call *call, struct writer *reply);

/* An operation on long data keeps its state at a `place` below NAME_PLACES, which is erased after any error. Updating
 * and finishing write one string. Finishing gets the key again if the use is private, and otherwise NULL. A cipher has
 * no such entry: it needs no key after the start, and its last piece is an update. */
typedef enum status algorithm_start(unsigned place, const struct key *key, enum use uses, const struct call *call);
typedef enum status algorithm_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply);
typedef enum status algorithm_finish(unsigned place, struct key *key, const struct bytes *data, struct writer *reply);
typedef void algorithm_erase(unsigned place);

/* Saving writes a private key's secret as fields. The store keeps them, so their meaning never changes. Restoring is
 * like loading, from the public parts and those fields, but does not check again that they belong together. */
typedef void algorithm_save(const struct key *key, struct writer *secret);
typedef enum status algorithm_restore(struct key *key, const union key_parts *parts, struct reader *secret);

/* Splits a restored private key into shares; see arithmetic/shares.h. It cannot be saved afterwards. */
typedef enum status algorithm_share(struct key *key);

/* An entry that the algorithm does not ask for is NULL. */
struct algorithm {
    uint16_t uses, long_uses; /* Of `enum use`. */
    uint16_t input_limit, signature_limit;
    uint8_t public_parts, secret_parts;
    uint8_t first_place, places; /* Among all OPERATION_PLACES. */
    algorithm_update *update;    /* Beside the places, so that a piece of data reads fewer lines of the cache. */
    algorithm_finish *finish;
    void (*read_parameters)(struct reader *reader, union parameters *parameters);
    algorithm_rules *rules;
    algorithm_use *sign, *verify, *derive, *encrypt, *decrypt;
    algorithm_size *size;
    algorithm_start *start;
    algorithm_erase *erase;
    const uint16_t *part_limits;
    algorithm_identity *identity;
    algorithm_load *load;
    algorithm_generate *generate;
    algorithm_save *save; /* These three only in a build with a store. */
    algorithm_restore *restore;
    algorithm_share *share;
};

/* Generated. NULL for a kind that this build lacks. */
const struct algorithm *algorithm_find(uint32_t kind);

static inline size_t key_size(const struct key *key)
{
    return offsetof(struct key, material) + algorithm_find(key->kind)->size(key);
}

/* Reads the parts from `first` up to `end`. */
void algorithm_read_parts(const struct algorithm *algorithm, struct reader *reader, unsigned first, unsigned end,
                          union key_parts *parts);

/* algorithm_load() from the strings in `parts`, which also tell whether the key is private. */
enum status algorithm_load_key(const struct algorithm *algorithm, struct key *key, struct bytes parts, bool has_name);

/* For a key without a public half: writes a string that tells it from others, and gives nothing of it away. */
void algorithm_write_fingerprint(struct bytes secret, struct writer *reply);

/* Whether `hash` is known, and `digest` has its size. */
enum status algorithm_check_digest(uint32_t hash, struct bytes digest);
