/* Zephyr's crypto API. A session is one of the engine's key contexts, so no copy of its key stays in RAM. */
#define DT_DRV_COMPAT monpro_aes

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <zephyr/crypto/crypto.h>

#include "aes/aes.h"
#include "core/zephyr_device.h"
#include "cpu/vexriscv.h"
#include "registers.h"

#define CAPABILITIES (CAP_RAW_KEY | CAP_INPLACE_OPS | CAP_SEPARATE_IO_BUFS | CAP_SYNC_OPS | CAP_NO_IV_PREFIX)

enum { BOUNCE_SIZE = 16 * AES_BLOCK_SIZE };

struct aes_device {
    struct core_device core;
    struct aes engine;
    bool bypasses_cache;
    struct aes_job sessions[AES_CONTEXTS]; /* A free one has a key size of 0. */
    uint32_t bounce[BOUNCE_SIZE / 4];      /* For data that is not aligned, and for CTR's last bytes. */
};

static void run_in_place(struct aes_device *state, struct aes_job job, void *data, size_t size, uint32_t *iv)
{
    job.source = job.destination = data;
    job.blocks = DIV_ROUND_UP(size, AES_BLOCK_SIZE);
    aes_run(&state->engine, &job, iv);
    if (state->bypasses_cache) {
        cpu_flush_data_cache();
    }
}

/* Works in the output, since the input may be in ROM, which the DMA does not reach. */
static void encipher(const struct cipher_ctx *ctx, uint8_t *out, const uint8_t *in, size_t size, uint32_t *iv)
{
    struct aes_device *state = ctx->device->data;
    const struct aes_job *session = ctx->drv_sessn_state;
    if (out != in) {
        memmove(out, in, size);
    }
    monpro_claim(ctx->device);
    for (size_t part = 0; size != 0; out += part, size -= part) {
        if (IS_ALIGNED(out, sizeof(uint32_t)) && size >= AES_BLOCK_SIZE) {
            part = MIN(size / AES_BLOCK_SIZE, AES_MAX_BLOCKS) * AES_BLOCK_SIZE;
            run_in_place(state, *session, out, part, iv);
        } else {
            part = MIN(size, BOUNCE_SIZE);
            memcpy(state->bounce, out, part);
            run_in_place(state, *session, state->bounce, part, iv);
            memcpy(out, state->bounce, part);
            memset(state->bounce, 0, sizeof state->bounce);
        }
    }
    monpro_release(ctx->device);
}

/* Sets `out_len`. NULL if the session has ended, or the output has no room. Without an `out_buf` it is the input. */
static uint8_t *output_for(const struct cipher_ctx *ctx, struct cipher_pkt *pkt, int size)
{
    const bool is_in_place = pkt->out_buf == NULL;
    if (ctx->drv_sessn_state == NULL || size < 0 || size > (is_in_place ? pkt->in_len : pkt->out_buf_max)) {
        return NULL;
    }
    pkt->out_len = size;
    return is_in_place ? pkt->in_buf : pkt->out_buf;
}

static int run_ecb(struct cipher_ctx *ctx, struct cipher_pkt *pkt)
{
    uint8_t *out = pkt->in_len == AES_BLOCK_SIZE ? output_for(ctx, pkt, AES_BLOCK_SIZE) : NULL;
    if (out == NULL) {
        return -EINVAL;
    }
    encipher(ctx, out, pkt->in_buf, AES_BLOCK_SIZE, (uint32_t[AES_BLOCK_WORDS]){0});
    return 0;
}

/* Unless the session has CAP_NO_IV_PREFIX, a ciphertext starts with its IV. */
static int run_cbc(struct cipher_ctx *ctx, struct cipher_pkt *pkt, uint8_t *iv)
{
    const struct aes_job *session = ctx->drv_sessn_state;
    if (session == NULL || pkt->in_len < 0 || pkt->in_len > INT_MAX - AES_BLOCK_SIZE ||
        pkt->in_len % AES_BLOCK_SIZE != 0) {
        return -EINVAL;
    }
    const int prefix = (ctx->flags & CAP_NO_IV_PREFIX) != 0 ? 0 : AES_BLOCK_SIZE;
    uint8_t *out = output_for(ctx, pkt, session->decrypt ? pkt->in_len - prefix : pkt->in_len + prefix);
    if (out == NULL) {
        return -EINVAL;
    }
    uint32_t first[AES_BLOCK_WORDS];
    uint32_t chain[AES_BLOCK_WORDS];
    memcpy(first, iv, sizeof first);
    memcpy(chain, iv, sizeof chain);
    if (session->decrypt) {
        encipher(ctx, out, pkt->in_buf + prefix, pkt->out_len, chain);
    } else {
        encipher(ctx, out + prefix, pkt->in_buf, pkt->in_len, chain);
        memcpy(out, first, prefix);
    }
    return 0;
}

/* `iv` is the start of the block. The counter fills its last `ctr_len` bits from zero, and must not run over. */
static int run_ctr(struct cipher_ctx *ctx, struct cipher_pkt *pkt, uint8_t *iv)
{
    const uint32_t counter_bits = ctx->mode_params.ctr_info.ctr_len;
    const bool fits = counter_bits >= 32 || DIV_ROUND_UP((size_t)pkt->in_len, AES_BLOCK_SIZE) <= BIT(counter_bits);
    uint8_t *out = fits ? output_for(ctx, pkt, pkt->in_len) : NULL;
    if (out == NULL) {
        return -EINVAL;
    }
    uint32_t counter[AES_BLOCK_WORDS] = {0};
    memcpy(counter, iv, AES_BLOCK_SIZE - (counter_bits / 8));
    encipher(ctx, out, pkt->in_buf, pkt->in_len, counter);
    return 0;
}

static int choose_mode(struct cipher_ctx *ctx, enum cipher_mode mode, struct aes_job *job)
{
    const uint32_t counter_bits = ctx->mode_params.ctr_info.ctr_len;
    ctx->ops.cipher_mode = mode;
    switch (mode) {
    case CRYPTO_CIPHER_MODE_ECB:
        job->mode = AES_ECB;
        ctx->ops.block_crypt_hndlr = run_ecb;
        return 0;
    case CRYPTO_CIPHER_MODE_CBC:
        job->mode = AES_CBC;
        ctx->ops.cbc_crypt_hndlr = run_cbc;
        return 0;
    case CRYPTO_CIPHER_MODE_CTR:
        job->mode = AES_CTR;
        ctx->ops.ctr_crypt_hndlr = run_ctr;
        return counter_bits % 8 == 0 && IN_RANGE(counter_bits, 8, 8 * AES_BLOCK_SIZE) ? 0 : -EINVAL;
    default:
        return -ENOTSUP;
    }
}

static int begin_session(const struct device *dev, struct cipher_ctx *ctx, enum cipher_algo algo, enum cipher_mode mode,
                         enum cipher_op direction)
{
    struct aes_device *state = dev->data;
    struct aes_job job = {.key_size = ctx->keylen, .decrypt = direction == CRYPTO_CIPHER_OP_DECRYPT};
    ctx->drv_sessn_state = NULL;
    if (algo != CRYPTO_CIPHER_ALGO_AES || (ctx->flags & ~CAPABILITIES) != 0) {
        return -ENOTSUP;
    }
    const int error = aes_is_key_size(ctx->keylen) ? choose_mode(ctx, mode, &job) : -EINVAL;
    if (error != 0) {
        return error;
    }
    monpro_claim(dev);
    while (job.context < AES_CONTEXTS && state->sessions[job.context].key_size != 0) {
        job.context++;
    }
    if (job.context < AES_CONTEXTS) {
        state->sessions[job.context] = job;
        ctx->drv_sessn_state = &state->sessions[job.context];
        aes_set_key(&state->engine, job.context, ctx->key.bit_stream, ctx->keylen);
    }
    monpro_release(dev);
    return ctx->drv_sessn_state != NULL ? 0 : -ENOSPC;
}

static int free_session(const struct device *dev, struct cipher_ctx *ctx)
{
    const struct aes_device *state = dev->data;
    struct aes_job *session = ctx->drv_sessn_state;
    if (session == NULL) {
        return -EINVAL;
    }
    /* Here its context's number may be that of another session's key. */
    if (ctx->device != dev) {
        return -ENODEV;
    }
    monpro_claim(dev);
    aes_set_key(&state->engine, session->context, NULL, 0);
    session->key_size = 0;
    ctx->drv_sessn_state = NULL;
    monpro_release(dev);
    return 0;
}

static int query_capabilities(const struct device *dev)
{
    ARG_UNUSED(dev);
    return CAPABILITIES;
}

static DEVICE_API(crypto, api) = {
    .query_hw_caps = query_capabilities,
    .cipher_begin_session = begin_session,
    .cipher_free_session = free_session,
};

static void wait_for_job(const struct aes *engine)
{
    struct aes_device *state = CONTAINER_OF(engine, struct aes_device, engine);
    k_sem_take(&state->core.event, K_FOREVER);
}

static void on_interrupt(const struct device *dev)
{
    struct aes_device *state = dev->data;
    aes_acknowledge(&state->engine);
    k_sem_give(&state->core.event);
}

#define AES_DEVICE_DEFINE(instance)                                                                                    \
    static struct aes_device state_##instance = {                                                                      \
        .engine = {CORE_DEVICE_REGISTERS(instance), CORE_DEVICE_MEMORY(instance), wait_for_job},                       \
        .bypasses_cache = DT_INST_PROP(instance, bypasses_vexriscv_cache)};                                            \
    CORE_DEVICE_DEFINE_WITH_API(instance, CORE_AES, state_##instance, on_interrupt, &api)

DT_INST_FOREACH_STATUS_OKAY(AES_DEVICE_DEFINE)
