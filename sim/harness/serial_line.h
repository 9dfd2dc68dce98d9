// The cable between the UART and a socket.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <poll.h>

#include "model.h"

class SerialLine
{
  public:
    // Either may be negative. A listener's clients are served one after another. The first also gets all that was
    // sent before it came.
    SerialLine(int connection, int listener, uint32_t clock_hz);

    // Moves at most a byte each way for the coming cycle.
    Traffic step(const Outputs &outputs, Inputs &inputs)
    {
        if (inputs.baud != 0)
            return {drive_pin(inputs), sample_pin(outputs.uart_tx, inputs.baud)};
        if (outputs.uart_out_valid)
            to_host.push_back(outputs.uart_out_data);
        inputs.uart_in_valid = outputs.uart_in_ready && has_input();
        if (inputs.uart_in_valid)
            inputs.uart_in_data = from_host[delivered++];
        return {inputs.uart_in_valid, outputs.uart_out_valid};
    }

    bool has_input() const
    {
        return delivered != from_host.size();
    }

    // Trades the collected bytes with the socket. Never waits.
    void exchange();

    // What ends a sleep.
    pollfd awaited() const;

  private:
    // A byte with its start and stop bits, on its way over a pin.
    struct Character {
        unsigned bits = 0;
        unsigned bits_left = 0;
        // A bit lasts until the baud rate has added up to the clock's.
        uint32_t phase = 0;
    };

    bool drive_pin(Inputs &inputs);
    bool sample_pin(bool level, uint32_t baud);
    bool ends_bit(Character &character, uint32_t baud) const;
    void send_collected();
    void receive();
    void hang_up();

    int connection;
    int listener;
    uint32_t clock_hz;
    Character driven;
    Character sampled;
    bool had_client = false;
    bool was_high = true;
    std::vector<uint8_t> from_host;
    size_t delivered = 0;
    std::vector<uint8_t> to_host;
};
