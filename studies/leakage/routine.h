/* What the leakage image can trace. rig.py sends the fields, and targets.py says what they are. */
#pragma once

#include "message.h"
#include "wire.h"

/* Only `run` is in the trace. Before it, the secret fields are erased with the stack, the cache and the registers;
 * strings of `given` stay. `finish` may be NULL. */
struct routine {
    enum status (*prepare)(struct reader *given, struct reader *secret);
    enum status (*run)(struct writer *reply);
    enum status (*finish)(struct writer *reply);
};

/* In operations.c. */
extern const struct routine routine_sign, routine_derive, routine_share, routine_load, routine_cipher, routine_hmac;

/* In steps.c. */
extern const struct routine routine_prime_point, routine_binary_point, routine_power, routine_comb, routine_windows;

/* In lattice.c. */
extern const struct routine routine_decapsulate, routine_attempt;

/* In toys.c. */
extern const struct routine routine_toy;
