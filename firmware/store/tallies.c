#include "store/tallies.h"

#include "store/twins.h"

struct tallies tallies;

/* The record may end after the first count. */
void tallies_mount(void)
{
    size_t size = 0;
    tallies = (struct tallies){0, 0};
    if (twins_read(RECORD_TALLIES, &tallies, sizeof tallies, &size) != STATUS_OK) {
        tallies = (struct tallies){0, 0};
    }
}

enum status tallies_write(void)
{
    return twins_write(RECORD_TALLIES, 0, &tallies, sizeof tallies);
}
