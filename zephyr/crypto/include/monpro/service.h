/* MonPro's service, which answers hosts over the UART and Ethernet. It needs CONFIG_MONPRO_SERVICE. */
#pragma once

#include <zephyr/toolchain.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the calling thread the service, at its own priority. It needs 512 bytes of its stack. One thread calls this. */
FUNC_NORETURN void monpro_service_run(void);

#ifdef __cplusplus
}
#endif
