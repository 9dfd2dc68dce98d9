"""What `serve` remembers of one board, in the user's state folder. docs/serve.md gives the format."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock

from monpro.errors import InputError

VERSION = 1

_LOCK_SECONDS = 5
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Meaning:
    """What a name stands for. Keys are given by their fingerprints."""

    key: str | None
    """None once that key is known to be deleted."""
    board: str
    """The URL of the board on which a new key takes the name over."""
    rivals: list[str]
    """The other keys that were seen under the name meanwhile."""
    since: float
    went_with_store: bool = False
    """The key left `board` when that lost its store, which is no sign that the key is retired."""


@dataclass
class Contents:
    keys: dict[str, str] = field(default_factory=dict)
    """The fingerprint of each key that the board was last seen to have."""
    meanings: dict[str, Meaning] = field(default_factory=dict)


class BoardFile:
    """Several daemons may share one: each writes only what it has changed."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.path = platformdirs.user_state_path("monpro") / "serve" / f"{_digest(url)[:16]}.json"
        self._saved = Contents()

    def load(self) -> Contents | None:
        """None if it is damaged. Raises `OSError`, also for a folder that cannot be written."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock():
            contents = self._read(Contents())
        if contents:
            self._saved = Contents(dict(contents.keys), dict(contents.meanings))
        return contents

    def save(self, contents: Contents, *, always: bool = False) -> None:
        """The file is whole at any moment. Raises `OSError`."""
        if contents == self._saved and not always:
            return
        with self._lock():
            found = self._read(self._saved) or self._saved
            keys = _merged(found.keys, self._saved.keys, contents.keys)
            meanings = _merged(found.meanings, self._saved.meanings, contents.meanings)
            document = {"version": VERSION, "device": self._url, **asdict(Contents(keys, meanings))}
            self._write(json.dumps(document | {"sha256": _digest(document)}, indent=1) + "\n")
        self._saved = Contents(dict(contents.keys), dict(contents.meanings))

    def _lock(self) -> FileLock:
        return FileLock(self.path.with_suffix(".lock"), _LOCK_SECONDS)

    def _read(self, if_missing: Contents) -> Contents | None:
        try:
            document = dict(json.loads(self.path.read_bytes()))
            if document.pop("sha256") != _digest(document):
                return None
            if document["version"] == VERSION:
                meanings = {name: Meaning(**each) for name, each in document["meanings"].items()}
                return Contents(document["keys"], meanings)
        except FileNotFoundError:
            return if_missing
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return None
        raise InputError(f"{self.path}: is from a newer release; upgrade monpro")

    def _write(self, text: str) -> None:
        draft = self.path.with_suffix(".part")
        with draft.open("w", encoding="ascii") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _merged(theirs: Mapping[str, _Value], old: Mapping[str, _Value], new: Mapping[str, _Value]) -> dict[str, _Value]:
    kept = {name: value for name, value in theirs.items() if name in new or name not in old}
    return kept | {name: value for name, value in new.items() if old.get(name) != value}
