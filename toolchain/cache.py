"""A cache of build results, named after what they were made from, and shared safely between programs."""

import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import platformdirs

from monpro.spec.errors import DeviceError

KEPT_ENTRIES = 24
"""Of one kind. Older ones go, unless they were used within `KEPT_SECONDS`."""
KEPT_SECONDS = 3600
KEPT_MORE = {"firmware-objects": 1024}
"""In place of `KEPT_ENTRIES`, by the kinds of which one build makes many."""
NOTICES = {"simulator": "monpro: building the simulator; this is needed once, and takes about a minute"}
"""For standard error, by the kinds whose build is long enough to look like a hang."""


def cache_folder() -> Path:
    return Path(os.environ.get("MONPRO_CACHE") or platformdirs.user_cache_dir("monpro")).absolute()


def package_folder(name: str) -> Path:
    """Where `monpro.NAME` is, in a checkout or an installed wheel."""
    return Path(import_module(f"monpro.{name}").__path__[0])


def source_files(package: str, *suffixes: str) -> list[Path]:
    return sorted(path for path in package_folder(package).rglob("*") if path.suffix in suffixes)


def cached(kind: str, inputs: Iterable[str | Path], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills from `inputs`, of which a path stands for the file's name and content.

    `build` runs only if no program has done that work, and in one program at a time. A folder appears complete or not
    at all, and never changes.
    """
    entry = cache_folder() / kind / digest_of(inputs)
    if not _renew(entry):
        if kind in NOTICES and sys.stderr:
            with suppress(OSError):
                print(NOTICES[kind], file=sys.stderr, flush=True)
        try:
            _fill(entry, build)
        except OSError as error:
            raise DeviceError(
                f"cannot build in {entry.parent}: {error}; MONPRO_CACHE can name another place"
            ) from error
    return entry


def digest_of(inputs: Iterable[str | Path]) -> str:
    digest = hashlib.sha256(version("monpro").encode())  # A release pins the versions of LiteX and the compiler.
    for item in inputs:
        content = item.name.encode() + b"\0" + item.read_bytes() if isinstance(item, Path) else item.encode()
        digest.update(len(content).to_bytes(8) + content)
    return digest.hexdigest()[:24]


def _renew(entry: Path) -> bool:
    """Whether the entry is there. If so, it is then safe from pruning."""
    try:
        is_old = entry.stat().st_mtime < time.time() - KEPT_SECONDS / 2
        if os.access(entry, os.W_OK):
            with _pruning_lock(entry.parent) if is_old else nullcontext():
                os.utime(entry)
    except OSError:
        pass  # It is missing, or another user's.
    return entry.is_dir()


def _pruning_lock(folder: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(folder / "pruning.lock")


def _fill(entry: Path, build: Callable[[Path], None]) -> None:
    from filelock import FileLock  # Slow to import, and a warm start does not need it.

    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        if entry.is_dir():
            return
        with tempfile.TemporaryDirectory(dir=entry.parent, prefix="unfinished-") as scratch:
            result = Path(scratch, "result")
            result.mkdir()
            build(result)
            result.rename(entry)
    with _pruning_lock(entry.parent):
        _prune(entry.parent)


def _prune(folder: Path) -> None:
    last_used = {}
    for entry in folder.iterdir():
        try:
            if entry.is_dir():
                last_used[entry] = entry.stat().st_mtime
        except FileNotFoundError:
            continue  # Another program removed it.
    for entry in sorted(last_used, key=last_used.__getitem__)[: -KEPT_MORE.get(folder.name, KEPT_ENTRIES)]:
        if last_used[entry] < time.time() - KEPT_SECONDS:
            # Moved away first, so that no half-removed entry keeps its name. Another build may be quicker.
            with (
                tempfile.TemporaryDirectory(dir=folder, prefix="unfinished-") as bin_folder,
                suppress(FileNotFoundError),
            ):
                entry.rename(Path(bin_folder, entry.name))
            entry.with_suffix(".lock").unlink(missing_ok=True)
