#include "algorithms/algorithm.h"

#include "hash/hash.h"

void algorithm_read_parts(const struct algorithm *algorithm, struct reader *reader, unsigned first, unsigned end,
                          union key_parts *parts)
{
    for (unsigned part = first; part != end; part++) {
        parts->all[part] = read_string(reader, algorithm->part_limits[part]);
    }
}

enum status algorithm_load_key(const struct algorithm *algorithm, struct key *key, struct bytes parts, bool has_name)
{
    struct reader reader = reader_of(parts);
    union key_parts read = {0};
    const unsigned first_secret = algorithm->public_parts;
    algorithm_read_parts(algorithm, &reader, 0, first_secret, &read);
    key->is_private = first_secret == 0 || reader.next != reader.end;
    if (key->is_private) {
        algorithm_read_parts(algorithm, &reader, first_secret, first_secret + algorithm->secret_parts, &read);
    }
    return read_all(&reader) ? algorithm->load(key, &read, has_name) : STATUS_BAD_KEY;
}

enum status algorithm_check_digest(uint32_t hash, struct bytes digest)
{
    const size_t size = hash_size((enum hash_id)hash);
    if (size == 0) {
        return STATUS_UNSUPPORTED_HASH;
    }
    return digest.size == size ? STATUS_OK : STATUS_OUT_OF_RANGE;
}
