/* Keys, and what each algorithm does with its own.
 *
 * For a row NAME of spec/algorithms.py, NAME/NAME.h defines `struct NAME_key`, and NAME/entries.c defines a function
 * NAME_on_ENTRY for each entry that the row asks for. The generated "entries.h" declares them. */
#pragma once

#include "algorithms/progress.h"
#include "fields.h"
#include "key_material.h"
#include "message.h"

/* Plain data: its first key_size() bytes may be copied anywhere and used from there, by any build that has the same
 * engines. It is kept as prepared, with its Montgomery constants. */
struct key {
    uint32_t kind;
    uint32_t domain; /* The code of the curve or group, or an RSA modulus's bits. */
    uint32_t is_private;
    uint32_t flags; /* The wire format's `note`: see KEY_FLAG_*. */
    union key_material material;
};

/* The bytes of the material that are in use. */
typedef size_t algorithm_size(const struct key *key);

/* These fill the zeroed material of a key whose other members are set. After an error the caller erases it.
 * Generating writes the reply's fields from `p_tests` on. */
typedef enum status algorithm_load(struct key *key, const struct load_key_fields *fields);
typedef enum status algorithm_generate(struct key *key, bool exported, const struct progress *progress,
                                       struct writer *reply);

/* These answer the command of their name. The key is private where they need that, a scheme is one of the row's, and
 * a digest has the size of its hash. A key that is not const gets new shares, if it has any. */
typedef enum status algorithm_public_key(const struct key *key, struct writer *reply);
typedef enum status algorithm_sign(struct key *key, const struct sign_fields *fields, struct writer *reply);
typedef enum status algorithm_verify(const struct key *key, const struct verify_fields *fields);
typedef enum status algorithm_encrypt(const struct key *key, const struct encrypt_fields *fields, struct writer *reply);
typedef enum status algorithm_decrypt(struct key *key, const struct decrypt_fields *fields, struct writer *reply);
typedef enum status algorithm_decrypt_pkcs1(struct key *key, struct bytes ciphertext, struct writer *reply);
typedef enum status algorithm_derive(struct key *key, struct bytes peer, struct writer *reply);

/* The fields that algorithm_public_key writes. */
struct public_fields {
    struct bytes value, e;
};

/* Saving writes a private key's secret as fields. The store keeps them, so their meaning never changes.
 * Restoring is like loading, from both kinds of field, but does not check again that they belong together. */
typedef void algorithm_save(const struct key *key, struct writer *secret);
typedef enum status algorithm_restore(struct key *key, const struct public_fields *fields, struct reader *secret);

/* Splits a restored private key into shares; see arithmetic/shares.h. It cannot be saved afterwards. */
typedef enum status algorithm_share(struct key *key);

/* An entry that the row does not ask for is NULL. */
struct algorithm {
    uint32_t uses;    /* Of `enum use`. */
    uint32_t schemes; /* A bit for each `enum scheme`. */
    algorithm_size *size;
    algorithm_sign *sign;
    algorithm_verify *verify;
    algorithm_derive *derive;
    algorithm_encrypt *encrypt;
    algorithm_decrypt *decrypt;
    algorithm_decrypt_pkcs1 *decrypt_pkcs1;
    algorithm_public_key *public_key;
    algorithm_load *load;
    algorithm_generate *generate;
    algorithm_save *save; /* These three only in a build with a store. */
    algorithm_restore *restore;
    algorithm_share *share;
};

/* Generated. NULL for an unknown kind. */
const struct algorithm *algorithm_find(uint32_t kind);

static inline size_t key_size(const struct key *key)
{
    return offsetof(struct key, material) + algorithm_find(key->kind)->size(key);
}

/* Writes the end of the reply to `generate` for a key that is one number. Returns the room for `size` bytes of it. */
static inline uint8_t *write_generated_secret(struct writer *reply, size_t size)
{
    enum { CRT_PARTS = 5 };
    write_number(reply, 0);
    write_number(reply, 0);
    uint8_t *secret = write_space(reply, size);
    for (unsigned i = 0; i < CRT_PARTS; i++) {
        write_space(reply, 0);
    }
    return secret;
}
