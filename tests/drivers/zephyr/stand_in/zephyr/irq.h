#pragma once

#define IRQ_CONNECT(...)
#define irq_enable(irq)
