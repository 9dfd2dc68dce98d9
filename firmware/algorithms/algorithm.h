/* Keys, and what each algorithm does with its own.
 *
 * For a module NAME of spec/algorithms/, NAME/NAME.h defines `struct NAME_key`, and NAME/entries.c defines a function
 * NAME_on_ENTRY for each entry that the module asks for. The generated "entries.h" declares them. The header of an
 * optional algorithm also defines NAME_IS_BUILT, and that of one with shares NAME_SHARING_BYTES: how much shorter than
 * the struct a key without shares is at least. Secret keys have one struct, and share some entries; see secret_key.h.
 * So they need no header, and an optional one without it is built if SECRET_MODES_ARE_BUILT.
 * An algorithm's private keys can be wrapped if it has the file NAME/pkcs8.c, with the two entries for that. */
#pragma once

#include "algorithms/der.h"
#include "algorithms/progress.h"
#include "key_constants.h"
#include "key_material.h"
#include "message.h"

/* Plain data: its first key_size() bytes may be copied anywhere and used from there, by any build that has the same
 * engines. It is kept as prepared, with its Montgomery constants. */
struct key {
    uint32_t kind;
    uint32_t domain; /* The code of the curve or group, or the key's bits. */
    uint16_t is_private;
    uint16_t is_hedged; /* By its record's policy. */
    uint32_t note;
    union key_material material;
};

enum { LOOKAHEAD_WORDS = 76 };

/* In a batch, a signature may begin the next while its own engine runs. What it begins is as secret as a nonce. */
struct lookahead {
    struct bytes input;   /* The next member's, with no data after the last. */
    const uint8_t *begun; /* The data of the input that `state` is for, or NULL. */
    uint32_t state[LOOKAHEAD_WORDS];
};

/* What a request gives with a key. The strings are its own fields, and are within the algorithm's limits. */
struct call {
    union parameters parameters;
    const struct bytes *input;
    const struct bytes *signature; /* Only to verify. */
    struct lookahead *ahead;       /* NULL outside a batch. */
    bool is_stored;                /* Whether the key is in the flash. */
};

/* The bytes of the material that are in use. */
typedef size_t algorithm_size(const struct key *key);

/* These fill the zeroed material of a key whose other members are set. After an error the caller erases it.
 * A private key's public parts may be empty, and must otherwise be its own. `secret` is NULL unless the new key's
 * secret parts are to be written there. */
typedef enum status algorithm_load(struct key *key, const union key_parts *parts, bool has_name);
typedef enum status algorithm_generate(struct key *key, const struct progress *progress, struct writer *secret);

/* Whether a secret key's domain is one of the algorithm's. It may put the bytes of one that `is_new` into form. */
typedef bool algorithm_vet(struct key *key, bool is_new);

/* Writes the public parts, or a secret key's identity. */
typedef enum status algorithm_identity(const struct key *key, struct writer *reply);

/* STATUS_OK if this key may be used so. It is asked before anything is counted as a use. */
typedef enum status algorithm_rules(const struct key *key, enum use use, const union parameters *parameters);

/* Answers the command of the entry's name. The key is private where that needs it, and then gets new shares, if it has
 * any. */
typedef enum status algorithm_use(struct key *key, const struct call *call, struct writer *reply);

/* An operation on long data keeps its state at a `place` below NAME_PLACES, which is erased after any error. Updating
 * and finishing write one string. Finishing gets the key again if the use is private, and otherwise NULL. A secret key
 * has no such entry: it needs no key after the start, and its last piece is an update. */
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

/* PKCS #8 (RFC 5208). Writing is given a private key that is not in shares. It puts the OCTET STRING of the private
 * key, and then in front of that the AlgorithmIdentifier.
 * Reading is given the contents of those two. It sets the key's domain and note, and writes the parts that `load`
 * takes, which checks them. It gives STATUS_OTHER_ALGORITHM for an identifier that is not its own. */
typedef enum status algorithm_write_pkcs8(const struct key *key, struct der_writer *der);
typedef enum status algorithm_read_pkcs8(struct key *key, struct bytes identifier, struct bytes content,
                                         struct writer *parts);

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
    algorithm_vet *vet;
    algorithm_save *save; /* These five only in a build with a store. */
    algorithm_restore *restore;
    algorithm_share *share;
    algorithm_write_pkcs8 *write_pkcs8;
    algorithm_read_pkcs8 *read_pkcs8;
};

/* Generated. NULL for a kind that this build lacks. */
const struct algorithm *algorithm_find(uint32_t kind);

static inline bool algorithm_is_secret(const struct algorithm *algorithm)
{
    return algorithm->public_parts == 0;
}

/* The bytes of a secret key. */
static inline struct bytes key_secret(const struct key *key)
{
    return (struct bytes){key->material.secret.bytes, secret_size(key->domain)};
}

static inline size_t key_size(const struct key *key)
{
    return offsetof(struct key, material) + algorithm_find(key->kind)->size(key);
}

/* Reads the parts from `first` up to `end`. */
void algorithm_read_parts(const struct algorithm *algorithm, struct reader *reader, unsigned first, unsigned end,
                          union key_parts *parts);

/* algorithm_load() from the strings in `parts`, which also tell whether the key is private. */
enum status algorithm_load_key(const struct algorithm *algorithm, struct key *key, struct bytes parts, bool has_name);

/* Whether `hash` is known, and `digest` has its size. */
enum status algorithm_check_digest(uint32_t hash, struct bytes digest);
