/* What the algorithms need of port.h, under a kernel. */
#include "port.h"

#include "arithmetic/binary_field.h"
#include "arithmetic/modular.h"
#include "hash/hash.h"
#include "library/call.h"
#include "ports/hosted/gate.h"
#include "ports/hosted/kernel.h"
#include "ports/soc/wait.h"

enum tenant gate_tenant;
static uint32_t polls;

void gate_take_cores(enum tenant tenant)
{
    if (monpro_kernel_take_cores())
        port_scrub_engines();
    gate_tenant = tenant;
}

void gate_release_cores(void)
{
    hash_erase();
    gate_tenant = TENANT_NONE;
    monpro_kernel_release_cores();
}

void gate_restart_polling(void)
{
    polls = 0;
}

void monpro_hosted_erase_prime(void)
{
    modular_erase();
}

void monpro_hosted_erase_binary(void)
{
    binary_field_erase();
}

static uint32_t await_core(uint32_t irq)
{
    return monpro_kernel_await_core(irq);
}

/* Most routines are shorter than a few thread switches. So the thread sleeps only after it has polled for long, which
 * bounds what sleeping costs. Erasing an engine, in front of the gate, only polls. */
void soc_wait_for_interrupt(unsigned irq)
{
    if (gate_tenant == TENANT_NONE)
        return;
    if (polls < monpro_kernel_polls)
        polls++;
    else if (gate_leave(await_core, irq) != 0)
        polls = 0;
    port_keep_alive();
}

uint64_t port_cycles(void)
{
    return monpro_kernel_cycles();
}

struct passage {
    library_work *work;
    const void *arguments;
    enum status status;
};

static void pass(void *context)
{
    struct passage *passage = context;
    const struct library_memory memory = {monpro_kernel_buffer, monpro_kernel_buffer_size};
    passage->status = library_run(passage->work, passage->arguments, memory);
}

enum status port_call_library(library_work *work, const void *arguments)
{
    if (!monpro_kernel_may_block())
        return STATUS_FORBIDDEN;
    struct passage passage = {work, arguments, STATUS_FAULT};
    gate_take_cores(TENANT_LIBRARY);
    gate_restart_polling();
    gate_enter(pass, &passage);
    gate_release_cores();
    return passage.status;
}
