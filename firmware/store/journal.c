#include "store/journal.h"

#include "random/random.h"

static struct moment now;
static uint16_t slots[WIRE_JOURNAL_CHANGES];

void journal_note(unsigned slot)
{
    slots[now.changes++ % WIRE_JOURNAL_CHANGES] = (uint16_t)slot;
}

void journal_restart(void)
{
    now.era = 0;
}

struct moment journal_now(void)
{
    if (now.era == 0 && random_fill(&now.era, sizeof now.era) != STATUS_OK) {
        now.era = 0;
    }
    return now;
}

bool journal_reaches(struct moment since)
{
    return since.era != 0 && since.era == now.era && now.changes - since.changes <= WIRE_JOURNAL_CHANGES;
}

bool journal_has(struct moment since, unsigned slot)
{
    for (uint32_t change = since.changes; change != now.changes; change++) {
        if (slots[change % WIRE_JOURNAL_CHANGES] == slot) {
            return true;
        }
    }
    return false;
}
