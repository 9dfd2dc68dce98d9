"""`backup` and `restore`."""

from monpro.cli.connection import note_lone_board, open_chosen_device, require_device
from monpro.cli.files import input_name, open_output, read_input
from monpro.cli.key_input import ask_passphrase, ask_twice, read_new_passphrase, read_passphrases
from monpro.cli.parser import Arguments, Commands, bare_name
from monpro.cli.tables import print_columns
from monpro.cli.terminal import naming, note
from monpro.errors import InputError

_REASON = "a backup is encrypted"
_PASSPHRASE_HELP = "its first line is the backup's passphrase (default: ask)"


def register(commands: Commands) -> None:
    example = "monpro backup --out keys.backup --passphrase-file backup.pass"
    parser = commands.add("backup", backup, "write the stored keys and the users to an encrypted file", example)
    parser.add_argument("--out", dest="output", required=True, metavar="FILE", help="the backup")
    parser.add_argument("--passphrase-file", metavar="FILE", help=_PASSPHRASE_HELP)
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.add_argument("--partial", action="store_true", help="write it even if a key or user is damaged or lost")

    example = "monpro restore --in keys.backup --passphrase-file backup.pass"
    parser = commands.add("restore", restore, "add a backup's keys and users to the store", example)
    parser.add_argument("--in", dest="input", required=True, metavar="FILE", help="the backup")
    parser.add_argument("--passphrase-file", metavar="FILE", help=_PASSPHRASE_HELP)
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
    require_device(arguments)
    with open_output(arguments.output, private=True, replace=arguments.force) as write:
        if arguments.passphrase_file is None:
            passphrase = ask_twice("Passphrase for the backup: ", _REASON)
        else:
            passphrase = read_new_passphrase(arguments.passphrase_file)
        with open_chosen_device(arguments) as device:
            content, outcomes = device.store.backup(passphrase, partial=arguments.partial)
            note_lone_board(device)
        write(content)
    for outcome in outcomes:
        if outcome.problem:
            note(f"left out of the backup: {outcome.kind} {outcome.name}: {outcome.problem}")


def restore(arguments: Arguments) -> None:
    from monpro.store.backup_file import MOST_BYTES, check_whole
    from monpro.store.restore import summary_of_problems

    require_device(arguments)
    content = read_input(arguments.input, MOST_BYTES, "a backup")
    with naming(input_name(arguments.input), InputError):
        check_whole(content)
    if arguments.passphrase_file is None:
        passphrase = ask_passphrase("Passphrase of the backup: ", _REASON)
    else:
        passphrase = read_passphrases(arguments.passphrase_file)[0]
    with open_chosen_device(arguments) as device:
        outcomes = device.store.restore(
            content,
            passphrase,
            check_only=arguments.check,
            all=arguments.all,
            only_key=arguments.only_key,
            only_user=arguments.only_user,
            on_added=lambda outcome: print(f"added {outcome.kind} {outcome.name}", flush=True),
        )
    if arguments.check:
        print_columns([(each.kind, each.name, each.problem or "missing here" * each.added) for each in outcomes])
    elif problems := summary_of_problems(outcomes):
        raise InputError(problems)
