"""The flashes and backups that releases have made. Every later one must open them."""

import gzip
import json
from pathlib import Path

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_1_PASSPHRASE = b"of the backup"
FORMAT_2 = Path(__file__).parent / "format-2"
FORMAT_2_PASSPHRASE = b"of the tests' backup"


def format_2_keys():
    """Key files and secret keys, by their algorithms, which are also their names in the store."""
    texts = json.loads((FORMAT_2 / "keys.json").read_text())
    return {name: text.encode() if "BEGIN" in text else bytes.fromhex(text) for name, text in texts.items()}


def kept_flash(path, kept=FORMAT_1 / "flash.gz"):
    path.write_bytes(gzip.decompress(kept.read_bytes()))
    return path
