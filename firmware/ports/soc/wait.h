#pragma once

/* Returns once that interrupt line is high, or earlier. The caller looks at its core, and clears the event. */
void soc_wait_for_interrupt(unsigned irq);
