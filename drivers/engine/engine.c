#include "engine/engine.h"

static void set(const struct engine *engine, uintptr_t offset, uint32_t value)
{
    mmio_write(engine->registers + offset, value);
}

static bool status_has(const struct engine *engine, uint32_t mask)
{
    return (mmio_read(engine->registers + ENGINE(STATUS_OFFSET)) & mask) != 0;
}

static void poll(const struct engine *engine)
{
    while (status_has(engine, ENGINE(STATUS_BUSY_MASK))) {
    }
}

void engine_await_idle(const struct engine *engine)
{
    poll(engine);
}

void engine_execute(const struct engine *engine, uint32_t instruction)
{
    set(engine, ENGINE(COMMAND_OFFSET), instruction);
    poll(engine);
}

__attribute__((noinline)) void engine_execute_all(const struct engine *engine, const uint32_t *instructions,
                                                  size_t count)
{
    const struct engine core = *engine;
    for (const uint32_t *end = instructions + count; instructions != end; instructions++) {
        const uint32_t instruction = *instructions;
        while (status_has(&core, ENGINE(STATUS_FULL_MASK))) {
        }
        set(&core, ENGINE(COMMAND_OFFSET), instruction);
    }
    poll(&core);
}

void engine_run_beside(const struct engine *engine, uint32_t routine, uint32_t rounds,
                       const struct background_task *task)
{
    set(engine, ENGINE(COUNT_OFFSET), rounds);
    set(engine, ENGINE(EV_PENDING_OFFSET), 1);
    set(engine, ENGINE(EV_ENABLE_OFFSET), 1);
    set(engine, ENGINE(COMMAND_OFFSET), routine);
    bool has_more = task != NULL && task->step(task->context);
    while (status_has(engine, ENGINE(STATUS_BUSY_MASK))) {
        if (has_more) {
            has_more = task->step(task->context);
        } else {
            engine->wait(engine);
        }
    }
    set(engine, ENGINE(EV_ENABLE_OFFSET), 0);
}

void engine_write_scalar(const struct engine *engine, uintptr_t start, struct natural scalar, uint32_t bits)
{
    uintptr_t address = engine->memory + start;
    const uintptr_t end = address + (4u * WORDS_FOR(bits));
    const uintptr_t filled = address + (4u * WORDS_FOR(bits < scalar.bits ? bits : scalar.bits));
    for (const uint32_t *word = scalar.words; address != filled; address += 4u) {
        mmio_write(address, *word++);
    }
    for (; address != end; address += 4u) {
        mmio_write(address, 0);
    }
}

void engine_set_scan(const struct engine *engine, struct engine_scan scan)
{
    set(engine, ENGINE(STRIDE_OFFSET), (uint32_t)scan.stride);
    set(engine, ENGINE(WRAP_OFFSET), scan.wrap);
    set(engine, ENGINE(CURSOR_OFFSET), scan.first);
}

enum engine_fault engine_fault(const struct engine *engine)
{
    if (status_has(engine, ENGINE(STATUS_OVERDUE_MASK))) {
        return ENGINE_OVERDUE;
    }
    return status_has(engine, ENGINE(STATUS_DAMAGED_MASK)) ? ENGINE_DAMAGED : ENGINE_SOUND;
}

void engine_scrub(const struct engine *engine)
{
    set(engine, ENGINE(SCRUB_OFFSET), 1);
    poll(engine);
}
