"""Runs the README's way to a signed commit, and each guide after the set-up, as a user's shell would."""

import hashlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from monpro.toolchain.cache import cache_folder
from tests.store.kept import FORMAT_1, FORMAT_1_PASSPHRASE, kept_flash
from tests.store.people import PINS

ROOT = Path(__file__).parents[1]


def sections_of(page):
    return dict(re.findall(r"(?ms)^## (.*?)\n.*?^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text()))


SECTIONS, PRODUCTION = sections_of("guides.md"), sections_of("production.md")
SET_UP = SECTIONS.pop("Setting up")
# What each must print, and how often.
OUTCOMES = {
    "Registering with p11-kit": {"object=demo": 1, "signed through p11-kit": 1},
    "A certificate authority": {"server.crt: OK": 1, "Digital Signature": 1, "certificate revoked": 1},
    "nginx": {"Verification: OK": 2},
    "SSH login": {"logged in": 1},
    "A signed JAR": {"jar verified": 1},
    "A signed Windows program": {"Signature verification: ok": 1},
    "DNSSEC with Knot": {"the zone's signatures are right": 1, "example.org. DS ": 1, "P-256": 2},
    "A LUKS volume": {"unlocked": 1, "Wiped slot 0": 1},
    "GnuPG": {"for my eyes only": 1, "Good signature": 1},
    "Encrypted mail and files with CMS": {"for my eyes only": 1},
    "Envelope encryption": {"the year's accounts": 1, "other.key: the ciphertext is not valid": 1},
    "Rotating a key": {"is under seal-2": 2, "allow=none": 1},
    "Moving from SoftHSM": {"Verified OK": 1, "the same AES key": 1},
    "Recovering from a lost board": {"Verified OK": 1},
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def end_group(group):
    """Waits up to half a minute, since a server may write to its folder as it stops."""
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGTERM)
        for _ in range(300):
            time.sleep(0.1)
            os.killpg(group, 0)


def output_of(script, wrapper=(), **variables):
    """In a folder whose path is short enough for a socket. What it leaves running is ended."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    with TemporaryDirectory() as folder, Path(folder, "output").open("w+") as output:
        environment = os.environ | {"PATH": path, "HOME": folder, "MONPRO_CACHE": str(cache_folder())} | variables
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        shell = subprocess.Popen(
            [*wrapper, "bash", "-ec", script], cwd=folder, env=environment, start_new_session=True, **streams
        )
        try:
            status = shell.wait(timeout=900)
        finally:
            end_group(shell.pid)
        text = Path(output.name).read_text()
    assert status == 0, text
    return text


def test_readme_reaches_a_verified_commit_in_eight_commands(tmp_path):
    (script,) = re.findall(r"(?ms)^```bash\n(.*?)^```", (ROOT / "README.md").read_text())
    first, *rest = script.splitlines()
    assert (first, len(rest)) == ("make setup", 7)
    (tmp_path / "pin").write_text("in place of the prompt")
    output = output_of("\n".join(rest), MONPRO_PIN_FILE=str(tmp_path / "pin"))
    assert 'Good "git" signature for me@example.org with ED25519 key' in output


def test_no_guide_gives_a_service_the_admins_pin():
    for guide, script in SECTIONS.items():
        assert script.startswith("operator "), guide
        assert all(line.startswith("monpro --user admin") for line in script.splitlines() if "admin" in line), guide


@pytest.mark.full
@pytest.mark.parametrize("guide", SECTIONS)
def test_guide_runs(guide):
    if guide == "SSH login" and os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    script, wrapper = SET_UP + re.sub(r"\b(8443|2222|5353)\b", free_port(), SECTIONS[guide]), ()
    if "/etc/pkcs11" in script:  # It is root in a namespace of its own, and leaves the system's p11-kit alone.
        modules, wrapper = "/usr/share/p11-kit/modules", ("unshare", "--map-root-user", "--mount")
        script = f"mount -t tmpfs none {modules}\n" + script.replace("/etc/pkcs11/modules", modules)
    output = output_of(script, wrapper)
    assert all(output.count(text) >= count for text, count in OUTCOMES[guide].items()), output


@pytest.mark.full
def test_ceremony_runs():
    output = output_of(SET_UP + PRODUCTION["A root key's ceremony"])
    digest = hashlib.sha256(b"the first release\n").hexdigest()
    assert all(text in output for text in ("Verified OK", "generated       yes", f"digest {digest}, request")), output


@pytest.mark.full
def test_log_reaches_syslog():
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as syslog:
        syslog.bind(path := f"{folder}/log")
        syslog.settimeout(600)
        with ThreadPoolExecutor() as pool:
            script = SET_UP + PRODUCTION["Sending the log to syslog"] + "sleep 1"
            shell, lines = pool.submit(output_of, script, SYSLOG=path), [b""]
            while b'"action": "sign"' not in lines[-1]:
                lines.append(syslog.recv(4096))
            shell.result()
    entries = [json.loads(line.partition(b" monpro: ")[2]) for line in lines[1:]]
    assert [entry["sequence"] for entry in entries] == list(range(1, len(entries) + 1))


@pytest.mark.full
def test_serve_is_reached_through_ssh():
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    script = PRODUCTION["Using `serve` from another computer"].replace("2222", free_port())
    assert "Verified OK" in output_of(SET_UP + script)


@pytest.mark.full
def test_proofs_page_runs():
    script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "proof.md").read_text()))
    assert output_of(script).count("Verified OK") == 3


@pytest.mark.full
def test_store_of_the_first_release_is_upgraded(tmp_path):
    kept_flash(tmp_path / "flash")
    shutil.copy(FORMAT_1 / "backup", tmp_path / "before.backup")
    for name, secret in {"backup.pass": FORMAT_1_PASSPHRASE, **{f"{it}.pin": PINS[it] for it in PINS}}.items():
        (tmp_path / name).write_bytes(secret)
    script = f"cd {tmp_path}\n" + PRODUCTION["Upgrading from release 0.1.0"]
    output = output_of(script, MONPRO_DEVICE="sim", MONPRO_FLASH="flash")
    assert all(it in output for it in ("format 2", "Verified OK", "everyone has logged in", "nothing is missing")), (
        output
    )
    assert not (tmp_path / "before.backup").exists()
