"""Tells the files that a slip of the hand must not replace."""

import os

from monpro.keyfile.limits import MAX_FILE_BYTES
from monpro.spec.store import BLOCK_MAGIC, FLASH_DATA_START

_BLOCK_BYTES = 1 << 16
_MOST_FLASH_BYTES = 32 << 20


def why_precious(path: str) -> str | None:
    """What to say of a regular file that may hold the only copy of a key, or of entries that the log has dropped."""
    from monpro.keyfile.detect import holds_private_key
    from monpro.proof_file import is_log_export
    from monpro.store.backup_file import is_backup
    from monpro.store.shares import is_share

    try:
        with open(path, "rb") as file:
            start = file.read(MAX_FILE_BYTES)
            if _is_flash(file.fileno()):
                return "holds a key store"
    except OSError as error:
        return f"may hold a key, and cannot be read ({error.strerror})"
    if is_log_export(start):
        return "holds an export of the log"
    if is_share(start):
        return "holds a share of a backup"
    return "holds a backup" if is_backup(start) else "holds a private key" if holds_private_key(start) else None


def _is_flash(descriptor: int) -> bool:
    size = os.fstat(descriptor).st_size
    blocks = range(FLASH_DATA_START, size if size <= _MOST_FLASH_BYTES else 0, _BLOCK_BYTES)
    return any(os.pread(descriptor, len(BLOCK_MAGIC), block) == BLOCK_MAGIC for block in blocks)
