#include "serial_line.h"

#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace
{
constexpr unsigned character_bits = 10;
constexpr unsigned stop_bit = 1U << (character_bits - 1);
constexpr size_t receive_size = 1 << 14;
// As on a real line, a host that does not read loses bytes and does not stall the device.
constexpr size_t most_unread = 1 << 20;

bool may_retry()
{
    return errno == EAGAIN || errno == EINTR;
}
} // namespace

SerialLine::SerialLine(int connection, int listener, uint32_t clock_hz)
    : connection(connection), listener(listener), clock_hz(clock_hz)
{
    if (listener >= 0)
        fcntl(listener, F_SETFL, O_NONBLOCK);
}

bool SerialLine::ends_bit(Character &character, uint32_t baud) const
{
    character.phase += baud;
    if (character.phase < clock_hz)
        return false;
    character.phase -= clock_hz;
    character.bits_left--;
    return true;
}

bool SerialLine::drive_pin(Inputs &inputs)
{
    if (driven.bits_left == 0) {
        if (!has_input())
            return false;
        driven = {from_host[delivered++] << 1U | stop_bit, character_bits, 0};
    }
    inputs.uart_rx = (driven.bits & 1U) != 0;
    if (ends_bit(driven, inputs.baud))
        driven.bits >>= 1U;
    return true;
}

// In the middle of each bit. Like a USB bridge, it passes a byte on even if its stop bit is wrong.
bool SerialLine::sample_pin(bool level, uint32_t baud)
{
    const bool falls = std::exchange(was_high, level) && !level;
    if (sampled.bits_left == 0) {
        if (!falls)
            return false;
        sampled = {0, character_bits, clock_hz / 2};
    }
    if (ends_bit(sampled, baud)) {
        sampled.bits = sampled.bits >> 1U | (level ? stop_bit : 0);
        if (sampled.bits_left == 0)
            to_host.push_back(static_cast<uint8_t>(sampled.bits >> 1U));
    }
    return true;
}

void SerialLine::exchange()
{
    send_collected();
    if (connection < 0 && listener >= 0) {
        connection = accept(listener, nullptr, nullptr);
        const int enabled = 1;
        if (connection >= 0)
            setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
    }
    if (connection >= 0 && !has_input())
        receive();
}

pollfd SerialLine::awaited() const
{
    if (connection < 0)
        return {listener, POLLIN, 0};
    return {connection, static_cast<short>(to_host.empty() ? POLLIN : POLLIN | POLLOUT), 0};
}

void SerialLine::send_collected()
{
    if ((connection < 0 && had_client) || to_host.size() > most_unread)
        to_host.clear();
    if (connection < 0 || to_host.empty())
        return;
    const ssize_t sent = send(connection, to_host.data(), to_host.size(), MSG_DONTWAIT);
    if (sent >= 0)
        to_host.erase(to_host.begin(), to_host.begin() + sent);
    else if (!may_retry())
        hang_up();
}

void SerialLine::receive()
{
    from_host.resize(receive_size);
    delivered = 0;
    const ssize_t received = recv(connection, from_host.data(), from_host.size(), MSG_DONTWAIT);
    if (received == 0 || (received < 0 && !may_retry()))
        hang_up();
    from_host.resize(received > 0 ? static_cast<size_t>(received) : 0);
}

void SerialLine::hang_up()
{
    close(connection);
    connection = -1;
    had_client = true;
    to_host.clear();
}
