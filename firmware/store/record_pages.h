/* One record in the flash: a header, then its bytes, from the start of a page. */
#pragma once

#include "store/medium.h"
#include "store/mending.h"

struct record_label {
    uint16_t id;
    uint16_t size;
    uint32_t name_hash;
    uint32_t check;
};

/* Its parts are written in this order, but the bytes and their CRC before the digest. */
struct record_header {
    uint32_t is_begun; /* A mark, like `is_whole` and `is_dead`. */
    struct record_label copies[2];
    uint32_t digest[2];
    uint32_t is_whole;
    uint32_t is_dead;
    uint32_t crc; /* Blank in format 1, and 0 once a dead record has been zeroed. */
};

enum health { HEALTH_SOUND, HEALTH_MENDABLE, HEALTH_DAMAGED };

/* Reads the header, with a sound label as its first copy. False if it has none. */
bool pages_read_header(uint32_t address, struct record_header *header);

void pages_begin(uint32_t address, struct record_label label);

/* Once all its bytes are written. If they are to be those of `original`, and are not, the medium fails. */
void pages_finish(uint32_t address, size_t size, const struct record_header *original);

/* Gives a record of format 1 its CRC, in place. */
void pages_add_crc(uint32_t address, size_t size);

/* Whether its digest has been written, and is that of the bytes in the flash. */
bool pages_are_finished(uint32_t address, const struct record_header *header);

/* Checks its bytes: those in the flash, or else a copy at `words`, which it mends. A record without a CRC can be mended
 * only from a copy. */
enum health pages_check(uint32_t address, const struct record_header *header, uint32_t *words, struct flaw *flaw);

/* Reads whole words of its bytes, as they are without the flaw. */
void pages_read(uint32_t address, struct flaw flaw, size_t offset, uint32_t *words, size_t size);

void pages_kill(uint32_t address, uint32_t pages);

/* Copies all that follows the header, without the flaw. */
void pages_copy(uint32_t to, uint32_t from, uint32_t pages, struct flaw flaw);
