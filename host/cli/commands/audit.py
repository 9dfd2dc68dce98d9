"""`audit`."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict

from monpro.cli.connection import note_lone_board, open_chosen_device, require_device
from monpro.cli.daemon import until_terminated
from monpro.cli.files import open_output
from monpro.cli.parser import Arguments, Commands
from monpro.cli.tables import print_columns, print_json
from monpro.cli.terminal import note
from monpro.errors import InputError, InvalidSignature
from monpro.store.audit import LogEntry, LogReading

_HEADINGS = ("entry", "host's time", "user", "action", "on", "count", "result", "detail")


def register(commands: Commands) -> None:
    parser = commands.add("audit", audit, "check the audit log and print it", "monpro --user carol audit --json")
    parser.add_argument("--json", action="store_true", help="print JSON; with --follow, one entry a line")
    parser.add_argument("--since", type=int, default=0, metavar="SEQUENCE", help="only the entries after this one")
    parser.add_argument("--follow", action="store_true", help="go on with new entries until SIGTERM")
    parser.add_argument("--export", dest="output", metavar="FILE", help="write the log there, signed, for `check`")
    parser.add_argument("--accept", action="store_true", help="forget what this host has read of the log before")


def audit(arguments: Arguments) -> None:
    logging.basicConfig(format="%(name)s: %(message)s")
    if arguments.output is not None:
        _export(arguments)
        return
    with open_chosen_device(arguments) as device:
        note_lone_board(device)
        if arguments.follow:
            _follow(device.store.follow_audit(arguments.since, accept=arguments.accept), arguments.json)
            return
        reading = device.store.check_audit(arguments.since, accept=arguments.accept)
    print_entries(reading.entries, arguments.json)
    if reading.problems:
        raise InvalidSignature("; ".join(reading.problems[:3]))
    if not arguments.since and reading.entries and reading.entries[0].sequence > 1:
        note(f"the log was full, and dropped its oldest {reading.entries[0].sequence - 1:,} entries")


def _export(arguments: Arguments) -> None:
    """A log with problems is written all the same, as evidence."""
    if arguments.follow or arguments.json:
        raise InputError("--export goes with neither --follow nor --json; `monpro check --json` prints an export")
    require_device(arguments)
    with open_output(arguments.output, binary=False) as write, open_chosen_device(arguments) as device:
        note_lone_board(device)
        write(device.store.export_audit(arguments.since))
        problems = device.store.check_audit(arguments.since, accept=arguments.accept).problems
    if problems:
        raise InvalidSignature("; ".join(problems[:3]))


def print_entries(entries: Iterable[LogEntry], as_json: bool) -> None:
    if as_json:
        print_json(entries)
    else:
        print_columns([_HEADINGS, *map(_cells, entries)])


def _follow(readings: Iterable[LogReading], as_json: bool) -> None:
    """A problem does not end it, or one damaged entry would stop the shipping of all later ones."""
    problems = 0
    with until_terminated():
        for reading in readings:
            for entry in reading.entries:
                print(json.dumps(asdict(entry)) if as_json else "  ".join(_cells(entry)).rstrip(), flush=True)
            for problem in reading.problems:
                note(problem)
                problems += 1
    if problems:
        raise InvalidSignature("the audit log was not whole")


def _cells(entry: LogEntry) -> tuple[str, ...]:
    bound = "" if entry.exact else "<=" if entry.result == "ok" else ">="
    names = (entry.time, entry.user, entry.action, entry.key or entry.subject)
    remark = " ".join(filter(None, [entry.detail, "" if entry.intact else "BROKEN"]))
    return str(entry.sequence), *(name or "-" for name in names), f"{bound}{entry.count}", entry.result, remark
