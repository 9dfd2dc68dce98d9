"""Runs the manual's `sh` and `python` blocks, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import monpro

ROOT = Path(__file__).parents[1]
RUNNABLE = re.compile(r"(monpro|openssl|echo) ")
NEEDS_MORE_THAN_A_DEVICE = re.compile(r"--device|monpro (build|flash|sim) ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/command.md", "docs/library.md"])
def test_examples_run(page, tmp_path, device_url):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").replace(".venv/bin/", "").splitlines()
    commands = [
        ["sh", "-c", line] for line in lines if RUNNABLE.match(line) and not NEEDS_MORE_THAN_A_DEVICE.search(line)
    ]
    commands += [[sys.executable, "-c", program] for program in blocks(page, "python")]
    assert commands
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"MONPRO_DEVICE": device_url, "PATH": path}
    try:
        for command in commands:
            subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    finally:
        with monpro.open(device_url) as device:
            device.wipe()


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("docs/store.md", "['release']"),
        pytest.param("docs/secret-keys.md", "['copy', 'hooks', 'transport', 'vault']", marks=pytest.mark.full),
    ],
)
def test_page_with_a_store_runs_as_one_script(tmp_path, page, printed):
    (script,), (program,) = blocks(page, "sh"), blocks(page, "python")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", "-ec", f'{script}"$0" -c "$1"', sys.executable, program]
    assert printed in subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
