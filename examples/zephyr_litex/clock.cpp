// Clocks the example's SoC, feeds its noise source, and prints its console up to the line "done".
#include <iostream>
#include <random>
#include <string>

#include "Vexample.h"

int main()
{
    constexpr unsigned most_cycles = 20'000'000;
    Vexample soc;
    std::random_device noise;
    std::string line;
    for (unsigned cycle = 0; cycle != most_cycles; cycle++) {
        soc.sys_rst = cycle < 10;
        if (cycle == 0 || soc.noise_taken)
            soc.noise = noise();
        for (const int level : {0, 1}) {
            soc.sys_clk = level;
            soc.eval();
        }
        if (soc.console_valid && soc.console_data == '\n') {
            std::cout << line << std::endl;
            if (line == "done")
                return 0;
            line.clear();
        } else if (soc.console_valid && soc.console_data != '\r') {
            line += static_cast<char>(soc.console_data);
        }
    }
    return 1;
}
