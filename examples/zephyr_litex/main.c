/* Makes a P-256 key, signs a message, and prints what a verifier needs. */
#include <monpro/crypto.h>
#include <zephyr/kernel.h>

MONPRO_KEY_DEFINE(key, EC);

static bool shows(const char *name, enum monpro_status status, const struct monpro_output *output)
{
    printk("%s: ", name);
    for (size_t index = 0; index != output->size; index++) {
        printk("%02x", ((const uint8_t *)output->data)[index]);
    }
    printk(status == MONPRO_OK ? "\n" : "status %d\n", status);
    return status == MONPRO_OK;
}

int main(void)
{
    static const char message[] = "MonPro's cores in a stock LiteX SoC";
    static const union monpro_parameters parameters = {.ec = {.hash = MONPRO_HASH_SHA256}};
    uint8_t bytes[65];
    struct monpro_output output = {bytes, sizeof bytes};
    union monpro_key_parts parts;

    enum monpro_status status = monpro_key_generate(&key, MONPRO_EC, MONPRO_EC_P_256);
    if (shows("point", status != MONPRO_OK ? status : monpro_key_public(&key, &parts, &output), &output)) {
        status = monpro_digest(MONPRO_HASH_SHA256, (struct monpro_bytes){message, sizeof message - 1}, &output);
        if (shows("digest", status, &output)) {
            status = monpro_sign(&key, &parameters, (struct monpro_bytes){bytes, output.size}, &output);
            shows("signature", status, &output);
        }
    }
    monpro_key_erase(&key);
    printk("done\n");
    return 0;
}
