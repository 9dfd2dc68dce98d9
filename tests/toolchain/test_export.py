"""Exported cores, outside the checkout, under tools that know nothing of MonPro."""

import ctypes
import hashlib
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from monpro.cli import main
from tests import lattice_vectors, openssl
from tests.toolchain.driven_core import BASE, RAM, driven_from_reset

SIZES = {"prime": ["--lanes", "8"], "binary": ["--digit-size", "16"], "des": [], "aes": [], "sha": [], "lattice": []}
QUICK = {
    ("prime", "wishbone"),
    ("binary", "wishbone"),
    ("des", "axi-lite"),
    ("aes", "wishbone"),
    ("sha", "axi-lite"),
    ("lattice", "wishbone"),
}
EACH = [(core, bus) for core in SIZES for bus in ("wishbone", "axi-lite")]


def export(core, bus, folder, sizes=None):
    assert (
        main(["export-core", core, "--bus", bus, "--out", str(folder), *(SIZES[core] if sizes is None else sizes)]) == 0
    )


def run_in_icarus(core, folder):
    sources = [f"monpro_{core}.v", f"monpro_{core}_bench.v"]
    subprocess.run(["iverilog", "-g2012", "-o", "bench", *sources], cwd=folder, check=True)
    return subprocess.run(["vvp", "bench"], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def together(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cores")
    for core, bus in QUICK:
        export(core, bus, folder)
    return folder


@pytest.mark.parametrize("core", SIZES)
def test_bench_passes_in_icarus(together, core):
    result = run_in_icarus(core, together)
    assert (result.returncode, "PASS" in result.stdout) == (0, True), result.stdout


def test_prime_example_is_right_straight_after_reset(together, tmp_path):
    result = ctypes.create_string_buffer(32)
    with driven_from_reset("prime", together, tmp_path) as core:
        assert core.example(BASE, result)
    assert int.from_bytes(result.raw, "little") == pow(3, 65537, 2**255 - 19)


def test_binary_example_is_right_straight_after_reset(together, tmp_path):
    """x^162 (x + 1) = x^163 + x^162, and x^163 is the rest of the polynomial."""
    product = ctypes.create_string_buffer(24)
    with driven_from_reset("binary", together, tmp_path) as core:
        assert core.example(BASE, product, *(factor.to_bytes(24, "little") for factor in (1 << 162, 0b11)))
    assert int.from_bytes(product.raw, "little") == 1 << 162 | 0xC9


@pytest.mark.parametrize(("name", "key_size", "block_size"), [("des", 24, 8), ("aes", 16, 16)])
def test_cipher_example_is_right_straight_after_reset(together, tmp_path, name, key_size, block_size):
    key, iv, data = (random.Random(size).randbytes(size) for size in (key_size, block_size, 2 * block_size))
    with driven_from_reset(name, together, tmp_path, ram=data) as core:
        core.example(BASE, key, ctypes.create_string_buffer(iv), RAM, ctypes.c_size_t(2))
        result = core.read_ram(len(data))
    expected = openssl.des3(key, iv, data) if name == "des" else openssl.aes("aes-128-cbc", key, iv, data)
    assert result == expected[: len(data)]


def test_hash_example_is_right_straight_after_reset(together, tmp_path):
    digest, message = ctypes.create_string_buffer(32), bytes(range(71))
    with driven_from_reset("sha", together, tmp_path) as core:
        core.example(BASE, digest, message, ctypes.c_size_t(len(message)))
    assert digest.raw == hashlib.sha256(message).digest()


@pytest.mark.full
def test_lattice_example_is_right_straight_after_reset(together, tmp_path):
    case, secret = lattice_vectors.ml_kem(512)[0], ctypes.create_string_buffer(32)
    with driven_from_reset("lattice", together, tmp_path) as core:
        assert core.example(BASE, secret, case.d + case.z, case.ct)
    assert secret.raw == case.ss


def test_bench_fails_on_a_wrong_result(tmp_path):
    export("sha", "wishbone", tmp_path)
    bench = tmp_path / "monpro_sha_bench.v"
    bench.write_text(
        bench.read_text().replace("{is_asking && s_ack, s_dat_r}", "{is_asking && s_ack, s_dat_r ^ 32'h1}")
    )
    result = run_in_icarus("sha", tmp_path)
    assert (result.returncode != 0, "FAIL: read" in result.stdout) == (True, True)


def test_all_cores_build_in_one_design_and_one_program(together):
    subprocess.run(["iverilog", "-o", "all", *(f"monpro_{core}.v" for core in SIZES)], cwd=together, check=True)
    includes = "".join(f'#include "monpro_{core}.h"\n' for core in SIZES)
    (together / "main.c").write_text(f"{includes}int main(void) {{ return 0; }}\n")
    subprocess.run(["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", *together.glob("*.c")], cwd=together, check=True)


def test_headers_compile_as_cplusplus_and_name_only_exported_files(together):
    includes = "".join(f'#include "monpro_{core}.h"\n' for core in SIZES)
    strict = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c++", "-"]
    subprocess.run(["c++", *strict], input=includes, cwd=together, text=True, check=True)
    for core in SIZES:
        text = re.sub(r"#include <.*", "", (together / f"monpro_{core}.h").read_text())
        assert re.findall(r"[\w/]+\.h\b", text) == []


@pytest.mark.parametrize("core", SIZES)
def test_verilog_lints_clean(together, core):
    result = subprocess.run(["verilator", "--lint-only", f"monpro_{core}.v"], cwd=together, capture_output=True)
    assert (result.returncode, result.stderr.decode()) == (0, "")


def run_harness(core, folder):
    unoptimised = "VERILATOR_FLAGS=-MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0'"
    command = ["make", "--no-print-directory", "-f", f"monpro_{core}.mk", unoptimised]  # It may be a sub-make.
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("core", "bus"), [pytest.param(*each, marks=[pytest.mark.full] * (each != ("prime", "wishbone"))) for each in EACH]
)
def test_harness_is_right_at_its_first_call_and_takes_the_cycles_of_the_page(tmp_path, core, bus):
    export(core, bus, tmp_path)
    result = run_harness(core, tmp_path)
    assert (result.returncode, result.stderr, result.stdout.splitlines()[-1]) == (0, "", "PASS")
    if bus == "wishbone":
        page = (tmp_path / f"monpro_{core}.md").read_text()
        rows = re.findall(r"(?m)^(?!\w+ call)(.+): (\d+) cycles$", result.stdout)
        assert len(rows) == 4
        for what, cycles in rows:
            assert f"| {what.capitalize()} | {int(cycles):,} |" in page


@pytest.mark.full
def test_harness_fails_on_a_wrong_result(tmp_path):
    export("sha", "wishbone", tmp_path)
    harness = tmp_path / "monpro_sha_harness.cpp"
    harness.write_text(harness.read_text().replace("core->s_dat_w = value;", "core->s_dat_w = value ^ value >> 31;"))
    result = run_harness("sha", tmp_path)
    assert (result.returncode != 0, "FAIL: the result is wrong" in result.stdout) == (True, True)


@pytest.mark.parametrize("core", ["des", "aes"])
def test_cipher_refuses_data_that_its_master_cannot_reach(together, tmp_path, core):
    """Its registers are ordinary memory here, which a refused job leaves alone."""
    sources = [together / f"monpro_{core}{part}.c" for part in ("", "_example")]
    subprocess.run(["cc", "-shared", "-fPIC", *sources, "-o", tmp_path / "driver.so"], check=True)
    example = getattr(ctypes.CDLL(tmp_path / "driver.so"), f"monpro_{core}_example")
    example.restype = ctypes.c_bool
    registers, iv = ctypes.create_string_buffer(1 << 16), ctypes.create_string_buffer(16)
    for address in (1 << 32, (1 << 32) - 8):
        assert not example(registers, bytes(24), iv, ctypes.c_void_p(address), ctypes.c_size_t(2))
    assert not any(registers.raw)


def test_size_of_another_core_is_refused(tmp_path, capsys):
    assert main(["export-core", "sha", "--lanes", "8", "--out", str(tmp_path)]) == 2
    assert "takes no --lanes" in capsys.readouterr().err


@pytest.mark.full
@pytest.mark.parametrize(("core", "bus"), EACH)
def test_bench_passes_under_fusesoc_with_verilator(tmp_path, core, bus):
    export(core, bus, tmp_path, sizes=[])
    fusesoc = [Path(sys.executable).with_name("fusesoc"), "--cores-root", ".", "run", "--target", "sim"]
    assert "PASS" in subprocess.check_output([*fusesoc, f"monpro:cores:monpro_{core}"], cwd=tmp_path, text=True)
