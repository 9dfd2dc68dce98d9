"""The newest entry that this host has read of each store's log. It holds no secret."""

import json
import logging
import os
from contextlib import suppress
from typing import NamedTuple

_VERSION = 1
_log = logging.getLogger("monpro")


class Mark(NamedTuple):
    sequence: int
    chain: int


class MarkFile:
    """Trouble with it is told once, and does not keep anyone from reading the log."""

    def __init__(self, serial: int) -> None:
        from platformdirs import user_state_path

        self.path = user_state_path("monpro") / "logs" / f"{serial:08x}.json"
        self._has_warned = False

    def load(self) -> Mark | None:
        try:
            saved = json.loads(self.path.read_bytes())
            mark = Mark(saved["sequence"], saved["chain"])
            if (
                saved["version"] == _VERSION
                and all(type(it) is int and 0 <= it < 1 << 32 for it in mark)
                and mark.sequence
            ):
                return mark
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            self._warn(str(error.strerror))
            return None
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        self._warn("is damaged")
        return None

    def save(self, mark: Mark) -> None:
        draft = self.path.with_suffix(f".{os.getpid()}")
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_text(json.dumps({"version": _VERSION} | mark._asdict()))
            draft.replace(self.path)
        except OSError as error:
            self._warn(str(error.strerror))

    def forget(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def _warn(self, trouble: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning("%s: %s, so a log that was cut back may go unnoticed", self.path, trouble)
