# Builds and runs the harness: make -f %stem.mk. It needs Verilator 5, and compilers for C11 and C++17.
BUILD = %{stem}_build
HOOKS = -DMONPRO_BUS_HOOKS

.PHONY: run
run: $(BUILD)/V%stem
	$<

$(BUILD)/driver.o: %stem.c %stem.h
	mkdir -p $(BUILD)
	$(CC) -std=c11 -O2 -Wall -Wextra $(HOOKS) $(CFLAGS) -c $< -o $@

$(BUILD)/V%stem: %stem.v %{stem}_harness.cpp $(BUILD)/driver.o
	rm -f $@
	verilator --cc --exe --build --Mdir $(BUILD) -CFLAGS $(HOOKS) $(VERILATOR_FLAGS) $(abspath $^)
