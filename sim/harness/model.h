// The Verilated SoC behind an interface that does not change with the gateware, so that only model.cpp is recompiled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

// The ports of sim/top.py.
struct Inputs {
    // Not a port: overrides the clock gates.
    bool clock_everything = false;
    bool power_off = false;
    bool tamper = false;
    bool millisecond = false;
    bool uart_in_valid = false;
    uint8_t uart_in_data = 0;
    // The rate of the host's UART, which is then on the SoC's pins. At 0 a byte passes in each cycle.
    uint32_t baud = 0;
    bool uart_rx = true;
    bool frame_in_valid = false;
    bool frame_in_last = false;
    uint8_t frame_in_data = 0;
    uint32_t noise = 0;
    bool noise_seeded = false;
    bool flash_miso = true;
    bool flash_fitted = false;
    bool flash_button = false;
};

struct Outputs {
    bool idle = false;
    bool sleeping = false;
    bool cores_at_work = false;
    bool in_reset = true;
    bool uart_in_ready = false;
    bool uart_out_valid = false;
    uint8_t uart_out_data = 0;
    bool uart_tx = true;
    bool frame_out_valid = false;
    uint8_t frame_out_data = 0;
    bool noise_taken = false;
    bool request_begins = false;
    bool cycles_read = false;
    bool flash_clk = false;
    bool flash_cs_n = true;
    bool flash_mosi = false;
};

// Whether something is on a cable in a cycle.
struct Traffic {
    bool entering = false;
    bool leaving = false;
};

// An instruction that the CPU completes.
struct Retired {
    uint32_t address;
    // 0 unless it is a load or a store.
    uint32_t data_address;
};

// A memory, or a register as a memory of one word, as Verilator stores it: each word little-endian, in `stride` bytes.
struct Memory {
    uint8_t *data;
    size_t depth;
    size_t width;
    size_t stride;
};

// Where the waveform goes, in a model that was built to write one.
struct Waveform {
    // A VCD has every cycle and signal.
    int descriptor = -1;
    // An FST has the cycles of requests, in these scopes. Its writer opens files by name.
    std::string path;
    std::vector<std::string> scopes;
    uint32_t clock_hz = 0;
};

class Model
{
  public:
    explicit Model(const Waveform &waveform);
    ~Model();

    // Runs one clock cycle.
    void tick(const Inputs &inputs, Outputs &outputs);

    bool retires(Retired &instruction) const;

    void flush_trace();

    std::map<std::string, Memory> memories() const;

    // The registers and small memories of sim/signals.py. After changing one, call `settle`.
    std::map<std::string, Memory> signals() const;
    void settle() const;

  private:
    struct Parts;
    std::unique_ptr<Parts> parts;
};
