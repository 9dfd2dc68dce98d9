"""The flashes and backups that releases have made. Every later one must open them."""

import gzip
from pathlib import Path

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_1_PASSPHRASE = b"of the backup"


def kept_flash(path, kept=FORMAT_1 / "flash.gz"):
    path.write_bytes(gzip.decompress(kept.read_bytes()))
    return path
