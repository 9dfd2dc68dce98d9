#include <zephyr/crypto/crypto.h>
#include <zephyr/ztest.h>

static const struct device *const engine = DEVICE_DT_GET_ONE(monpro_aes);

/* SP 800-38A, appendices F.1 and F.2. The CTR ciphertext is OpenSSL's, for the IV's first 12 bytes and a count from 0.
 */
static const uint8_t key[] = "\x2b\x7e\x15\x16\x28\xae\xd2\xa6\xab\xf7\x15\x88\x09\xcf\x4f\x3c";
static const uint8_t plaintext[] = "\x6b\xc1\xbe\xe2\x2e\x40\x9f\x96\xe9\x3d\x7e\x11\x73\x93\x17\x2a"
                                   "\xae\x2d\x8a\x57\x1e\x03\xac\x9c\x9e\xb7\x6f\xac\x45\xaf\x8e\x51";
static const uint8_t in_ecb[] = "\x3a\xd7\x7b\xb4\x0d\x7a\x36\x60\xa8\x9e\xca\xf3\x24\x66\xef\x97";
static const uint8_t in_cbc[] = "\x76\x49\xab\xac\x81\x19\xb2\x46\xce\xe9\x8e\x9b\x12\xe9\x19\x7d"
                                "\x50\x86\xcb\x9b\x50\x72\x19\xee\x95\xdb\x11\x3a\x91\x76\x78\xb2";
static const uint8_t in_ctr[] = "\xff\xd8\x81\x63\x38\xab\xeb\xca\x17\x49\x1b\xc6\x7f\xe6\x75\x1c"
                                "\x09\x38\x33\xc2\x79";
static uint8_t iv[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static uint8_t buffer[52] __aligned(4);

static int begin(struct cipher_ctx *ctx, enum cipher_mode mode, enum cipher_op direction, uint16_t flags)
{
    *ctx = (struct cipher_ctx){.key.bit_stream = key, .keylen = 16, .flags = CAP_RAW_KEY | CAP_SYNC_OPS | flags};
    ctx->mode_params.ctr_info.ctr_len = 32;
    return cipher_begin_session(engine, ctx, CRYPTO_CIPHER_ALGO_AES, mode, direction);
}

static struct cipher_pkt from_plaintext(int size, uint8_t *out, int room)
{
    return (struct cipher_pkt){.in_buf = (uint8_t *)plaintext, .in_len = size, .out_buf = out, .out_buf_max = room};
}

ZTEST(aes, test_ecb_takes_one_block_from_rom)
{
    struct cipher_ctx ctx;
    struct cipher_pkt one = from_plaintext(16, buffer, 16);
    struct cipher_pkt two = from_plaintext(32, buffer, 32);
    zassert_ok(begin(&ctx, CRYPTO_CIPHER_MODE_ECB, CRYPTO_CIPHER_OP_ENCRYPT, CAP_SEPARATE_IO_BUFS));
    zassert_ok(cipher_block_op(&ctx, &one));
    zassert_mem_equal(buffer, in_ecb, 16);
    zassert_equal(cipher_block_op(&ctx, &two), -EINVAL);
    zassert_ok(cipher_free_session(engine, &ctx));
    zassert_equal(cipher_block_op(&ctx, &one), -EINVAL);
}

ZTEST(aes, test_cbc_puts_the_iv_first_at_any_alignment)
{
    for (uint8_t *out = buffer; out != buffer + 2; out++) {
        struct cipher_ctx ctx;
        struct cipher_pkt packet = from_plaintext(32, out, 47);
        zassert_ok(begin(&ctx, CRYPTO_CIPHER_MODE_CBC, CRYPTO_CIPHER_OP_ENCRYPT, CAP_SEPARATE_IO_BUFS));
        zassert_equal(cipher_cbc_op(&ctx, &packet, iv), -EINVAL);
        packet.out_buf_max = 48;
        zassert_ok(cipher_cbc_op(&ctx, &packet, iv));
        zassert_mem_equal(out, iv, 16);
        zassert_mem_equal(out + 16, in_cbc, 32);
        zassert_ok(cipher_free_session(engine, &ctx));

        packet = (struct cipher_pkt){.in_buf = out, .in_len = packet.out_len};
        zassert_ok(begin(&ctx, CRYPTO_CIPHER_MODE_CBC, CRYPTO_CIPHER_OP_DECRYPT, CAP_INPLACE_OPS));
        zassert_ok(cipher_cbc_op(&ctx, &packet, out));
        zassert_equal(packet.out_len, 32);
        zassert_mem_equal(out, plaintext, 32);
        zassert_ok(cipher_free_session(engine, &ctx));
    }
}

ZTEST(aes, test_ctr_writes_no_byte_past_its_end)
{
    struct cipher_ctx ctx;
    struct cipher_pkt packet = from_plaintext(21, buffer, 21);
    buffer[21] = 0xA5;
    zassert_ok(begin(&ctx, CRYPTO_CIPHER_MODE_CTR, CRYPTO_CIPHER_OP_DECRYPT, CAP_SEPARATE_IO_BUFS));
    zassert_ok(cipher_ctr_op(&ctx, &packet, iv));
    zassert_mem_equal(buffer, in_ctr, 21);
    zassert_equal(buffer[21], 0xA5);
    zassert_ok(cipher_free_session(engine, &ctx));
}

ZTEST(aes, test_sessions_are_limited_and_other_modes_refused)
{
    static struct cipher_ctx contexts[9];
    zassert_equal(begin(contexts, CRYPTO_CIPHER_MODE_GCM, CRYPTO_CIPHER_OP_ENCRYPT, CAP_INPLACE_OPS), -ENOTSUP);
    for (int i = 0; i < 9; i++) {
        zassert_equal(begin(&contexts[i], CRYPTO_CIPHER_MODE_ECB, CRYPTO_CIPHER_OP_ENCRYPT, CAP_INPLACE_OPS),
                      i < 8 ? 0 : -ENOSPC);
    }
    for (int i = 0; i < 8; i++) {
        zassert_ok(cipher_free_session(engine, &contexts[i]));
    }
}

ZTEST(aes, test_another_core_is_refused)
{
    const struct device *const other = DEVICE_DT_GET_ONE(monpro_des);
    struct cipher_ctx ctx = {
        .key.bit_stream = key, .keylen = 16, .flags = CAP_RAW_KEY | CAP_SYNC_OPS | CAP_INPLACE_OPS};
    zassert_equal(
        cipher_begin_session(other, &ctx, CRYPTO_CIPHER_ALGO_AES, CRYPTO_CIPHER_MODE_ECB, CRYPTO_CIPHER_OP_ENCRYPT),
        -ENODEV);
    zassert_ok(begin(&ctx, CRYPTO_CIPHER_MODE_ECB, CRYPTO_CIPHER_OP_ENCRYPT, CAP_INPLACE_OPS));
    zassert_equal(cipher_free_session(other, &ctx), -ENODEV);
    zassert_ok(cipher_free_session(engine, &ctx));
}

ZTEST_SUITE(aes, NULL, NULL, NULL, NULL, NULL);
