"""What a command tells its user on standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from monpro.errors import Error

_QUIET_SECONDS = 0.5


def note(message: str) -> None:
    """Prints one line, whatever characters a file's name brought into it."""
    line = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
    with contextlib.suppress(OSError):
        if sys.stderr:
            print(f"monpro: {line}", file=sys.stderr)


def is_agreed(question: str) -> bool:
    """Asks on a terminal. A script is not asked."""
    if not (sys.stdin and sys.stdin.isatty()):
        return True
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


@contextlib.contextmanager
def naming(name: str, *kinds: type[Error]) -> Iterator[None]:
    """Puts `name` before the message of errors of these kinds, unless an inner block named them."""
    try:
        yield
    except kinds as error:
        if not isinstance(error.args[0], _Named):
            error.args = (named(name, str(error)),)
        raise


def named(name: str, cause: str) -> str:
    """A message that `naming` leaves alone."""
    return _Named(cause if cause.startswith(f"{name}:") else f"{name}: {cause}")


class _Named(str):
    pass


@contextlib.contextmanager
def progress(label: str, total: int | None = None, unit: str = "B") -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount done. A bar appears on a terminal only, once the work proves long."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _amount: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=unit == "B", delay=_QUIET_SECONDS, leave=False) as bar:
        yield bar.update
