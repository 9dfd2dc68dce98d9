#pragma once

#define IRQ_CONNECT(...)
#define irq_enable(irq)
#define irq_disable(irq)
#define irq_lock() 0
#define irq_unlock(key)
