#include "store/audit.h"

#include <string.h>

#include "store/blocks.h"
#include "store/envelope.h"
#include "store/mending.h"
#include "store/vault.h"

enum { MOST_TORN_AT_START = 16 };

_Static_assert(WIRE_DETAIL_BYTES == 2 * WIRE_NAME_BYTES, "a note has its bytes in place of two names");

static uint32_t last_sequence;
static struct chain last_chain;

/* The last sound entry before `position`, or 0. */
static uint32_t read_before(uint32_t position, struct log_entry *entry)
{
    while (position > log_span.start) {
        if (places_read(--position, entry)) {
            return position;
        }
    }
    *entry = (struct log_entry){0};
    return 0;
}

bool audit_mount(void)
{
    struct log_entry last;
    places_mount();
    uint32_t position = read_before(log_span.end, &last);
    last_sequence = last.sequence;
    last_chain = last.chain;
    /* Damaged entries keep their numbers, so that the gap shows. */
    while (++position < log_span.end && places_have_whole(position)) {
        last_sequence++;
    }
    return audit_exists();
}

bool audit_exists(void)
{
    return log_span.end != 0;
}

uint32_t audit_last_sequence(void)
{
    return last_sequence;
}

static struct aead_key authenticate(bool is_keyed, const void *words, size_t size)
{
    static const struct aead_key no_key = {{0}};
    struct aead_key tag;
    envelope_derive(is_keyed ? vault_log_key() : &no_key, (struct bytes){words, size}, &tag);
    return tag;
}

/* For an entry that has its position in place of the first mark. */
static struct chain chain_of(const struct log_entry *entry)
{
    struct chain chain;
    const struct aead_key tag = authenticate(entry->occurrence.is_keyed, entry, offsetof(struct log_entry, chain));
    memcpy(&chain, &tag, sizeof chain);
    return chain;
}

static uint32_t count_in(struct settlement settlement)
{
    return settlement.count | ((uint32_t)settlement.count_above << 16);
}

static uint32_t settlement_tag(const struct log_entry *entry)
{
    const uint32_t *chain = entry->chain.words;
    const uint32_t words[] = {chain[0], chain[1], chain[2], count_in(entry->settlement), entry->settlement.result};
    return authenticate(entry->occurrence.is_keyed, words, sizeof words).words[0];
}

static uint32_t append(const struct occurrence *occurrence)
{
    const uint32_t position = places_take();
    struct log_entry entry = {
        .is_begun = position, .sequence = last_sequence, .occurrence = *occurrence, .previous = last_chain};
    entry.chain = last_chain = chain_of(&entry);
    places_write(position, entry);
    return position;
}

/* Until the store has been migrated, its entries stay as format 1 has them. */
uint32_t audit_append(struct occurrence occurrence, const struct detail *detail)
{
    const bool has_detail = detail != NULL && (detail->request != 0 || detail->size != 0);
    occurrence.flags |= ENTRY_HAS_CRC | (has_detail ? ENTRY_HAS_NOTE : 0);
    occurrence.flags = ring.format == BLOCKS_FORMAT ? occurrence.flags : 0;
    occurrence.is_keyed = occurrence.is_keyed && vault_log_key() != NULL;
    last_sequence++;
    const uint32_t position = append(&occurrence);
    if (has_detail && occurrence.flags != 0) {
        occurrence.flags ^= ENTRY_HAS_NOTE | ENTRY_IS_NOTE;
        occurrence.time = detail->request;
        occurrence.count = (uint16_t)detail->size;
        memcpy(occurrence.user.text, detail->bytes, WIRE_NAME_BYTES);
        memcpy(occurrence.subject.text, detail->bytes + WIRE_NAME_BYTES, WIRE_NAME_BYTES);
        (void)append(&occurrence);
    }
    return position;
}

bool audit_has(uint32_t position)
{
    return position > log_span.start && position < log_span.end;
}

static bool is_unsettled(const struct log_entry *entry)
{
    return entry->settlement.tag == BLANK_WORD && entry->settlement.count == UINT16_MAX &&
           entry->settlement.result == UINT8_MAX && entry->settlement.count_above == UINT8_MAX;
}

void audit_settle(uint32_t position, uint32_t count, enum result result)
{
    struct log_entry entry;
    if (audit_has(position) && places_read(position, &entry) && is_unsettled(&entry) &&
        (!entry.occurrence.is_keyed || vault_log_key() != NULL)) {
        entry.settlement = (struct settlement){(uint16_t)count, (uint8_t)result, (uint8_t)(count >> 16), 0};
        entry.settlement.tag = settlement_tag(&entry);
        medium_write(places_address(position) + offsetof(struct log_entry, settlement), &entry.settlement,
                     sizeof entry.settlement);
    }
}

bool audit_has_subject(uint32_t position, struct bytes subject)
{
    struct log_entry entry;
    return audit_has(position) && places_read(position, &entry) && name_is(&entry.occurrence.subject, subject);
}

unsigned audit_count_anonymous(uint32_t places)
{
    unsigned count = 0;
    for (uint32_t position = log_span.end; position > log_span.start && log_span.end - position != places;) {
        struct occurrence it;
        const uint32_t address = places_address(--position) + offsetof(struct log_entry, occurrence);
        medium_read(address, &it, offsetof(struct occurrence, user));
        count += position % LOG_PLACES != 0 && (!it.is_keyed || (it.flags & ENTRY_IS_ANONYMOUS) != 0);
    }
    return count;
}

static bool has_its_chain(const void *context)
{
    const struct log_entry *entry = context;
    const struct chain chain = chain_of(entry);
    return bytes_equal(&chain, &entry->chain, sizeof chain);
}

static bool has_its_settlement(const void *context)
{
    const struct log_entry *entry = context;
    return entry->settlement.tag == settlement_tag(entry);
}

/* An entry of format 1 has no CRC, so its chain value has to find a flipped bit. */
static bool is_authentic(uint32_t position, struct log_entry *entry)
{
    entry->is_begun = position;
    return has_its_chain(entry) ||
           (entry->occurrence.flags == 0 &&
            mend_by_trial((uint32_t *)entry + 1, LOG_CHECKED_WORDS, has_its_chain, entry).mask != 0);
}

struct audit_reader audit_reader_at(uint32_t position)
{
    struct log_entry entry;
    position = read_before(position < log_span.end ? position + 1 : log_span.end, &entry);
    if (position != 0) {
        (void)is_authentic(position, &entry);
    }
    return (struct audit_reader){position, entry.sequence, entry.chain};
}

struct audit_reader audit_reader_after(uint32_t sequence)
{
    struct log_entry entry;
    uint32_t position = sequence != 0 ? read_before(log_span.end, &entry) : 0;
    while (position != 0 && entry.sequence > sequence) {
        position = read_before(position, &entry);
    }
    return audit_reader_at(position);
}

static bool follows_on(const struct audit_reader *reader, uint32_t position, const struct log_entry *entry)
{
    if (reader->position == 0 && log_span.start != 0) {
        return position - log_span.start <= MOST_TORN_AT_START;
    }
    return entry->sequence == reader->sequence + ((entry->occurrence.flags & ENTRY_IS_NOTE) == 0) &&
           bytes_equal(&entry->previous, &reader->chain, sizeof reader->chain);
}

/* Moves on to the next sound entry or note. */
static bool step(struct audit_reader *reader, struct log_entry *entry, bool *is_intact)
{
    uint32_t position = reader->position > log_span.start ? reader->position : log_span.start;
    do {
        if (++position >= log_span.end) {
            return false;
        }
    } while (!places_read(position, entry));
    *is_intact = is_authentic(position, entry) && follows_on(reader, position, entry);
    *reader = (struct audit_reader){position, entry->sequence, entry->chain};
    return true;
}

/* The power may have gone before the note was written. */
static void take_note(struct audit_reader *reader, struct checked_occurrence *checked)
{
    struct audit_reader ahead = *reader;
    struct log_entry note;
    bool is_intact = false;
    const struct occurrence *it = &note.occurrence;
    if (!step(&ahead, &note, &is_intact) || (it->flags & ENTRY_IS_NOTE) == 0 || note.sequence != checked->sequence) {
        checked->is_exact = false;
        return;
    }
    *reader = ahead;
    checked->is_intact &= is_intact && it->is_keyed == checked->occurrence.is_keyed;
    checked->detail.request = it->time;
    checked->detail.size = it->count < WIRE_DETAIL_BYTES ? it->count : WIRE_DETAIL_BYTES;
    memcpy(checked->detail.bytes, it->user.text, WIRE_NAME_BYTES);
    memcpy(checked->detail.bytes + WIRE_NAME_BYTES, it->subject.text, WIRE_NAME_BYTES);
}

bool audit_read_next(struct audit_reader *reader, struct checked_occurrence *checked)
{
    struct log_entry entry;
    bool is_intact = true;
    do { /* A note without its entry still has to follow on. */
        bool is_link = false;
        if (!step(reader, &entry, &is_link)) {
            return false;
        }
        is_intact &= is_link;
    } while ((entry.occurrence.flags & ENTRY_IS_NOTE) != 0);
    struct occurrence *it = &entry.occurrence;
    uint32_t count = it->count;
    /* A settlement that was cut short, or forged, leaves the entry as it was. */
    const bool is_settled =
        !is_unsettled(&entry) &&
        (has_its_settlement(&entry) ||
         mend_by_trial((uint32_t *)&entry.settlement, sizeof entry.settlement / 4, has_its_settlement, &entry).mask !=
             0);
    if (is_settled) {
        count = count_in(entry.settlement);
        it->result = entry.settlement.result;
    }
    const bool needs_key = it->result == RESULT_OK && it->action != EVENT_REPAIR;
    *checked = (struct checked_occurrence){
        .position = reader->position,
        .sequence = entry.sequence,
        .occurrence = *it,
        .count = count,
        .chain = entry.chain.words[0],
        .is_exact = is_settled ? count != AUDIT_MOST_COUNT : it->is_final,
        .is_intact = is_intact && (it->is_keyed || !needs_key),
    };
    if ((it->flags & ENTRY_HAS_NOTE) != 0) {
        take_note(reader, checked);
    }
    return true;
}
