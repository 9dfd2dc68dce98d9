#include "probes.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <sys/wait.h>
#include <unistd.h>

namespace
{
template <typename Value> Value take(std::istream &words)
{
    Value value{};
    if (!(words >> value))
        throw std::invalid_argument("a probe lacks an argument");
    return value;
}

void write_word(const Memory &memory, size_t index, uint64_t value)
{
    uint8_t *word = memory.data + index * memory.stride;
    std::memset(word, 0, memory.stride);
    for (size_t bit = 0; bit != std::min<size_t>(memory.width, 64); bit++)
        word[bit / 8] |= (value >> bit & 1U) << bit % 8;
}

// The first number is the place of the next.
void write_words(const Memory &memory, std::istream &numbers)
{
    auto index = take<size_t>(numbers);
    for (uint64_t value = 0; numbers >> value; index++) {
        if (index >= memory.depth)
            throw std::invalid_argument("no such word");
        write_word(memory, index, value);
    }
}

void write_all(int socket, const std::string &bytes)
{
    for (size_t done = 0; done != bytes.size();) {
        const ssize_t written = write(socket, bytes.data() + done, bytes.size() - done);
        if (written <= 0)
            return;
        done += static_cast<size_t>(written);
    }
}

template <typename Item> std::string raw(const Item *items, size_t count)
{
    return {reinterpret_cast<const char *>(items), count * sizeof(Item)};
}
} // namespace

Probes::Probes(int socket, const Model &model, Inputs &inputs, Noise &noise, Meter &meter, NorFlash *flash)
    : socket(socket), model(model), inputs(inputs), noise(noise), meter(meter), flash(flash), memories(model.memories())
{
}

// A copy lacks Verilator's threads, for which the model's destructor would wait.
Probes::~Probes()
{
    if (branched)
        _exit(std::uncaught_exceptions());
}

void Probes::observe(const Outputs &outputs)
{
    cycles_of_branch++;
    if (outputs.in_reset) {
        inputs.power_off = false;
        held.clear();
        has_reset = true;
    }
    if (phase == Phase::timed && (outputs.cycles_read || outputs.in_reset))
        end_request();
    if (outputs.request_begins || (phase == Phase::begun && outputs.cycles_read))
        for (const Action &action : at_each_request)
            action();
    if (outputs.request_begins) {
        phase = Phase::begun;
    } else if (phase == Phase::begun && outputs.cycles_read) {
        phase = Phase::timed;
        cycle = 0;
        if (power)
            power->begin();
    }

    if (phase == Phase::timed) {
        if (pause_cycle == cycle)
            pause();
        for (const Planned &plan : planned)
            if (plan.requests_to_skip == 0 && plan.cycle == cycle) {
                plan.action();
                fired++;
            }
        cycle++;
        if (Retired instruction{}; recording && model.retires(instruction)) {
            recorded.push_back(instruction);
            recorded_cycles.push_back(static_cast<uint32_t>(cycle));
        }
        if (power)
            power->sample();
    }
    for (const Action &action : held)
        action();
}

// Stands still within a cycle and answers commands, until `resume`. So does a request that ends before its pause.
void Probes::pause()
{
    pause_cycle.reset();
    for (is_paused = true; is_paused;)
        if (!serve(false))
            throw std::runtime_error("left alone in a pause");
}

void Probes::end_request()
{
    phase = Phase::between;
    if (pause_cycle)
        pause();
    const auto is_over = [](const Planned &plan) { return plan.requests_to_skip == 0; };
    planned.erase(std::remove_if(planned.begin(), planned.end(), is_over), planned.end());
    for (Planned &plan : planned)
        plan.requests_to_skip--;
}

bool Probes::serve(bool asleep)
{
    std::string line;
    for (char letter = 0; letter != '\n'; line += letter)
        if (read(socket, &letter, 1) != 1)
            return false;
    used = true;
    std::istringstream words(line);
    const std::string answer = run(words, asleep);
    const auto length = static_cast<uint32_t>(answer.size());
    write_all(socket, raw(&length, 1) + answer);
    return true;
}

std::string Probes::run(std::istream &words, bool asleep)
{
    const auto command = take<std::string>(words);
    if (command == "asleep")
        return asleep ? "yes" : "";
    if (command == "memories") {
        std::ostringstream list;
        for (const auto &[name, memory] : memories)
            list << name << ' ' << memory.depth << ' ' << memory.width << ' ' << memory.stride << '\n';
        return list.str();
    }
    if (command == "read") {
        const Memory memory = memory_named(words);
        return raw(memory.data, memory.depth * memory.stride);
    }
    if (command == "meter")
        return meter.read();
    if (command == "flash")
        return set_flash(words);
    if (command == "power")
        return set_power(words);
    if (command == "fired")
        return std::to_string(std::exchange(fired, 0));
    if (command == "record") {
        recording = take<bool>(words);
        recorded_cycles.clear();
        const std::vector<Retired> taken = std::exchange(recorded, {});
        return raw(taken.data(), taken.size());
    }
    if (command == "recorded_cycles")
        return raw(recorded_cycles.data(), recorded_cycles.size());
    if (command == "branch_cycles")
        return std::to_string(cycles_of_branch);
    if (command == "has_reset")
        return has_reset ? "yes" : "";
    if (command == "paused")
        return !is_paused ? "" : phase == Phase::timed ? "within" : "after";
    if (command == "pause_at") {
        pause_cycle = take<uint64_t>(words);
    } else if (command == "resume") {
        is_paused = false;
    } else if (command == "branch") {
        branch();
    } else if (command == "discard" && branched) {
        _exit(0);
    } else if (command == "write") {
        write_words(memory_named(words), words);
    } else if (command == "release") {
        held.clear();
    } else if (command == "each_request") {
        at_each_request.push_back(parse_action(take<std::string>(words), words));
    } else if (command == "at") {
        const auto requests_to_skip = take<unsigned>(words);
        const auto due = take<uint64_t>(words);
        planned.push_back({requests_to_skip, due, parse_action(take<std::string>(words), words)});
    } else {
        parse_action(command, words)();
    }
    return "";
}

Probes::Action Probes::parse_action(const std::string &name, std::istream &words)
{
    if (name == "reset")
        return [this] { inputs.power_off = true; };
    if (name == "ungate")
        return [this] { inputs.clock_everything = true; };
    if (name == "baud")
        return [this, rate = take<uint32_t>(words)] { inputs.baud = rate; };
    if (name == "tamper")
        return [this, level = take<bool>(words)] { inputs.tamper = level; };
    if (name == "unstick")
        return [this] { noise.stick(std::nullopt); };
    if (name == "stick")
        return [this, word = take<uint32_t>(words)] { noise.stick(inputs.noise = word); };
    if (name == "hold")
        return [this, action = parse_action(take<std::string>(words), words)] { held.push_back(action); };

    if (name == "force") {
        const Memory signal = signal_named(take<std::string>(words));
        return [this, signal, value = take<uint64_t>(words)] {
            write_word(signal, 0, value);
            model.settle();
        };
    }

    const bool is_signal = name == "upset";
    const Memory memory = is_signal ? signal_named(take<std::string>(words)) : memory_named(words);
    if (name == "fill")
        return [memory, value = take<uint64_t>(words)] {
            for (size_t index = 0; index != memory.depth; index++)
                write_word(memory, index, value);
        };
    const auto index = take<size_t>(words);
    const auto bit = take<size_t>(words);
    if ((name != "flip" && !is_signal) || index >= memory.depth || bit >= memory.width)
        throw std::invalid_argument("no such probe, word or bit");
    return [this, memory, index, bit, is_signal] {
        memory.data[index * memory.stride + bit / 8] ^= 1U << bit % 8;
        if (is_signal)
            model.settle();
    };
}

// The copy answers `branch`, and the original answers the `discard` that ends the copy.
void Probes::branch()
{
    if (signals.empty())
        signals = model.signals(); // Once, and not in every copy.
    const pid_t copy = fork();
    if (copy == 0) {
        cycles_of_branch = 0;
        has_reset = false;
        if (!std::exchange(branched, true) && flash != nullptr)
            flash->leave_file();
    } else if (int status = 0; copy < 0 || waitpid(copy, &status, 0) != copy || status != 0) {
        throw std::runtime_error("a branch of the simulation failed");
    }
}

std::string Probes::set_power(std::istream &words)
{
    const auto name = take<std::string>(words);
    if (name == "off") {
        power.reset();
        return "";
    }
    Power &in_use = power ? *power : power.emplace();
    if (name == "read")
        return raw(in_use.samples().data(), in_use.samples().size());
    std::vector<Memory> named;
    for (std::string signal; words >> signal;)
        named.push_back(signal_named(signal));
    if (name == "watch")
        std::for_each(named.begin(), named.end(), [&](const Memory &signal) { in_use.add_watch(signal); });
    else if (name == "distance" || name == "weight")
        in_use.add_channel(named, name == "weight");
    else
        throw std::invalid_argument("no model of power is named " + name);
    return "";
}

// Answers `read` with its bytes, and all else with the number of programs and erases so far.
std::string Probes::set_flash(std::istream &words)
{
    const auto name = take<std::string>(words);
    const auto value = take<uint64_t>(words);
    if (flash == nullptr)
        throw std::invalid_argument("there is no flash");
    if (name == "read")
        return flash->contents();
    if (name == "cut_after")
        flash->cut_at = flash->operations + value;
    else if (name == "is_protected")
        flash->is_protected = value != 0;
    else if (name == "has_power")
        flash->has_power = value != 0;
    else if (name == "erase_cycles")
        flash->erase_cycles = value;
    else if (name != "count")
        throw std::invalid_argument("the flash has no " + name);
    return std::to_string(flash->operations);
}

Memory Probes::memory_named(std::istream &words) const
{
    const auto name = take<std::string>(words);
    if (memories.count(name) == 0)
        throw std::invalid_argument("no memory is named " + name);
    return memories.at(name);
}

Memory Probes::signal_named(const std::string &name)
{
    if (signals.empty())
        signals = model.signals();
    if (signals.count(name) == 0)
        throw std::invalid_argument("no signal is named " + name);
    return signals.at(name);
}
