"""The library under the kernel: the ztest suites of `library/`, the samples, and `monpro sim run`."""

import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

import monpro
from monpro.cli import main
from monpro.link.link_key import read_link_key
from monpro.sim.application import run_to_end
from monpro.sim.simulator import Simulator
from monpro.soc.config import Config
from monpro.soc.cores import ENGINES
from monpro.spec.algorithms import ALGORITHMS
from monpro.toolchain.cache import cache_folder
from monpro.toolchain.zephyr.workspace import module_root
from tests import openssl
from tests.sim.probe import Probe
from tests.zephyr import vectors
from tests.zephyr.console import read_until

SUITES = Path(__file__).with_name("library")
EXAMPLES = module_root() / "examples"


def test_suites_pass():
    application = shutil.copytree(SUITES, cache_folder() / "library-suites", dirs_exist_ok=True)
    (application / "vectors.h").write_text(vectors.header())
    printed = bytearray()
    with Simulator(Config(engines=ENGINES, firmware=str(application)), seed=1) as simulator:
        status = run_to_end(simulator, printed.extend)
    print(output := printed.decode())
    defined = {name for file in SUITES.glob("*.c") for name in re.findall(r"ZTEST\(\w+, test_(\w+)", file.read_text())}
    assert (status, set(re.findall(r"(?m)^ PASS - test_(\w+)", output))) == (0, defined)


def test_every_algorithm_has_a_published_answer():
    header = vectors.header()
    assert [row.name for row in ALGORITHMS.values() if f" {vectors.symbol(row.name)}, " not in header] == []


def test_sample_keeps_its_period_while_two_threads_sign_and_a_host_is_served(link_key_file):
    """It runs for longer than the watchdog waits."""
    config, private = Config(firmware=str(EXAMPLES / "zephyr_signers")), openssl.private_key("rsa-2048")
    with Simulator(config, udp_port=0, link_key=read_link_key(link_key_file)) as simulator:
        with monpro.open(simulator.urls[0], link_key_file) as device, device.load_key(private) as key:
            for message in (b"one", b"another"):
                openssl.assert_verifies(private, key.sign(message), message)
            assert device.info()["uptime_cycles"] < 20 * config.clock_hz // 100, "it was served within the periods"
        print(output := read_until(simulator, "worst delay"))
        assert run_to_end(simulator, print) == 0
    assert output.count("Booting") == 1
    assert len(re.findall(r"[1-9]\d* signatures, status 0", output)) == 2
    assert 0 < int(re.search(r"(\d+) us", output)[1]) <= 2000


def test_sample_signs_on_a_stock_litex_soc(tmp_path):
    output = subprocess.check_output([sys.executable, EXAMPLES / "zephyr_litex" / "run.py", tmp_path], text=True)
    point, digest, signature = map(bytes.fromhex, re.findall(r"(?m)^(?:point|digest|signature): (\w+)$", output))
    message = b"MonPro's cores in a stock LiteX SoC"
    assert digest == hashlib.sha256(message).digest()
    encoded = encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    public.verify(encoded, message, ec.ECDSA(hashes.SHA256()))


def test_application_is_run_once_and_an_edit_rebuilds_only_itself(tmp_path, capsys):
    shutil.copy(EXAMPLES / "zephyr" / "CMakeLists.txt", tmp_path)
    (tmp_path / "prj.conf").write_text("CONFIG_MINIMAL_LIBC=y\nCONFIG_TIMESLICING=n\n")

    def run(ending):
        includes = "#include <stdlib.h>\n#include <zephyr/kernel.h>\n"
        (tmp_path / "main.c").write_text(f'{includes}int main(void) {{ k_msleep(1); printk("hello\\n"); {ending}; }}\n')
        try:
            status = main(["sim", "run", str(tmp_path)])
        except SystemExit as ended:
            status = ended.code
        output = capsys.readouterr()
        assert re.match(r"\*\*\* Booting .*\nhello\n", output.out)
        return status, output.err

    def kernel_built_at():
        (cache,) = (
            file
            for file in cache_folder().glob("zephyr-work/*/build/CMakeCache.txt")
            if str(tmp_path) in file.read_text()
        )
        return (cache.parent / "zephyr" / "kernel" / "libkernel.a").stat().st_mtime_ns

    assert run("return 0")[0] == 0
    first_built = kernel_built_at()
    assert run("exit(9)") == (9, "")
    assert run("k_panic(); return 0") == (3, "monpro: the application ended with Zephyr's fatal error 4\n")
    assert run("return 7") == (7, "")
    assert kernel_built_at() == first_built
    with Simulator(Config(firmware=str(tmp_path))) as simulator:
        assert run_to_end(simulator, print) == 7
        Probe(simulator).settle()
