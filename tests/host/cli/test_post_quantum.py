"""The commands of ML-DSA and ML-KEM, and their page's guide."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from monpro.sim.simulator import Simulator
from monpro.soc.config import REFERENCE
from tests.host.cli.shell import Shell
from tests.store.native_device import blank_flash
from tests.system import post_quantum as openssl
from tests.test_manual import blocks


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with Simulator(REFERENCE, uart_port=0, flash=blank_flash(tmp_path_factory.mktemp("pq") / "flash")) as simulator:
        yield simulator.urls[0]


@pytest.fixture
def shell(tmp_path, url):
    return Shell(tmp_path, url)


def test_sign_and_verify_take_a_context(shell):
    shell["key.pem"], shell["message"] = openssl.private_key("ml-dsa-44"), b"a message"
    shell.run("sign --key key.pem --in message --context café --out signature")
    openssl.assert_verifies(openssl.public_key(shell["key.pem"]), shell["signature"], b"a message", "café".encode())
    shell.run("verify --key key.pem --in message --sig signature --context café")
    shell.fail(1, "verify --key key.pem --in message --sig signature")
    assert "at most 255 bytes" in shell.fail(2, f"sign --key key.pem --in message --context {'c' * 256} --out other")


def test_encapsulate_and_decapsulate(shell):
    shell["key.pem"] = openssl.private_key("ml-kem-512")
    shell["public.pem"] = openssl.public_key(shell["key.pem"])
    shell.run("encapsulate --key public.pem --out ciphertext --secret-out ours")
    shell.run("decapsulate --key key.pem --in ciphertext --out theirs")
    assert shell["ours"] == shell["theirs"] == openssl.decapsulate(shell["key.pem"], shell["ciphertext"])
    assert {(shell.folder / name).stat().st_mode & 0o777 for name in ("ours", "theirs")} == {0o600}
    shell["short"] = shell["ciphertext"][1:]
    assert "has 768 bytes, not 767" in shell.fail(2, "decapsulate --key key.pem --in short --out other")
    assert "the same place" in shell.fail(2, "encapsulate --key public.pem --out both --secret-out ./both")
    assert "key.pem" in shell.fail(2, "encapsulate --key public.pem --out other --secret-out key.pem")


@pytest.mark.full
def test_guide_makes_a_chain_that_openssl_verifies(shell):
    scripts, (program,) = (blocks("docs/post-quantum.md", language) for language in ("sh", "python"))
    shell["issue.py"] = program.encode()
    script = 'openssl() { openssl-pq "$@"; }\n' + "".join(scripts)
    environment = shell.environment | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.check_output(["bash", "-ec", script], cwd=shell.folder, env=environment, text=True)
    assert "Signature Verified Successfully" in output
    assert "server.crt: OK" in output
    assert b"ML-DSA-65" in openssl.run("x509", "-in", shell["server.crt"], "-noout", "-text")
