/* MonPro's firmware under Zephyr: the service, and no other thread. */
#include <monpro/service.h>

int main(void)
{
    monpro_service_run();
}
