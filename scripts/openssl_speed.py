"""What `openssl speed` does in a second of one core of this computer, for the rows of `bench` that it has too."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from monpro.studies.bench.rows import ROWS

_BYTES = 16384
# Its arguments, and for each rate that they give in turn: the row, and how many of the row's operations it stands for.
_RUNS: dict[str, list[tuple[str, int]]] = {
    "rsa2048": [("rsa-2048-sign", 1), ("rsa-2048-verify", 1)],
    "rsa4096": [("rsa-4096-sign", 1)],
    "ecdsap256": [("p256-sign", 1), ("p256-verify", 1)],
    "ecdhp256": [("p256-derive", 1)],
    "ecdsap384": [("p384-sign", 1)],
    "ecdsap521": [("p521-sign", 1)],
    "ecdhx25519": [("x25519-derive", 1)],
    "ed25519": [("ed25519-sign", 1), ("ed25519-verify", 1)],
    "ecdhb163": [("b163-derive", 1)],
    "ecdhb571": [("b571-derive", 1)],
    f"-bytes {_BYTES} -evp des-ede3-cbc": [("3des-cbc-encrypt", _BYTES // 8)],
    f"-bytes {_BYTES} -evp aes-128-cbc": [("aes-128-cbc-encrypt", _BYTES // 16)],
}


def _openssl(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["openssl", *arguments], capture_output=True, text=True, check=True)


def rates() -> Iterator[tuple[str, float]]:
    for arguments, rows in _RUNS.items():
        report = _openssl("speed", "-mr", "-seconds", "1", *arguments.split()).stderr
        timings = re.findall(r"(?m)^\+R\d*:(\d+):.*:([\d.]+)$", report)
        for (row, share), (count, seconds) in zip(rows, timings[: len(rows)], strict=True):
            yield row, round(share * int(count) / float(seconds))
    yield from ((each.name, round(each.openssl())) for each in ROWS if each.openssl)


def conditions() -> str:
    processor = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return (
        f"{' '.join(_openssl('version').stdout.split()[:2])} on {processor[1] if processor else 'an unnamed processor'}"
    )
