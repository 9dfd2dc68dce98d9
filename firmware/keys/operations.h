/* The operations on long data that are under way. Their algorithms keep their states. */
#pragma once

#include "algorithms/algorithm.h"

struct operation {
    uint32_t connection; /* 0 while free. Only this one can find it. */
    uint32_t handle;     /* Not 0. It has WIRE_STORED_HANDLE if the operation is under a login. */
    uint32_t key_handle; /* Of the private key that finishing needs again, or 0. */
    uint32_t login_id;
    uint32_t updates;
    uint32_t touched; /* When, in milliseconds. */
    uint16_t kind;
    uint16_t uses;
};

/* An operation in use. */
struct running {
    struct operation *operation;
    const struct algorithm *algorithm;
    unsigned place;
};

/* Takes a place of the algorithm of that kind, if need be from a message that has stalled, whose host can send it
 * again. The caller fills in the key, the login and the uses. Both give false if there is none. */
bool operations_begin(uint32_t kind, uint32_t connection, struct running *running);
bool operations_find(uint32_t connection, uint32_t handle, struct running *running);

/* These erase one operation, a connection's, a key's, those under a login, or all. */
void operations_end(struct operation *operation);
void operations_end_of_connection(uint32_t connection);
void operations_end_of_key(uint32_t key_handle);
void operations_end_of_login(uint32_t login_id);
void operations_end_all(void);
