/* Leaves word of how the application ended, where sim/application.py reads it. */
#include <zephyr/kernel.h>
#ifdef CONFIG_ZTEST
#include <zephyr/ztest.h>
#endif

#include "registers.h"
#include "system/system.h"

enum ending { RUNNING, EXITED, HALTED, WAS_RESET };

static const struct system system_control = {DT_REG_ADDR(DT_NODELABEL(system))};

volatile struct {
    int32_t status;
    uint32_t ending;
} monpro_simulator_outcome;

int __real_main(void);
int __wrap_main(void);
FUNC_NORETURN void __wrap__exit(int status);

static void report(enum ending ending, int status)
{
    while (mmio_read(UART_REGISTERS + UART_TXEMPTY_OFFSET) == 0) {
    }
    if (monpro_simulator_outcome.ending == RUNNING) {
        monpro_simulator_outcome.status = status;
        monpro_simulator_outcome.ending = ending;
    }
}

static FUNC_NORETURN void stop(enum ending ending, int status)
{
    (void)irq_lock();
    report(ending, status);
    for (;;) {
        system_set_idle(&system_control, UINT32_MAX);
    }
}

/* ztest's main() returns 0 whatever happened. */
static bool has_failed_tests(void)
{
#ifdef CONFIG_ZTEST
    STRUCT_SECTION_FOREACH(ztest_unit_test, test)
    {
        if (test->stats->fail_count != 0) {
            return true;
        }
    }
#endif
    return false;
}

int __wrap_main(void)
{
    const uint32_t cause = system_reset_cause(&system_control);
    if (cause != SYSTEM_CAUSE_POWER) {
        report(WAS_RESET, (int)cause);
    }
    const int status = __real_main();
    report(EXITED, status != 0 ? status : has_failed_tests());
    return status;
}

void __wrap__exit(int status)
{
    stop(EXITED, status);
}

void arch_system_halt(unsigned int reason)
{
    stop(HALTED, (int)reason);
}
