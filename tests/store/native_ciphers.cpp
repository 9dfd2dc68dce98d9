// The native device's cipher engines, on OpenSSL's blocks.
#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

extern "C" {
#include "aes/aes.h"
#include "des/des.h"

void *EVP_CIPHER_CTX_new();
void EVP_CIPHER_CTX_free(void *);
int EVP_CIPHER_CTX_set_padding(void *, int);
const void *EVP_get_cipherbyname(const char *);
int EVP_CipherInit(void *, const void *, const void *, const void *, int);
int EVP_CipherUpdate(void *, void *, int *, const void *, int);
}

namespace
{
using Bytes = std::vector<uint8_t>;
using Block = std::array<uint8_t, AES_BLOCK_SIZE>;

constexpr size_t contexts = 8;
std::array<Bytes, contexts> aes_keys, des_keys;

struct Job {
    std::string cipher;
    const Bytes &key;
    size_t block_size;
    enum aes_mode mode;
    bool decrypt;
};

void run(const Job &job, const void *source, void *destination, size_t blocks, uint32_t *chain)
{
    auto *iv = reinterpret_cast<uint8_t *>(chain);
    const size_t size = job.block_size;
    void *context = EVP_CIPHER_CTX_new();
    EVP_CipherInit(context, EVP_get_cipherbyname(job.cipher.c_str()), job.key.data(), nullptr, job.decrypt ? 0 : 1);
    EVP_CIPHER_CTX_set_padding(context, 0);
    for (size_t at = 0; at != blocks * size; at += size) {
        Block in{}, out{};
        std::memcpy(in.data(), static_cast<const uint8_t *>(source) + at, size);
        for (size_t i = 0; i < size; i++)
            out[i] = job.mode == AES_CTR ? iv[i] : in[i] ^ (job.mode == AES_CBC && !job.decrypt ? iv[i] : 0);
        int written = 0;
        EVP_CipherUpdate(context, out.data(), &written, out.data(), static_cast<int>(size));
        for (size_t i = 0; i < size; i++)
            out[i] ^= job.mode == AES_CTR ? in[i] : job.mode == AES_CBC && job.decrypt ? iv[i] : 0;
        if (job.mode == AES_CBC)
            std::memcpy(iv, (job.decrypt ? in : out).data(), size);
        for (size_t i = size; job.mode == AES_CTR && i != 0 && ++iv[i - 1] == 0;)
            i--;
        std::memcpy(static_cast<uint8_t *>(destination) + at, out.data(), size);
    }
    EVP_CIPHER_CTX_free(context);
}

// SP 800-38D, algorithm 1.
void add_to_hash(aes_hash &hash, const uint8_t *block)
{
    auto *sum = reinterpret_cast<uint8_t *>(hash.sum);
    Block product{}, power{};
    std::memcpy(power.data(), hash.key, power.size());
    for (size_t bit = 0; bit != 8 * power.size(); bit++) {
        const bool is_set = ((sum[bit / 8] ^ block[bit / 8]) << bit % 8 & 0x80) != 0;
        const bool overflows = (power.back() & 1) != 0;
        for (size_t i = power.size(); i-- != 0;) {
            product[i] ^= is_set ? power[i] : 0;
            power[i] = power[i] >> 1 ^ (i != 0 ? power[i - 1] << 7 : overflows ? 0xE1 : 0);
        }
    }
    std::memcpy(sum, product.data(), product.size());
}
} // namespace

extern "C" {
extern const struct aes aes_engine = {};
extern const struct des des_engine = {};

void aes_set_key(const struct aes *, unsigned context, const uint8_t *key, size_t size)
{
    aes_keys.at(context).assign(key, key + size);
}

bool aes_run(const struct aes *, const struct aes_job *job, uint32_t iv[AES_BLOCK_WORDS])
{
    const std::string cipher = "aes-" + std::to_string(8 * job->key_size) + "-ecb";
    const bool only_hashes = job->mode == AES_ONLY_HASH;
    if (!only_hashes)
        run({cipher, aes_keys.at(job->context), AES_BLOCK_SIZE, job->mode, job->decrypt && job->mode != AES_CTR},
            job->source, job->destination, job->blocks, iv);
    const auto *hashed = static_cast<const uint8_t *>(only_hashes ? job->source : job->destination);
    for (size_t block = 0; job->hash != nullptr && block != job->blocks; block++)
        add_to_hash(*job->hash, hashed + block * AES_BLOCK_SIZE);
    return true;
}

void des_set_key(const struct des *, unsigned context, const uint8_t *key, size_t size)
{
    des_keys.at(context).assign(key, key + size);
    des_keys.at(context).insert(des_keys.at(context).end(), key, key + DES_KEY_SIZE);
}

void des_erase_key(const struct des *, unsigned context)
{
    des_keys.at(context).clear();
}

bool des_run(const struct des *, const struct des_job *job, uint32_t iv[2])
{
    run({"des-ede3-ecb", des_keys.at(job->context), DES_BLOCK_SIZE, job->cbc ? AES_CBC : AES_ECB, job->decrypt},
        job->source, job->destination, job->blocks, iv);
    return true;
}
}
