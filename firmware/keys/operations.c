#include "keys/operations.h"

#include "port.h"

/* A handle's low bits are its index. A build without any such algorithm still has a table. */
enum { INDICES = 32, COUNT = OPERATION_PLACES != 0 ? OPERATION_PLACES : 1 };

_Static_assert(COUNT <= INDICES, "a handle has too few bits for its index");

static struct operation operations[COUNT];
static uint32_t last_serial;

/* False for a free one, and for one whose kind was damaged. */
static inline __attribute__((always_inline)) bool describe(struct operation *operation, struct running *running)
{
    const struct algorithm *algorithm = algorithm_find(operation->kind);
    if (algorithm == NULL) {
        return false;
    }
    *running = (struct running){operation, algorithm, (unsigned)(operation - operations) - algorithm->first_place};
    return running->place < algorithm->places;
}

bool operations_begin(uint32_t kind, uint32_t connection, struct running *running)
{
    const struct algorithm *algorithm = algorithm_find(kind);
    struct operation *const first = &operations[algorithm->first_place];
    struct operation *chosen = NULL;
    for (struct operation *each = first; each != first + algorithm->places; each++) {
        if (each->connection == 0) {
            chosen = each;
            break;
        }
        const bool has_stalled = algorithm->finish != NULL && port_milliseconds() - each->touched > WIRE_STALL_MS;
        chosen = chosen == NULL && has_stalled ? each : chosen;
    }
    if (chosen == NULL) {
        return false;
    }
    operations_end(chosen);
    last_serial = (last_serial % ((WIRE_STORED_HANDLE / INDICES) - 1)) + 1;
    chosen->connection = connection;
    chosen->handle = (last_serial * INDICES) + (uint32_t)(chosen - operations);
    chosen->touched = port_milliseconds();
    chosen->kind = (uint16_t)kind;
    return describe(chosen, running);
}

/* Inlined, as each piece of a cipher's data pays for it from a cold cache. */
__attribute__((always_inline)) bool operations_find(uint32_t connection, uint32_t handle, struct running *running)
{
    if (handle % INDICES >= COUNT) {
        return false;
    }
    struct operation *operation = &operations[handle % INDICES];
    return operation->connection == connection && operation->handle == handle && describe(operation, running);
}

void operations_end(struct operation *operation)
{
    struct running running;
    if (describe(operation, &running)) {
        running.algorithm->erase(running.place);
    }
    bytes_erase(operation, sizeof *operation);
}

void operations_end_of_connection(uint32_t connection)
{
    for (struct operation *each = operations; each != operations + COUNT; each++) {
        if (each->connection == connection) {
            operations_end(each);
        }
    }
}

static void end_where_key(uint32_t mask, uint32_t bits)
{
    for (struct operation *each = operations; each != operations + COUNT; each++) {
        if ((each->key_handle & mask) == bits) {
            operations_end(each);
        }
    }
}

void operations_end_of_key(uint32_t key_handle)
{
    end_where_key(UINT32_MAX, key_handle);
}

void operations_end_of_login(uint32_t login_id)
{
    for (struct operation *each = operations; each != operations + COUNT; each++) {
        if ((each->handle & WIRE_STORED_HANDLE) != 0 && each->login_id == login_id) {
            operations_end(each);
        }
    }
}

void operations_end_all(void)
{
    end_where_key(0, 0);
}
