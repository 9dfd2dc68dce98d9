"""`audit`."""

from monpro.cli.connection import note_lone_board, open_chosen_device
from monpro.cli.parser import Arguments, Commands
from monpro.cli.tables import print_columns, print_json
from monpro.cli.terminal import note
from monpro.errors import InvalidSignature
from monpro.store.audit import LogEntry

_HEADINGS = ("entry", "host's time", "user", "action", "on", "count", "result", "")


def register(commands: Commands) -> None:
    parser = commands.add("audit", audit, "check the audit log and print it", "monpro --user carol audit --json")
    parser.add_argument("--json", action="store_true", help="print JSON")


def audit(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        entries = device.store.audit()
        note_lone_board(device)
    if arguments.json:
        print_json(entries)
    else:
        print_columns([_HEADINGS, *map(_cells, entries)])
    if broken := [entry.sequence for entry in entries if not entry.intact]:
        more = f", and at {len(broken) - 1} more" * (len(broken) > 1)
        raise InvalidSignature(f"the audit log's chain is broken at entry {broken[0]}{more}")
    if entries and entries[0].sequence > 1:
        note(f"the log was full, and dropped its oldest {entries[0].sequence - 1:,} entries")


def _cells(entry: LogEntry) -> tuple[str, ...]:
    bound = "" if entry.exact else "<=" if entry.result == "ok" else ">="
    names = (entry.time, entry.user, entry.action, entry.key or entry.subject)
    remark = "" if entry.intact else "BROKEN"
    return str(entry.sequence), *(name or "-" for name in names), f"{bound}{entry.count}", entry.result, remark
