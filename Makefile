PYTHON ?= python3
BOARD ?= ecpix5
BIN := .venv/bin
UV_VERSION := $(shell sed -n 's/^uv==\([^ ]*\).*/\1/p' requirements.lock)
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup demo lint lint-python lint-c test test-tools test-full test-routes zephyr-setup test-zephyr bitstream flash docs figures lock clean

setup: .venv/installed
	@scripts/install_tools.sh cc c++ verilator

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "MonPro needs Python 3.11 or later: make PYTHON=...")'
	@PYTHON=$(PYTHON) scripts/install_tools.sh ensurepip
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==$(UV_VERSION)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --require-hashes -r requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation --editable .
	touch $@

demo: setup
	$(BIN)/python -m monpro.demo

lint: lint-python lint-c

# These tools cannot follow the folder mapping of pyproject.toml, so they read a copy laid out as the wheel is.
lint-python: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -Rp host build/typed/monpro && cp -Rp drivers firmware gateware sim soc spec studies toolchain zephyr build/typed/monpro
	MYPYPATH=build/typed $(BIN)/mypy --package monpro
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache --no-logo

lint-c: setup
	$(BIN)/python scripts/c_layers.py
	$(BIN)/python scripts/lint_c.py $(FILES)

# These test bare metal even where Zephyr is set up; `test-zephyr` is for that port.
test test-full test-routes: export MONPRO_FIRMWARE = baremetal

test: lint test-tools
	$(BIN)/pytest --numprocesses auto -m "not full and not zephyr"

test-tools: setup
	@scripts/install_tools.sh openssl openssl-pq ssh-keygen sshd dtc iverilog git cryptopp pkcs11-tool p11tool libp11 zsh fish

PROTOCOL_TESTS := $(patsubst %,tests/system/test_%.py,binary_curves cipher ecdsa integers key_agreement rsa)
SMALL_PROFILE_TESTS := $(PROTOCOL_TESTS) $(patsubst %,tests/system/test_%.py,binary_fields blinding constant_time erasure \
	faults key_generation network randomness recovery rsa_padding)

test-full: lint test-tools
	@scripts/install_tools.sh jarsigner nginx zlib cryptsetup logger systemd-cryptenroll gpg gnupg-pkcs11-scd
	@scripts/install_tools.sh pkcs11-provider p11-kit softhsm2-util knotd kzonecheck osslsigncode
	$(BIN)/pytest --numprocesses auto -m "not zephyr and not route"
	for link in udp lossy; do $(BIN)/pytest --numprocesses auto -m "not full" --link $$link $(PROTOCOL_TESTS) || exit; done
	@# That one test looks at the device's own handles, which `serve` hides.
	$(BIN)/pytest --numprocesses auto -m "not full" --link serve -k "not stale_handle_never" $(PROTOCOL_TESTS)
	$(BIN)/pytest --numprocesses auto -m "not full" --profile small $(SMALL_PROFILE_TESTS)

test-routes: setup
	$(BIN)/pytest --numprocesses auto -m route

bitstream: setup
	$(BIN)/monpro build $(BOARD)

flash: setup
	$(BIN)/monpro flash $(BOARD)

zephyr-setup: setup
	@scripts/zephyr_setup.sh

test-zephyr: test-tools
	@$(BIN)/python -m monpro.toolchain.zephyr.workspace
	@scripts/install_tools.sh cmake ninja
	@test -n "$$ZEPHYR_TOOLCHAIN_VARIANT$$ZEPHYR_SDK_INSTALL_DIR" || test -d .zephyr/sdk || \
		scripts/install_tools.sh riscv64-unknown-elf-gcc
	MONPRO_FIRMWARE=zephyr $(BIN)/pytest --numprocesses auto -m "not full" tests/system tests/zephyr

docs: setup
	$(BIN)/python -m monpro.toolchain.wire_doc docs/wire.md docs/library.md
	$(BIN)/python scripts/write_registers_page.py

# After a change that is meant to move the cycles. OPTIONS="--only engines software" is enough for the tests.
figures: setup
	@scripts/install_tools.sh openssl softhsm2-util
	MONPRO_FIRMWARE=baremetal $(BIN)/python -m scripts.write_performance_page $(OPTIONS)

lock:
	$(BIN)/uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate --python-version 3.11 \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

clean:
	rm -rf build .venv *.egg-info
