"""Which key each name means where boards differ. It outlasts `serve`, and docs/serve.md gives the rules."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from monpro.errors import DeviceError, InputError
from monpro.serve.board import Board
from monpro.serve.board_file import BoardFile, Contents, Meaning

VOLATILE_MARK = "volatile:"
"""It starts the fingerprint of a key that ends with the power."""

_log = logging.getLogger("monpro")


class Meanings:
    """Keys are given by their fingerprints. It never asks a board, so it may be called within a turn."""

    def __init__(self, boards: Sequence[Board]) -> None:
        """With one board there is nothing to decide, and no file."""
        self._files = {board: BoardFile(board.url) for board in boards if len(boards) > 1}
        self._keys: dict[Board, dict[str, str]] = {board: {} for board in boards}
        self._meanings: dict[str, Meaning] = {}
        self._damaged: set[Board] = set()
        self._replaceable: set[Board] = set()
        self._conflicts: set[str] = set()
        self._lock = threading.RLock()
        self._load()

    def key_on(self, board: Board, name: bytes) -> str | None:
        """As it was last seen."""
        return self._keys[board].get(_text(name))

    def names_on(self, board: Board) -> set[bytes]:
        with self._lock:
            return {name.encode("latin-1") for name in self._keys[board]}

    def names(self) -> set[bytes]:
        with self._lock:
            return {name.encode("latin-1") for name in self._meanings}

    def note(self, board: Board, name: bytes, key: str | None) -> None:
        """The board has said that it has this key under the name, or none."""
        with self._lock:
            if key:
                self._keys[board][_text(name)] = key
            else:
                self._keys[board].pop(_text(name), None)
            self._note_rivals(_text(name))

    def note_survey(self, board: Board, has_whole_store: bool) -> None:
        """All of the board's keys are noted, so a damaged file can be replaced."""
        with self._lock:
            for name, meaning in self._meanings.items():
                if not has_whole_store and meaning.board == board.url and name not in self._keys[board]:
                    self._meanings[name] = replace(meaning, went_with_store=True)
            if board in self._damaged:
                self._damaged.remove(board)
                self._replaceable.add(board)

    def deciding_board(self, name: bytes) -> Board | None:
        meaning = self._meanings.get(_text(name))
        return next((board for board in self._keys if meaning and board.url == meaning.board), None)

    def seems_deleted(self, name: bytes) -> bool:
        """A key that may have gone with its store or with the power does not."""
        with self._lock:
            if not self._is_lost(_text(name)):
                return False
            meaning = self._meanings[_text(name)]
            return not (meaning.went_with_store or (meaning.key or "").startswith(VOLATILE_MARK))

    def release(self, name: bytes) -> None:
        """If no board has the name's key, then that is on purpose, and the name may pass to another."""
        with self._lock:
            if self._is_lost(_text(name)):
                meaning = self._meanings.pop(_text(name))
                if self._holdings(_text(name)):
                    self._meanings[_text(name)] = replace(meaning, key=None, rivals=[])

    def choice(self, name: bytes) -> str | None:
        """The key that the name means now. None if no board has the name, or only with a key that may be wrong."""
        with self._lock:
            holdings, meaning = self._holdings(_text(name)), self._meanings.get(_text(name))
            own = next((key for board, key in holdings.items() if meaning and board.url == meaning.board), None)
            if meaning and own and own not in meaning.rivals:
                return own
            if meaning and meaning.key:
                return meaning.key if meaning.key in holdings.values() else None
            return next(iter(holdings.values()), None)

    def settle(self, name: bytes) -> str | None:
        """As `choice`, and the name keeps that meaning. Call `save` before a client hears of it."""
        with self._lock:
            for board in self._damaged:
                path = self._files[board].path
                raise DeviceError(f"{path}: is damaged, so no name can be trusted until {board.url} has answered")
            if (key := self.choice(name)) is None:
                return None
            old, deciding = self._meanings.get(text := _text(name)), self.deciding_board(name)
            url = next(board.url for board, keys in self._keys.items() if board is deciding or keys.get(text) == key)
            if old and old.key != key:
                _log.warning("%s now means another key", text)
            same = old if old and old.key == key else Meaning(key, url, [], time.time())
            self._meanings[text] = replace(same, board=url)
            self._note_rivals(text)
            return key

    def save(self) -> None:
        with self._lock:
            for board, file in self._files.items():
                try:
                    if board not in self._damaged:
                        file.save(Contents(self._keys[board], self._meanings), always=board in self._replaceable)
                        self._replaceable.discard(board)
                except OSError as error:
                    raise DeviceError(_explain(file, error)) from None

    def _load(self) -> None:
        found: list[tuple[str, Meaning]] = []
        for board, file in self._files.items():
            try:
                contents = file.load()
            except OSError as error:
                raise InputError(f"{_explain(file, error)}; XDG_STATE_HOME chooses another folder") from None
            if contents is None:
                _log.warning("%s: is damaged, and is made anew once %s answers", file.path, board.url)
                self._damaged.add(board)
            else:
                self._keys[board] = contents.keys
                found += contents.meanings.items()
        # The files differ if a board was left out for a time, or if another daemon has some of the boards.
        urls = {board.url for board in self._keys}
        self._meanings = dict(sorted(found, key=lambda each: (each[1].board in urls, each[1].since)))

    def _holdings(self, name: str) -> dict[Board, str]:
        return {board: keys[name] for board, keys in self._keys.items() if name in keys}

    def _is_lost(self, name: str) -> bool:
        return name in self._meanings and self._meanings[name].key not in self._holdings(name).values()

    def _note_rivals(self, name: str) -> None:
        """Boards can change places, as serial ports do. So a key that another board had is no new key."""
        holdings = self._holdings(name)
        if (meaning := self._meanings.get(name)) and meaning.key:
            own = {key for board, key in holdings.items() if board.url == meaning.board}
            rivals = set(holdings.values()) - own - {meaning.key}
            is_away = meaning.went_with_store and not own
            self._meanings[name] = replace(meaning, rivals=sorted({*rivals, *meaning.rivals}), went_with_store=is_away)
        if len(set(holdings.values())) < 2:
            self._conflicts.discard(name)
        elif name not in self._conflicts:
            self._conflicts.add(name)
            _log.warning("%s have different keys named %s", " and ".join(board.url for board in holdings), name)


def _text(name: bytes) -> str:
    return name.decode("latin-1")


def _explain(file: BoardFile, error: OSError) -> str:
    return f"{file.path}: cannot remember which key each name means: {error.strerror or error}"
