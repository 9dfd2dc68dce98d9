/* Two threads sign, the service answers a host, and the main thread keeps a period of 10 ms. It reports how late it was
 * at worst, and returns. The others go on. */
#include <monpro/crypto.h>
#include <monpro/service.h>
#include <zephyr/kernel.h>

enum { PERIOD_MS = 10, PERIODS = 20, ALLOWED_DELAY_US = 2000, STACK_SIZE = 768, SERVICE_STACK_SIZE = 512 };
enum { SERVICE_PRIORITY = CONFIG_MAIN_THREAD_PRIORITY + 1, SIGNER_PRIORITY };

MONPRO_KEY_DEFINE(ecdsa_key, EC);
MONPRO_KEY_DEFINE(ed25519_key, ED25519);

static struct signer {
    const char *name;
    const struct monpro_key *key;
    enum monpro_algorithm algorithm;
    uint32_t domain;
    const union monpro_parameters *parameters;
    unsigned signatures;
    enum monpro_status status;
} signers[] = {
    {"P-256", &ecdsa_key, MONPRO_EC, MONPRO_EC_P_256, &(const union monpro_parameters){.ec = {MONPRO_HASH_SHA256}}},
    {"Ed25519", &ed25519_key, MONPRO_ED25519},
};

/* ECDSA takes the digest as one, and Ed25519 as its message. */
static enum monpro_status sign_and_verify(const struct signer *signer)
{
    uint8_t digest[32];
    uint8_t signature[64];
    struct monpro_output hashed = {digest, sizeof digest};
    struct monpro_output made = {signature, sizeof signature};
    const struct monpro_bytes message = {&signer->signatures, sizeof signer->signatures};
    const struct monpro_bytes input = {digest, sizeof digest};

    enum monpro_status status = monpro_digest(MONPRO_HASH_SHA256, message, &hashed);
    if (status == MONPRO_OK) {
        status = monpro_sign(signer->key, signer->parameters, input, &made);
    }
    if (status == MONPRO_OK) {
        status = monpro_verify(signer->key, signer->parameters, input, (struct monpro_bytes){signature, made.size});
    }
    return status;
}

static void sign(void *argument, void *second, void *third)
{
    struct signer *signer = argument;
    signer->status = monpro_key_generate(signer->key, signer->algorithm, signer->domain);
    while (signer->status == MONPRO_OK && (signer->status = sign_and_verify(signer)) == MONPRO_OK) {
        signer->signatures++;
        k_yield();
    }
}

static void serve(void *first, void *second, void *third)
{
    monpro_service_run();
}

K_THREAD_DEFINE(service, SERVICE_STACK_SIZE, serve, NULL, NULL, NULL, SERVICE_PRIORITY, 0, SYS_FOREVER_MS);
K_THREAD_DEFINE(first_signer, STACK_SIZE, sign, &signers[0], NULL, NULL, SIGNER_PRIORITY, 0, SYS_FOREVER_MS);
K_THREAD_DEFINE(second_signer, STACK_SIZE, sign, &signers[1], NULL, NULL, SIGNER_PRIORITY, 0, SYS_FOREVER_MS);
static K_TIMER_DEFINE(timer, NULL, NULL);

int main(void)
{
    /* The first waking has the CPU to itself, and is what the others are compared with. */
    k_timer_start(&timer, K_TICKS(1), K_MSEC(PERIOD_MS));
    k_timer_status_sync(&timer);
    uint32_t due = k_cycle_get_32();
    k_thread_start(service);
    k_thread_start(first_signer);
    k_thread_start(second_signer);

    int32_t worst = 0;
    for (unsigned period = 0; period != PERIODS; period++) {
        k_timer_status_sync(&timer);
        due += k_ms_to_cyc_floor32(PERIOD_MS);
        const int32_t delay = (int32_t)(k_cycle_get_32() - due);
        worst = MAX(worst, delay);
    }
    k_timer_stop(&timer);

    bool is_well = k_cyc_to_us_ceil32(worst) <= ALLOWED_DELAY_US;
    ARRAY_FOR_EACH_PTR(signers, signer)
    {
        printk("%s: %u signatures, status %d\n", signer->name, signer->signatures, signer->status);
        is_well = is_well && signer->signatures != 0 && signer->status == MONPRO_OK;
    }
    printk("worst delay in %d periods of %d ms: %d cycles, %u us\n", PERIODS, PERIOD_MS, worst,
           k_cyc_to_us_ceil32(worst));
    return is_well ? 0 : 1;
}
