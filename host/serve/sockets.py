"""Unix sockets: where `serve`'s is, and how a server listens on one."""

import logging
import os
import select
import socket
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from monpro.errors import InputError

SYSTEM_PATH = "/run/monpro/monpro.sock"

_PAUSE_SECONDS = 0.1
_log = logging.getLogger("monpro")


def users_path(name: str = "monpro.sock") -> str | None:
    folder = os.environ.get("XDG_RUNTIME_DIR")
    return os.path.join(folder, name) if folder else None


def usual_paths() -> list[str]:
    """In the order in which clients try them. One that is named is the only one: a PIN must not go to another."""
    if named := os.environ.get("MONPRO_SOCKET"):
        return [named]
    return [path for path in (users_path(), SYSTEM_PATH) if path]


def new_socket() -> socket.socket:
    if not hasattr(socket, "AF_UNIX"):
        raise InputError("this needs Unix sockets, which this system lacks")
    return socket.socket(socket.AF_UNIX)


@contextmanager
def listening(path: str, group: str | None = None) -> Iterator[socket.socket]:
    """The socket has mode 0600, or 0660 with a group. It replaces a stale one, and is removed at the end.

    Enter it before other threads make files: it changes the umask for a moment.
    """
    with new_socket() as listener:
        group_id = None if group is None else _group_id(group)
        old_mask = os.umask(0o177)
        try:
            _remove_stale(path)
            listener.bind(path)
            made = os.stat(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from None
        finally:
            os.umask(old_mask)
        try:
            if group_id is not None:
                _open_to(path, group_id)
            listener.listen(socket.SOMAXCONN)
            yield listener
        finally:
            with suppress(OSError):
                if os.path.samestat(made, os.stat(path)):
                    os.unlink(path)


def accept_forever(listener: socket.socket, serve: Callable[[socket.socket], None]) -> NoReturn:
    """Gives each client a thread. Whatever goes wrong there ends that client alone."""
    while True:
        try:
            client, _ = listener.accept()
            threading.Thread(target=_serve_one, args=(serve, client), name="monpro client", daemon=True).start()
        except (OSError, RuntimeError) as error:
            if listener.fileno() >= 0:
                _log.warning("cannot take a further client: %s", error)
            time.sleep(_PAUSE_SECONDS)


def receive_exactly(stream: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (piece := stream.recv(size - len(data))):
            raise ConnectionResetError("the other end closed the socket")
        data += piece
    return data


def has_hung_up(client: socket.socket) -> bool:
    """It reads nothing, and does not wait."""
    hang_ups = select.poll()
    hang_ups.register(client, select.POLLHUP)
    return bool(hang_ups.poll(0))


def _serve_one(serve: Callable[[socket.socket], None], client: socket.socket) -> None:
    with client:
        try:
            serve(client)
        except (ConnectionResetError, BrokenPipeError):
            pass
        except OSError as error:
            _log.warning("ended a client: %s", error)


def _remove_stale(path: str) -> None:
    with suppress(FileNotFoundError), new_socket() as probe:
        if not stat.S_ISSOCK(os.lstat(path).st_mode):
            raise InputError(f"{path}: exists, and is not a socket")
        probe.settimeout(1)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
        else:
            raise InputError(f"{path}: another program is listening there")


def _group_id(group: str) -> int:
    import grp

    try:
        return int(group) if group.isdecimal() and len(group) < 10 else grp.getgrnam(group).gr_gid
    except (KeyError, ValueError):
        raise InputError(f"there is no group {group}") from None


def _open_to(path: str, group_id: int) -> None:
    try:
        os.chown(path, -1, group_id)
    except PermissionError:
        raise InputError(f"{path}: only a member of the group can give the socket to it") from None
    os.chmod(path, 0o660)
