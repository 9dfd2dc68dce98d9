/* A kernel with one thread, whose semaphores are never given. */
#pragma once

#include <errno.h>

typedef int k_timeout_t;
enum { K_FOREVER = -1, K_NO_WAIT };
typedef long atomic_t;

struct k_mutex {
    int depth;
};

struct k_sem {
    int count;
};

int k_mutex_lock(struct k_mutex *mutex, k_timeout_t timeout);
int k_mutex_unlock(struct k_mutex *mutex);

#define k_current_get() NULL
#define atomic_inc(counter)
#define atomic_dec(counter)
#define k_mutex_init(mutex)
#define k_sem_init(semaphore, count, limit)
#define k_sem_give(semaphore)
#define k_sem_take(semaphore, timeout) (-EAGAIN)
