"""The `monpro` command. Each module of `commands` registers its own commands."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

from monpro.cli.commands import (
    agent,
    audit,
    backup,
    bench,
    boards,
    cipher,
    completion,
    derive,
    devices,
    devicetree,
    entropy,
    export_core,
    kem,
    keys,
    leakage,
    oaep,
    pkcs11,
    proof,
    quorum,
    serve,
    sign,
    sim,
    status,
    store,
    users,
    wrap,
)
from monpro.cli.file_clashes import refuse_clashes
from monpro.cli.parser import build_parser
from monpro.cli.terminal import note
from monpro.errors import Error, InputError

# In the order of `--help`.
_FAMILIES = (
    sign,
    oaep,
    derive,
    kem,
    cipher,
    keys,
    wrap,
    store,
    users,
    backup,
    audit,
    proof,
    quorum,
    serve,
    agent,
    pkcs11,
    status,
    entropy,
    devices,
    bench,
    leakage,
    sim,
    boards,
    devicetree,
    export_core,
    completion,
)

_SIGNALLED = 128
_SIGPIPE = 13


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and gives its exit status."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _unwind)
    try:
        _run(argv)
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except BrokenPipeError:
        _abandon_stdout()
        return _SIGNALLED + _SIGPIPE
    except Error as error:
        note(str(error))
        return error.exit_status
    except OSError as error:
        _abandon_stdout()
        note(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        return InputError.exit_status
    return 0


def _run(argv: Sequence[str] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        arguments = build_parser(family.register for family in _FAMILIES).parse_args(argv)
        if arguments.verbose:
            _show_requests()
        refuse_clashes(arguments)
        arguments.run(arguments)
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Lets a terminated command remove its unfinished output and release the device."""
    raise SystemExit(_SIGNALLED + number)


def _abandon_stdout() -> None:
    """Keeps Python from reporting, as it exits, that it cannot flush."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_requests() -> None:
    import logging

    logging.basicConfig(format="%(name)s: %(message)s")
    logging.getLogger("monpro").setLevel(logging.DEBUG)
