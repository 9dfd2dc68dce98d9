/* Between the service's terms and those of the lattice engine's driver. */
#pragma once

#include "bytes.h"
#include "lattice/lattice.h"
#include "wire.h"

static inline struct monpro_string string_of(struct bytes bytes)
{
    return (struct monpro_string){bytes.data, bytes.size};
}

/* `refusal` is what a size or value out of range means here. */
static inline enum status lattice_status(enum lattice_result result, enum status refusal)
{
    switch (result) {
    case LATTICE_DONE:
        return STATUS_OK;
    case LATTICE_REFUSED:
        return refusal;
    case LATTICE_INCONSISTENT:
        return STATUS_INCONSISTENT_KEY;
    case LATTICE_INVALID:
        return STATUS_INVALID_SIGNATURE;
    case LATTICE_HUNG:
        return STATUS_ENGINE_HUNG;
    default:
        return STATUS_FAULT;
    }
}

/* For a step that only checks what the device itself has made. */
static inline enum status lattice_check_status(enum lattice_result result)
{
    return lattice_status(result == LATTICE_INCONSISTENT ? LATTICE_FAULT : result, STATUS_FAULT);
}
