/* The rest of port.h, for the service as a thread. It has the cores whenever it is awake, and passes them on while it
 * sleeps and between requests. Its heartbeats follow the CPU's own count of cycles: the timer is the kernel's. */
#include "cpu/vexriscv.h"
#include "port.h"
#include "ports/hosted/gate.h"
#include "ports/hosted/kernel.h"
#include "ports/soc/soc.h"
#include "system/system.h"
#include "wire.h"

static const struct system system_control = {SYSTEM_REGISTERS};
static uint32_t last_heartbeat;

static uint32_t step_aside(uint32_t milliseconds)
{
    gate_release_cores();
    if (milliseconds != 0)
        monpro_kernel_await_input(milliseconds);
    gate_take_cores(TENANT_SERVICE);
    return 0;
}

void port_idle(uint32_t milliseconds)
{
    system_set_busy(&system_control, false);
    gate_leave(step_aside, milliseconds);
}

void port_begin_request(void)
{
    if (monpro_kernel_cores_are_wanted())
        gate_leave(step_aside, 0);
    system_set_busy(&system_control, true);
    system_feed_watchdog(&system_control);
    gate_restart_polling();
    erase_stack(); /* So that erasing it afterwards takes a time that depends on this request alone. */
    cpu_flush_data_cache();
    cpu_flush_instruction_cache();
    last_heartbeat = cpu_cycles();
}

void port_keep_alive(void)
{
    const uint32_t now = cpu_cycles();
    if (now - last_heartbeat >= WIRE_HEARTBEAT_CYCLES && gate_tenant == TENANT_SERVICE) {
        last_heartbeat = now;
        system_feed_watchdog(&system_control);
        service_heartbeat();
    }
}

static void serve(void *unused)
{
    (void)unused;
    soc_main();
}

void monpro_hosted_serve(void)
{
    gate_take_cores(TENANT_SERVICE);
    gate_enter(serve, NULL);
    __builtin_trap();
}
