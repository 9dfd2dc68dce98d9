"""`backup` and `restore`."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from monpro.cli.connection import note_lone_board, open_chosen_device, require_device
from monpro.cli.files import input_name, open_output, read_input
from monpro.cli.key_input import ask_passphrase, ask_twice, read_new_passphrase, read_passphrases
from monpro.cli.parser import Arguments, Commands, bare_name
from monpro.cli.tables import print_columns
from monpro.cli.terminal import named, naming, note
from monpro.errors import InputError

_REASON = "a backup is encrypted"
_SHARE_NAMES = "share-*.txt"
_PASSPHRASE_HELP = "its first line is the backup's passphrase (default: ask)"


def register(commands: Commands) -> None:
    example = "monpro backup --out keys.backup --passphrase-file backup.pass"
    parser = commands.add("backup", backup, "write the stored keys and the users to an encrypted file", example)
    parser.add_argument("--out", dest="output", required=True, metavar="FILE", help="the backup")
    parser.add_argument("--passphrase-file", metavar="FILE", help=_PASSPHRASE_HELP)
    parser.add_argument(
        "--shares", type=_fraction, metavar="M/N", help="no passphrase, but N shares of which M open it"
    )
    parser.add_argument("--shares-out", metavar="DIR", help="the folder for those shares")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.add_argument("--partial", action="store_true", help="write it even if a key or user is damaged or lost")

    example = "monpro restore --in keys.backup --passphrase-file backup.pass"
    parser = commands.add("restore", restore, "add a backup's keys and users to the store", example)
    parser.add_argument("--in", dest="input", required=True, metavar="FILE", help="the backup")
    parser.add_argument("--passphrase-file", metavar="FILE", help=_PASSPHRASE_HELP)
    parser.add_argument("--share", action="append", default=[], metavar="FILE", help="one of its shares; give each")
    parser.add_argument("--check", action="store_true", help="only list what it holds")
    parser.add_argument("--all", action="store_true", help="add all that the store lacks, also what was deleted since")
    for option, meaning in (
        ("--only-key", "add only these keys"),
        ("--only-user", "add only these users, as they were"),
    ):
        parser.add_argument(
            option, action="extend", nargs="+", default=[], type=bare_name, metavar="NAME", help=meaning
        )


def backup(arguments: Arguments) -> None:
    if (arguments.shares is None) != (arguments.shares_out is None) or (arguments.shares and arguments.passphrase_file):
        raise InputError("--shares and --shares-out go together, and in place of a passphrase")
    require_device(arguments)
    with ExitStack() as stack:
        if arguments.shares:
            write_shares = stack.enter_context(_share_files(arguments.shares_out, arguments.output))
        write = stack.enter_context(open_output(arguments.output, private=True, replace=arguments.force))
        passphrase = b"" if arguments.shares else _new_passphrase(arguments.passphrase_file)
        with open_chosen_device(arguments) as device:
            if arguments.shares:
                content, outcomes, shares = device.store.backup_in_shares(*arguments.shares, partial=arguments.partial)
                write_shares(shares)  # Before the backup, which may replace another.
            else:
                content, outcomes = device.store.backup(passphrase, partial=arguments.partial)
            note_lone_board(device)
        write(content)
    for outcome in outcomes:
        if outcome.problem:
            note(f"left out of the backup: {outcome.kind} {outcome.name}: {outcome.problem}")


def _new_passphrase(path: str | None) -> bytes:
    return ask_twice("Passphrase for the backup: ", _REASON) if path is None else read_new_passphrase(path)


def _fraction(text: str) -> tuple[int, int]:
    from monpro.store.shares import check_numbers

    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text, re.ASCII)):
        raise argparse.ArgumentTypeError(f"{text!r} is not M/N, such as 2/3")
    check_numbers(int(match[1]), int(match[2]))
    return int(match[1]), int(match[2])


@contextmanager
def _share_files(folder: str, output: str) -> Iterator[Callable[[list[bytes]], None]]:
    """Gives a function that writes the shares. An error removes those, and no others: their backups may exist."""
    is_new, target = not os.path.lexists(folder), Path(os.path.realpath(output))
    if any(Path(folder).glob(_SHARE_NAMES)):
        raise InputError(named(folder, "holds the shares of another backup: choose another folder"))
    if target.parent == Path(os.path.realpath(folder)) and target.match(_SHARE_NAMES):
        raise InputError(named(output, "is the name of a share: choose another for the backup"))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    written: list[Path] = []

    def write_shares(shares: list[bytes]) -> None:
        for number, share in enumerate(shares, 1):
            path = Path(folder, _SHARE_NAMES.replace("*", str(number)))
            with open_output(str(path), private=True, replace=False) as write:
                write(share)
            written.append(path)

    try:
        yield write_shares
    except Exception:
        for path in written:
            path.unlink(missing_ok=True)
        if is_new:
            with suppress(OSError):
                os.rmdir(folder)
        raise


def _read_shares(paths: list[str]) -> dict[str, bytes]:
    from monpro.store.shares import MOST_BYTES

    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise InputError(named(twice, "repeats a share: each is given once"))
    return {input_name(path): read_input(path, MOST_BYTES, "a share") for path in paths}


def restore(arguments: Arguments) -> None:
    from monpro.store.backup_file import MOST_BYTES, check_whole, is_in_shares, secrets_for
    from monpro.store.restore import summary_of_problems

    require_device(arguments)
    content = read_input(arguments.input, MOST_BYTES, "a backup")
    with naming(input_name(arguments.input), InputError):
        check_whole(content)
    shares, passphrase = _read_shares(arguments.share), None
    if arguments.passphrase_file is not None:
        passphrase = read_passphrases(arguments.passphrase_file)[0]
    elif not (shares or is_in_shares(content)):
        passphrase = ask_passphrase("Passphrase of the backup: ", _REASON)
    secrets_for(content, passphrase, shares)  # A wrong share is named before anyone is asked for a PIN.
    with open_chosen_device(arguments) as device:
        outcomes = device.store.restore(
            content,
            passphrase,
            shares=shares,
            check_only=arguments.check,
            all=arguments.all,
            only_key=arguments.only_key,
            only_user=arguments.only_user,
            on_added=lambda outcome: print(f"added {outcome.kind} {outcome.name}", flush=True),
        )
        has_quorum = device.store.info().get("quorum", 1) > 1
    if arguments.check:
        print_columns([(it.kind, it.name, it.role or "", it.problem or "missing here" * it.added) for it in outcomes])
        if has_quorum:
            print(f"fingerprint {outcomes.fingerprint}")
    elif problems := summary_of_problems(outcomes):
        raise InputError(problems)
