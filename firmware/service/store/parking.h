/* Keys without names that wait on their hosts. They are sealed under a key that is only in RAM. */
#pragma once

/* Erases that key, after which none of them opens. */
void parking_end_all(void);
