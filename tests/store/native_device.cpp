// The whole service as a native program, with software arithmetic, OpenSSL's hashes and the simulator's flash chip.
// Its UART is standard input and output. native_device.py starts it, and sets its environment.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <poll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "nor_flash.h"

#define _Noreturn [[noreturn]] // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
extern "C" {
#include "flash/spi.h"
#include "hash/hmac.h"
#include "hash/resumable.h"
#include "inside.h"
#include "port.h"
#include "random/random.h"

int EVP_Q_digest(void *, const char *, const char *, const void *, size_t, unsigned char *, size_t *);
unsigned char *EVP_Q_mac(void *, const char *, const char *, const char *, const void *, const void *, size_t,
                         const void *, size_t, unsigned char *, size_t, size_t *);
}

namespace
{
NorFlash *chip;
bool chip_listens;
volatile std::sig_atomic_t is_pressed, skipped_seconds;
std::string hashed, mac_key;

uint64_t setting(const char *name, uint64_t otherwise = 0)
{
    const char *value = std::getenv(name);
    return value != nullptr ? std::stoull(value) : otherwise;
}

std::vector<std::string> suspended;
const char *const hash_names[] = {"", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA512-224", "SHA512-256"};
const uint32_t digest_sizes[] = {0, 20, 28, 32, 48, 64, 28, 32};
} // namespace

extern "C" {
const struct flash flash_chip = {0, port_keep_alive};

void spi_select(const struct flash *, bool is_selected)
{
    chip_listens = is_selected;
    if (!is_selected) {
        chip->deselect();
        if (chip->operations > chip->cut_at)
            _exit(0);
        chip->pass(UINT64_MAX);
    }
}

uint32_t spi_transfer(const struct flash *, uint32_t word, unsigned bits)
{
    uint32_t answer = 0;
    for (; bits != 0 && chip_listens; bits -= 8, word <<= 8U) {
        answer = answer << 8U | chip->offer();
        chip->take(static_cast<uint8_t>(word >> 24U));
    }
    return answer;
}

bool spi_is_fitted(const struct flash *)
{
    return true;
}

bool spi_take_press(const struct flash *)
{
    const bool was_pressed = is_pressed != 0;
    is_pressed = 0;
    return was_pressed;
}

size_t hash_size(enum hash_id id)
{
    return static_cast<size_t>(id) < std::size(digest_sizes) ? digest_sizes[id] : 0;
}

void hash_choose(struct hash *hash, enum hash_id id)
{
    *hash = {nullptr, id, digest_sizes[id], id >= HASH_SHA384 ? 128U : 64U};
}

void hash_start(const struct hash *)
{
    hashed.clear();
}

void hash_update(const struct hash *, const void *data, size_t size)
{
    hashed.append(static_cast<const char *>(data), size);
}

void hash_finish(const struct hash *hash, uint8_t *digest)
{
    EVP_Q_digest(nullptr, hash_names[hash->code], nullptr, hashed.data(), hashed.size(), digest, nullptr);
}

void hash_digest(const struct hash *hash, struct bytes message, uint8_t *digest)
{
    hash_start(hash);
    hash_update(hash, message.data, message.size);
    hash_finish(hash, digest);
}

// The chaining value is where the bytes so far are kept.
void resumable_resume(const struct hash *, const struct resumable *state)
{
    hashed = state->size != 0 ? suspended.at(state->chaining_value[0]) : "";
}

void resumable_suspend(const struct hash *, struct resumable *state, size_t added)
{
    if (state->size == 0) {
        state->chaining_value[0] = static_cast<uint32_t>(suspended.size());
        suspended.emplace_back();
    }
    suspended.at(state->chaining_value[0]) = hashed;
    state->size += added;
}

void resumable_close(const struct hash *, const struct resumable *, size_t)
{
}

void resumable_read(const struct hash *hash, uint8_t *digest)
{
    hash_finish(hash, digest);
}

void hash_erase()
{
    hashed = mac_key = "";
}

void hmac_set_key(const struct hash *, struct bytes key)
{
    mac_key.assign(reinterpret_cast<const char *>(key.data), key.size);
}

void hmac_start(const struct hash *hash)
{
    hash_start(hash);
}

void hmac_finish(const struct hash *hash, uint8_t *mac)
{
    EVP_Q_mac(nullptr, "HMAC", nullptr, hash_names[hash->code], nullptr, mac_key.data(), mac_key.size(), hashed.data(),
              hashed.size(), mac, hash->digest_size, nullptr);
}

void hmac_digest(const struct hash *hash, struct bytes message, uint8_t *mac)
{
    hmac_start(hash);
    hash_update(hash, message.data, message.size);
    hmac_finish(hash, mac);
}

enum status random_fill(void *out, size_t size)
{
    return getrandom(out, size, 0) == static_cast<ssize_t>(size) ? STATUS_OK : STATUS_NO_ENTROPY;
}

enum entropy_origin random_origin()
{
    return ENTROPY_OPERATING_SYSTEM;
}

void random_capture(uint32_t *samples, size_t words)
{
    random_fill(samples, words * sizeof *samples);
}

const char *port_description()
{
    return R"({"engines":{"aes":{},"des":{}}})";
}

size_t port_uart_read(uint8_t *data, size_t capacity)
{
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 0) != 1)
        return 0;
    const ssize_t size = read(STDIN_FILENO, data, capacity);
    if (size <= 0)
        _exit(0);
    return static_cast<size_t>(size);
}

void port_uart_write(const uint8_t *data, size_t size)
{
    if (size != 0 && write(STDOUT_FILENO, data, size) != static_cast<ssize_t>(size))
        _exit(0);
}

void port_idle(uint32_t milliseconds)
{
    pollfd input{STDIN_FILENO, POLLIN, 0};
    poll(&input, 1, static_cast<int>(milliseconds));
}

uint32_t port_milliseconds()
{
    static const auto start = std::chrono::steady_clock::now();
    const auto passed = std::chrono::steady_clock::now() - start + std::chrono::seconds(skipped_seconds);
    return static_cast<uint32_t>(std::chrono::duration_cast<std::chrono::milliseconds>(passed).count());
}

enum reset_cause port_reset_cause()
{
    return setting("TAMPERED") != 0 ? RESET_TAMPER : RESET_POWER;
}
}

int main()
{
    NorFlash flash(static_cast<int>(setting("FLASH")));
    flash.cut_at = setting("CUT_AT", UINT64_MAX);
    flash.is_protected = setting("PROTECTED") != 0;
    flash.has_power = setting("MISSING") == 0;
    chip = &flash;
    if (const size_t size = setting("SWEEP")) {
        void *cells = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(setting("FLASH")), 0);
        return inside_sweep(static_cast<uint8_t *>(cells), size);
    }
    if (setting("RESPOND") != 0)
        return inside_respond();
    std::signal(SIGUSR1, [](int) { is_pressed = 1; });
    std::signal(SIGUSR2, [](int) { skipped_seconds = skipped_seconds + 20; });
    service_prepare(port_reset_cause() == RESET_TAMPER);
    service_run();
}
