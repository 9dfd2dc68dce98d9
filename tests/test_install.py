"""What `pip install` gives, in new environments outside the checkout. These need a package index."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests import openssl

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")
CLASSIFIERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["classifiers"]
OLDEST, *_, NEWEST = (
    line.split()[-1] for line in CLASSIFIERS if line.startswith("Programming Language :: Python :: 3.")
)


def find_python(version, folder):
    """Takes one that is installed, else conda-forge's, else the one that uv downloads."""
    found = subprocess.run([UV, "python", "find", "--system", version], capture_output=True, text=True)
    if found.returncode == 0:
        return found.stdout.strip()
    if shutil.which("micromamba"):
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={version}"], check=True
        )
    else:
        subprocess.run([UV, "venv", "--python", version, folder], check=True)
    return folder / "bin" / "python"


def git_url(_folder):
    """With a host, without which Python 3.11's pip takes no extras."""
    return ROOT.as_uri().replace("file://", "git+file://localhost")


def wheel(folder):
    """Built from a copy of the tracked files, so that nothing stale in build/ gets in."""
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "."], cwd=folder, check=True)
    return next(folder.glob("monpro-*.whl"))


@pytest.fixture(scope="module", params=[(wheel, NEWEST), (git_url, OLDEST)], ids=["wheel, newest", "git, oldest"])
def installed(request, tmp_path_factory):
    """Gives a function that runs a program of the new environment, in an empty folder and with an empty cache."""
    make_source, version = request.param
    home = tmp_path_factory.mktemp("install")
    (home / "empty").mkdir()
    environment = os.environ | {"MONPRO_CACHE": str(home / "cache"), "MONPRO_DEVICE": "sim"}

    def run(program, *arguments, data=b"", status=0):
        command = [home / "venv" / "bin" / program, *arguments]
        result = subprocess.run(command, cwd=home / "empty", env=environment, input=data, capture_output=True)
        assert result.returncode == status, result.stderr.decode()
        return result

    subprocess.run([find_python(version, home / "python"), "-m", "venv", home / "venv"], check=True)
    run.source = make_source(home / "source")
    run.monpro, run.environment = home / "venv" / "bin" / "monpro", environment
    run("pip", "install", run.source)
    return run


def test_it_signs_on_the_simulator(installed, tmp_path):
    key = openssl.private_key("rsa-2048")
    (tmp_path / "key.pem").write_bytes(key)
    result = installed("monpro", "sign", "--key", tmp_path / "key.pem", data=b"data")
    assert result.stdout == openssl.sign(key, b"data")
    assert b"Warning" not in result.stderr
    installed("monpro", "selftest")


def test_it_makes_a_store_and_signs_through_pkcs11(installed, tmp_path):
    key, pin = openssl.private_key("P-256"), "a PIN for the installed copy"
    (key_file := tmp_path / "key.pem").write_bytes(key)
    (pin_file := tmp_path / "pin").write_text(pin)
    module = installed("monpro", "pkcs11-module").stdout.decode().strip()
    places = {"MONPRO_FLASH": str(tmp_path / "flash"), "MONPRO_SOCKET": str(tmp_path / "serve")}
    options = {"cwd": tmp_path, "env": installed.environment | places}
    for words in (["init"], ["import", "--key", key_file, "--name", "web"]):
        subprocess.run([installed.monpro, "--pin-file", pin_file, *words], check=True, **options)
    serving = [installed.monpro, "serve", "--socket", places["MONPRO_SOCKET"]]
    signing = ["pkcs11-tool", "--module", module, "--pin", pin, "--sign", "-m", "ECDSA-SHA256", "-f", "openssl"]
    with subprocess.Popen(serving, stdout=subprocess.PIPE, **options) as serve:
        try:
            assert serve.stdout.readline()
            signature = subprocess.check_output(signing, input=b"data", **options)
        finally:
            serve.terminate()
    openssl.assert_verifies(key, signature, b"data")


def test_it_is_typed_and_claims_one_name(installed):
    program = "import importlib.metadata as m; print(*m.files('monpro'))"
    files = installed("python", "-c", program).stdout.decode().split()
    assert "monpro/py.typed" in files
    assert all(name.startswith(("monpro/", "monpro-", "../")) for name in files)


def test_it_builds_a_bitstream_once_it_has_the_extra(installed, tmp_path):
    build = "monpro", "build", "ulx3s", "--engines", "none", "--out", tmp_path  # The quickest bitstream.
    refusal = installed(*build, status=2).stderr
    assert b"pip install" in refusal
    source = installed.source
    installed("pip", "install", f"monpro[boards] @ {source.as_uri() if isinstance(source, Path) else source}")
    installed(*build)
    assert any(path.stat().st_size > 100_000 for path in tmp_path.rglob("*.bit"))
