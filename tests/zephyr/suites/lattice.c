/* The answers are the first of kat_MLDSA_44_det_pure.rsp and of kat_MLKEM_512.rsp, in cryptography-vectors. */
#include <monpro/lattice.h>
#include <zephyr/ztest.h>

static const struct device *const engine = DEVICE_DT_GET_ONE(monpro_lattice);

ZTEST(lattice, test_published_signature)
{
    static const uint8_t seed[] __aligned(4) = "\xf6\x96\x48\x40\x48\xec\x21\xf9\x6c\xf5\x0a\x56\xd0\x75\x9c\x44"
                                               "\x8f\x37\x79\x75\x2f\x03\x83\xd3\x74\x49\x69\x06\x94\xcf\x7a\x68";
    static const uint32_t no_random[8];
    static struct monpro_ml_dsa_key key;
    static uint32_t words[2420 / 4];
    const struct monpro_string message = {"\x6d\xbb\xc4\x37\x51\x36\xdf\x3b\x07\xf7\xc7\x0e\x63\x9e\x22\x3e", 16};
    const struct monpro_string context = {"\x48\x0c\x65\x8c\x0c\xb3\xe0\x40\xbd\xe0\x84\x34\x5c\xef\x0d\xf7", 16};
    const struct monpro_string signature = {words, sizeof words};

    zassert_ok(monpro_ml_dsa_load(engine, &key, &(struct monpro_lattice_parts){.set = 44, .seed = {seed, 32}}));
    zassert_ok(monpro_ml_dsa_sign(engine, &key, context, message, no_random, words));
    zassert_mem_equal(words, "\xe7\xc8\x2f\xca\x31\x55\x73\xef\x8c\xc7\x16\x0c\xe9\x5d\x92\xfa", 16);
    zassert_ok(monpro_ml_dsa_verify(engine, &key, context, message, signature));
    zassert_equal(monpro_ml_dsa_verify(engine, &key, message, message, signature), -EBADMSG);
    zassert_equal(monpro_ml_dsa_sign(engine, &key, context, message, no_random, (char *)words + 1), -EINVAL);
}

ZTEST(lattice, test_published_secret)
{
    static const uint8_t seed[] __aligned(4) = "\x6d\xbb\xc4\x37\x51\x36\xdf\x3b\x07\xf7\xc7\x0e\x63\x9e\x22\x3e"
                                               "\x17\x7e\x7f\xd5\x3b\x16\x1b\x3f\x4d\x57\x79\x17\x94\xf1\x26\x24"
                                               "\xf6\x96\x48\x40\x48\xec\x21\xf9\x6c\xf5\x0a\x56\xd0\x75\x9c\x44"
                                               "\x8f\x37\x79\x75\x2f\x03\x83\xd3\x74\x49\x69\x06\x94\xcf\x7a\x68";
    static const uint8_t random[] __aligned(4) = "\x20\xa7\xb7\xe1\x0f\x70\x49\x6c\xc3\x82\x20\xb9\x44\xde\xf6\x99"
                                                 "\xbf\x14\xd1\x4e\x55\xcf\x4c\x90\xa1\x2c\x1b\x33\xfc\x80\xff\xff";
    static struct monpro_ml_kem_key key;
    static uint32_t ciphertext[768 / 4];
    uint32_t sent[8], received[8];

    zassert_ok(monpro_ml_kem_load(engine, &key, &(struct monpro_lattice_parts){.set = 512, .seed = {seed, 64}}));
    zassert_ok(monpro_ml_kem_encapsulate(engine, &key, random, sent, ciphertext));
    zassert_mem_equal(sent, "\x2b\x5c\x52\xee\x72\x94\x63\x31\x98\x3b\xa0\x50\xbe\x0f\x43\x50", 16);
    zassert_ok(monpro_ml_kem_decapsulate(engine, &key, (struct monpro_string){ciphertext, 768}, received));
    zassert_mem_equal(received, sent, sizeof sent);
    zassert_equal(monpro_ml_kem_decapsulate(engine, &key, (struct monpro_string){ciphertext, 764}, received), -EINVAL);
    zassert_equal(monpro_ml_kem_decapsulate(NULL, &key, (struct monpro_string){ciphertext, 768}, received), -ENODEV);
}

ZTEST_SUITE(lattice, NULL, NULL, NULL, NULL, NULL);
