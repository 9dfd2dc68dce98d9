// What tests may do to the SoC from outside: read its memories, disturb it, and record its addresses and power.
// Commands are lines on the control socket, which only the process that started the simulator holds; tests/sim/probe.py
// writes them. Each is answered by a 32-bit length and that many bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "meter.h"
#include "model.h"
#include "noise.h"
#include "nor_flash.h"
#include "power.h"

class Probes
{
  public:
    Probes(int socket, const Model &model, Inputs &inputs, Noise &noise, Meter &meter, NorFlash *flash);
    ~Probes();

    // Until the first command, cycles need not be observed.
    bool in_use() const
    {
        return used;
    }

    // Whether this process is a copy that `branch` has made. The original waits until it ends.
    bool is_branch() const
    {
        return branched;
    }

    // Follows the cycle that has just run, and makes the disturbances that are due.
    void observe(const Outputs &outputs);

    // Reads and answers a command. Returns false once the socket is closed.
    bool serve(bool asleep);

  private:
    using Action = std::function<void()>;

    // A request is timed from the firmware's first reading of the cycle counter after port_begin_request() to its next.
    enum class Phase { between, begun, timed };

    struct Planned {
        unsigned requests_to_skip;
        uint64_t cycle;
        Action action;
    };

    std::string run(std::istream &words, bool asleep);
    Action parse_action(const std::string &name, std::istream &words);
    std::string set_flash(std::istream &words);
    void branch();
    std::string set_power(std::istream &words);
    Memory memory_named(std::istream &words) const;
    Memory signal_named(const std::string &name);
    void end_request();
    void pause();

    int socket;
    const Model &model;
    Inputs &inputs;
    Noise &noise;
    Meter &meter;
    NorFlash *flash;
    std::map<std::string, Memory> memories;
    std::map<std::string, Memory> signals; // Empty until one is named.
    bool used = false;
    bool branched = false;
    uint64_t cycles_of_branch = 0;
    bool has_reset = false; // Since the last `branch`.
    bool is_paused = false;

    Phase phase = Phase::between;
    uint64_t cycle = 0;
    std::vector<Planned> planned;
    std::optional<uint64_t> pause_cycle;
    unsigned fired = 0;
    std::vector<Action> held;
    std::vector<Action> at_each_request; // As it begins, and again as its timing does.
    bool recording = false;
    std::vector<Retired> recorded;
    std::vector<uint32_t> recorded_cycles; // In which each of those ended, from the start of its request.
    std::optional<Power> power;
};
