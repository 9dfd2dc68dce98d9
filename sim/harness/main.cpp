// Runs the SoC until its caller is gone. sim/simulator.py starts this, with arguments of the form name=value.
#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include <poll.h>
#include <unistd.h>

#include "ethernet_cable.h"
#include "flash_pins.h"
#include "meter.h"
#include "model.h"
#include "noise.h"
#include "probes.h"
#include "serial_line.h"

namespace
{
using Arguments = std::map<std::string, std::string>;
using Clock = std::chrono::steady_clock;

// Between two looks at the sockets.
constexpr unsigned batch_cycles = 2048;
// The SoC is asleep once it has been idle this long with nothing entering or leaving: an interrupt has had time to act.
constexpr unsigned settling_cycles = 64;
// A frame can be this long under way inside.
constexpr unsigned frame_settling_cycles = 4096;
constexpr int nap_milliseconds = 20;

volatile std::sig_atomic_t terminated = 0;
volatile std::sig_atomic_t button_pressed = 0;

int descriptor(const Arguments &arguments, const std::string &name)
{
    return arguments.count(name) != 0 ? std::stoi(arguments.at(name)) : -1;
}

std::optional<uint64_t> seed(const Arguments &arguments)
{
    return arguments.count("seed") != 0 ? std::optional<uint64_t>(std::stoull(arguments.at("seed"))) : std::nullopt;
}

std::unique_ptr<FlashPins> fitted_flash(const Arguments &arguments)
{
    return arguments.count("flash") != 0 ? std::make_unique<FlashPins>(descriptor(arguments, "flash")) : nullptr;
}

Waveform waveform(const Arguments &arguments)
{
    Waveform wanted{descriptor(arguments, "trace"), {}, {}, static_cast<uint32_t>(std::stoul(arguments.at("clock")))};
    if (arguments.count("fst") != 0) {
        wanted.path = arguments.at("fst");
        std::istringstream scopes(arguments.at("scopes"));
        for (std::string scope; scopes >> scope;)
            wanted.scopes.push_back(scope);
    }
    return wanted;
}

class Bench
{
  public:
    explicit Bench(const Arguments &arguments)
        : model(waveform(arguments)), noise(seed(arguments)),
          serial(descriptor(arguments, "uart"), descriptor(arguments, "uart-listener"),
                 std::stoul(arguments.at("clock"))),
          cable(descriptor(arguments, "ethernet")), control(descriptor(arguments, "control")),
          flash(fitted_flash(arguments)), probes(control, model, inputs, noise, meter, flash ? &flash->chip : nullptr),
          parent(std::stoi(arguments.at("parent")))
    {
        const Memory rom = model.memories().at("rom");
        std::fill_n(rom.data, rom.depth * rom.stride, UINT8_MAX); // As on a board.
        if (read(descriptor(arguments, "firmware"), rom.data, rom.depth * rom.stride) <= 0)
            throw std::runtime_error("cannot read the firmware");
        inputs.noise = noise.next();
        inputs.flash_fitted = flash != nullptr;
        inputs.noise_seeded = seed(arguments).has_value();
    }

    void run()
    {
        // A fork of the caller keeps the control socket open, so the parent is watched too.
        while (terminated == 0 && (getppid() == parent || probes.is_branch())) {
            run_batch();
            if (flash && flash->chip.operations > flash->chip.cut_at)
                return;
            exchange();
            if (!attend(awake_cycles == 0 && !serial.has_input() && !cable.has_input()))
                return;
        }
    }

  private:
    void run_batch()
    {
        const Clock::time_point now = Clock::now();
        const unsigned settling = cable.is_plugged_in() ? frame_settling_cycles : settling_cycles;
        awake_cycles = std::max(awake_cycles, settling_cycles);
        inputs.flash_button = button_pressed != 0;
        if (inputs.flash_button)
            button_pressed = 0;
        for (unsigned cycle = 0; cycle != batch_cycles && awake_cycles != 0; cycle++) {
            inputs.millisecond = device_time < now;
            if (inputs.millisecond)
                device_time += std::chrono::milliseconds(1);
            const Traffic bytes = serial.step(outputs, inputs);
            const Traffic frames = cable.is_plugged_in() ? cable.step(outputs, inputs) : Traffic{};
            const Traffic traffic{bytes.entering || frames.entering, bytes.leaving || frames.leaving};

            const bool sampled = outputs.noise_taken;
            model.tick(inputs, outputs);
            if (flash)
                flash->step(outputs, inputs);
            if (sampled)
                inputs.noise = noise.next();
            if (probes.in_use()) {
                probes.observe(outputs);
                meter.count(traffic, outputs);
            }

            if (traffic.entering || traffic.leaving || !outputs.idle)
                awake_cycles = settling;
            else if (outputs.cores_at_work) // A kernel idles while it waits for an engine.
                awake_cycles = std::max(awake_cycles - 1, settling_cycles);
            else if (!inputs.millisecond)
                awake_cycles--;
        }
    }

    void exchange()
    {
        serial.exchange();
        cable.exchange();
    }

    // Looks at the control socket, after a nap if `asleep`. Returns false once that is closed.
    bool attend(bool asleep)
    {
        std::array<pollfd, 3> awaited{{{control, POLLIN, 0}, serial.awaited(), cable.awaited()}};
        if (asleep)
            model.flush_trace();
        poll(awaited.data(), awaited.size(), asleep ? nap_milliseconds : 0);
        if (asleep)
            exchange();
        return awaited[0].revents == 0 || probes.serve(asleep && !serial.has_input() && !cable.has_input());
    }

    Model model;
    Inputs inputs;
    Outputs outputs;
    Noise noise;
    SerialLine serial;
    EthernetCable cable;
    Meter meter;
    int control;
    std::unique_ptr<FlashPins> flash;
    Probes probes;
    pid_t parent;
    unsigned awake_cycles = 0;
    // How far the SoC's millisecond counter has followed the wall clock.
    Clock::time_point device_time = Clock::now();
};
} // namespace

int main(int count, char **words)
{
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGTERM, [](int) { terminated = 1; });
    std::signal(SIGUSR1, [](int) { button_pressed = 1; });
    try {
        Arguments arguments;
        std::for_each(words + 1, words + count, [&](const std::string &word) {
            const size_t equals = word.find('=');
            arguments[word.substr(0, equals)] = word.substr(equals + 1);
        });
        Bench(arguments).run();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "simulator: %s\n", error.what());
        return 1;
    }
    return 0;
}
