"""Runs the README's way to a signed commit, and each guide after the set-up, as a user's shell would."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from monpro.toolchain.cache import cache_folder

ROOT = Path(__file__).parents[1]
SECTIONS = dict(re.findall(r"(?ms)^## (.*?)\n.*?^```sh\n(.*?)^```", (ROOT / "docs" / "guides.md").read_text()))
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
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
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
